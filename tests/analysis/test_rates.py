import pytest

import evalkit
from evalkit import plots
from evalkit.analysis.statistics import wilson_interval


def test_cases_set_aside_stand_beside_the_rate(stored):
    (line,) = stored("p p p f s i u u e").rates().to_dict("records")
    assert (line["cases"], line["passed"], line["rate"]) == (5, 3, 0.6)
    assert (line["low"], line["high"]) == wilson_interval(3, 5)
    assert (line["inconclusive"], line["unsupported"], line["error"]) == (1, 2, 1)


def test_repeats_do_not_narrow_the_interval(stored):
    assert stored("p p f").rates().equals(stored("pppp pppp ffff").rates())


def test_a_case_counts_by_its_share_of_passes_and_an_error_among_them_shows(stored):
    (line,) = stored("pppf ppe").rates().to_dict("records")
    assert (line["cases"], line["rate"], line["error"]) == (2, 0.875, 1)


def test_a_group_with_nothing_judged_has_no_rate(stored):
    assert stored("u u").rates()[["rate", "low", "high"]].isna().all(axis=None)


def test_rates_by_mode_and_by_a_tag_that_some_cases_lack(stored):
    results = stored("s p f e", tags=lambda number: {"kind": "early"} if number < 2 else {})
    assert results.rates("stream")["passed"].tolist() == [2, 1]
    assert results.rates("kind")[["cases", "rate", "error"]].to_numpy().tolist() == [[2, 0.5, 0], [1, 0, 1]]
    with pytest.raises(evalkit.InputError, match="did you mean 'kind'"):
        results.rates("kinds")


def test_servers_are_not_pooled_unless_asked(stored):
    results = stored("f f", out=stored("p p").path, build="0.32.0")
    assert results.rates()[["build", "rate"]].to_numpy().tolist() == [["0.31.0", 1], ["0.32.0", 0]]
    assert results.rates("model")[["build", "rate"]].to_numpy().tolist() == [["0.31.0", 1], ["0.32.0", 0]]
    assert results.rates("model", pool="build")[["cases", "rate"]].to_numpy().tolist() == [[2, 0.5]]


@pytest.mark.parametrize("table", ["rates", "failures", "outcomes", "distributions"])
@pytest.mark.parametrize("other", [{"patches": ("schema-only-on-auto",)}, {"spec": 3}, {"options": {"seed": 1}}])
def test_no_table_by_build_merges_servers_that_differ_on_another_axis(stored, table, other):
    results = stored("f p", out=stored("f f").path, **other)
    [axis] = other
    assert getattr(results, table)("build")[axis].nunique() == 2
    assert axis not in getattr(results, table)("build", pool=axis)
    assert axis in plots.validity(results, "build").get_suptitle()


def test_failures_outcomes_and_distributions_count_cases(stored):
    results = stored("ff ff sp pp uu")
    assert results.failures()[["check", "failed", "cases"]].to_numpy().tolist() == [
        ["markers", 2, 4],
        ["stream_parity", 1, 4],
    ]
    assert results.outcomes().iloc[0, 1:].to_dict() == {"cases": 5, "fail": 3, "pass": 1, "unsupported": 1}
    medians = results.distributions().set_index("measure")["median"].to_dict()
    assert medians == {"completion_tokens": 25, "blowup_ratio": 5, "seconds": 2.5}


@pytest.mark.parametrize("plot", ["validity", "failure_kinds", "outcomes", "token_distribution", "latency"])
@pytest.mark.parametrize("verdicts", ["p f s", "e u u"])
def test_every_plot_names_its_sample_and_backend(stored, plot, verdicts):
    figure = getattr(plots, plot)(stored(verdicts, tags=lambda number: {"kind": f"${number}^$"}), by="kind")
    assert "6 trials of 3 cases; backend: cpu" in figure.get_supxlabel()
    assert figure._repr_png_().startswith(b"\x89PNG")
