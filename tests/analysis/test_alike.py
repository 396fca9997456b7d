"""A plot sets servers against each other only on the same cases."""

from evalkit import plots


def lines(figure):
    (axes,) = figure.axes
    left, right = axes.get_yticklabels(), axes.child_axes[0].get_yticklabels() if axes.child_axes else None
    return (
        [(a.get_text(), b.get_text()) for a, b in zip(left, right, strict=True)]
        if right
        else [a.get_text() for a in left]
    )


def test_a_server_that_ran_fewer_cases_does_not_look_better(stored, tmp_path):
    stored("p p f f", tmp_path, build="0.30.0")
    assert lines(plots.validity(stored("p p", tmp_path), "build")) == [
        ("case0 and 1 more case", ""),
        ("0.30.0", "100.0% of 2"),
        ("0.31.0", "100.0% of 2"),
        ("case2 and 1 more case", ""),
        ("0.30.0", "0.0% of 2"),
    ]


def test_nor_does_one_that_judged_fewer(stored, tmp_path):
    stored("u u u", tmp_path, build="0.29.0")
    stored("p f f", tmp_path, build="0.30.0")
    figure = plots.validity(stored("p f u", tmp_path), "build")
    assert [rate for _, rate in lines(figure)] == [
        "none judged; 3 unsupported",
        "50.0% of 2",
        "50.0% of 2; 1 unsupported",
    ]
    assert "only some servers judged them: 1 case" in figure.get_supxlabel().replace("\n", " ")


def test_an_edited_case_is_another_case(stored, tmp_path):
    stored("f", tmp_path, build="0.30.0")
    results = stored("p", tmp_path, prompt="Edited.")
    assert [name for name, _ in lines(plots.validity(results))] == ["case0", "0.30.0", "case0", "0.31.0"]
    assert lines(plots.token_use(results)) == ["case0 (version 1)  0.30.0", "case0 (version 2)  0.31.0"]


def test_the_token_plot_keeps_a_cases_short_bar(stored, tmp_path):
    stored("f " * 30, tmp_path)
    results = stored("p " * 30, tmp_path, patches=["schema-only-on-auto"])
    trials = results.trials
    trials.loc[(trials["case"] == "case29") & (trials["verdict"] == "pass"), "completion_tokens"] = 1
    assert sum(name.startswith("case29 ") for name in lines(plots.token_use(results))) == 2
