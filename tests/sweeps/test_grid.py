"""Which cells a sweep file means. No server starts."""

import pytest
from support import cli
from sweep_support import greeting, notebook_with, write_sweep

from evalkit import InputError
from evalkit.running.sweeps.sweep import plan_sweep

BASE = {"builds": ["0.31.0", "0.32.0"], "cases": ["schema-with-tools"]}
FIX = "schema-only-on-auto"
URL = "http://127.0.0.1:9"


def labels(**keys):
    return [job.cell.label for job in plan_sweep(BASE | keys)]


def planned(tmp_path, text):
    (tmp_path / "sweep.yaml").write_text(text)
    return plan_sweep(tmp_path / "sweep.yaml")


def test_axes_multiply():
    jobs = plan_sweep(BASE | {"patches": [[], [FIX]], "spec": [0, 7]})
    expected = {(b, p, s) for b in BASE["builds"] for p in [(), (FIX,)] for s in (0, 7)}
    assert sorted((job.cell.build, job.cell.patches, job.cell.spec) for job in jobs) == sorted(expected)
    assert {job.trial_count for job in jobs} == {6}  # the case and its two controls, streamed and not


def test_cases_share_a_server_unless_they_need_another():
    cases = [
        greeting("a"),
        greeting("b"),
        greeting("c") | {"model": "hermes"},
        greeting("d") | {"options": {"seed": 1}},
    ]
    jobs = plan_sweep({"builds": "0.32.0", "cases": cases})
    assert [[case.id for case in job.plan.asked] for job in jobs] == [["a", "b"], ["c"], ["d"]]


def test_context_lengths_share_a_server():
    (job,) = plan_sweep({"builds": "0.32.0", "cases": [greeting("a")], "prompt_tokens": [0, 500, 9000]})
    assert {case.id: case.prompt_tokens for case in job.plan.asked} == {"a": None, "a@500": 500, "a@9000": 9000}


def test_a_file_as_typed_means_the_same_as_a_tidy_one(tmp_path):
    typed = f"build: 0.32.0\ncase: schema-with-tools\npatches: [none, {FIX}]\nspec: [off, 7, '7']\nmodels:\n"
    tidy = labels(builds=["0.32.0"], patches=[[], [FIX]], spec=[0, 7])
    assert [job.cell.label for job in planned(tmp_path, typed)] == tidy
    assert len(tidy) == 4


def test_a_build_keeps_its_last_zero(tmp_path):
    (job,) = planned(tmp_path, "builds: [0.30]\ncases: [schema-with-tools]\n")
    assert job.cell.build == "0.30.0"


def test_a_method_takes_several_draft_lengths():
    jobs = plan_sweep(
        {"builds": "0.32.0", "backends": "cpu", "models": "smollm2", "cases": [greeting("a")]}
        | {"spec": ["off", {"method": "ngram", "tokens": [1, 3]}]}
    )
    assert [(job.cell.spec_method, job.cell.spec) for job in jobs] == [(None, 0), ("ngram", 1), ("ngram", 3)]


def test_a_rule_removes_only_what_matches_all_its_keys():
    assert labels(
        patches=[[], [FIX]], exclude=[{"build": "0.31.0", "patches": [FIX]}, {"build": "0.32.0", "patches": []}]
    ) == [
        "0.31.0 glm scripted",
        f"0.32.0 +{FIX} glm scripted",
    ]


def test_rules_can_name_cases_models_and_some_options():
    cases = [greeting("a"), greeting("b"), greeting("c") | {"model": "hermes"}]
    options = [{}, {"structured-outputs-config": {"backend": "guidance", "disable_any_whitespace": True}}]
    exclude = [{"options": {"structured_outputs_config.backend": "guidance"}, "cases": cases[0]}, {"models": "hermes"}]
    jobs = plan_sweep({"builds": "0.32.0", "cases": cases, "options": options, "exclude": exclude})
    assert [([case.id for case in job.plan.asked], job.cell.options) for job in jobs] == [
        (["a", "b"], options[0]),
        (["b"], options[1]),
    ]


def test_include_adds_a_grid_that_exclude_leaves_alone():
    found = labels(exclude={"builds": "0.31.0"}, include=[{"builds": "0.31.0", "spec": 3}, {"builds": "0.32.0"}])
    assert found == ["0.32.0 glm scripted", "0.31.0 glm scripted spec 3"]


def test_a_file_may_hold_only_includes():
    jobs = plan_sweep(
        {"cases": "schema-with-tools", "include": [{"builds": "0.31.0"}, {"builds": "0.32.0", "spec": 2}]}
    )
    assert [job.cell.label for job in jobs] == ["0.31.0 glm scripted", "0.32.0 glm scripted spec 2"]


def test_a_rule_that_matches_nothing_is_pointed_out(capsys):
    assert len(labels(exclude=[{"spec": 5}])) == 2
    assert "exclude[0] matches nothing" in capsys.readouterr().err


def test_each_backend_ignores_the_axes_of_the_others():
    found = labels(builds="0.32.0", backends=["scripted", "url"], url=URL, patches=[[], [FIX]])
    assert found == ["0.32.0 glm scripted", f"{URL} glm url", f"0.32.0 +{FIX} glm scripted"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"specs": [1]}, "unknown key 'specs' (did you mean 'spec'?)"),
        ({"build": "0.32.0"}, "give 'build' or 'builds', not both"),
        ({"builds": []}, "builds: give at least one value"),
        ({"builds": None}, "the key 'builds' is missing"),
        ({"cases": None}, "the key 'cases' is missing"),
        ({"cases": [7]}, "cases: expected a name"),
        ({"patches": [["schema-only"]]}, "unknown patch 'schema-only'"),
        ({"spec": [True]}, "spec: give a count of draft tokens"),
        ({"spec": [{"method": "mtp"}]}, "tokens' is missing"),
        ({"spec": [{"method": "mtp", "tokens": 1}]}, "the scripted backend drafts with"),
        ({"repeat": 0}, "repeat"),
        ({"exclude": [{"modle": "glm"}]}, "unknown key 'exclude[0].modle'"),
        ({"exclude": [{}]}, "exclude[0]: name at least one axis"),
        ({"exclude": [{"models": "glm"}]}, "leave nothing to run"),
        ({"notebook": "sweep.json"}, "not a Python notebook"),
        ({"parameters": {"colour": "red"}}, "lacks colour"),
        ({"parameters": {"out": "x"}}, "set by the sweep itself"),
        ({"spec": list(range(60)), "prompt_tokens": list(range(1000))}, "120,000 points, past the limit of 5,000"),
        ({"repeat": 100_000, "spec": list(range(30))}, "limit of 10,000,000 trials"),
    ],
)
def test_a_fault_is_one_line_that_names_the_file(tmp_path, keys, message):
    path = write_sweep(tmp_path, **BASE | keys)
    with pytest.raises(InputError) as raised:
        plan_sweep(path)
    assert str(raised.value).startswith(f"{path}: ")
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_notebook_must_take_every_setting_that_the_sweep_varies(tmp_path):
    notebook = tmp_path / notebook_with(tmp_path)
    notebook.write_text(notebook.read_text().replace("spec = 0", "unused = 0"))
    assert len(labels(notebook=str(notebook))) == 2
    with pytest.raises(InputError, match="lacks spec"):
        labels(notebook=str(notebook), spec=[0, 3])


def test_a_dry_run_prints_the_commands_and_writes_nothing(tmp_path):
    done = cli("sweep", write_sweep(tmp_path, **BASE, spec=3), "--out", tmp_path / "out", "--dry-run")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("2 cells, 12 trials")
    assert done.stdout.count('"num_speculative_tokens": 3') == 2
    assert not (tmp_path / "out").exists()


def test_spec_is_the_models_own_unless_the_sweep_gives_it(tmp_path):
    (tmp_path / "mine.yaml").write_text("id: mine\nextends: glm\nspec: 3\n")
    keys = BASE | {"builds": "0.32.0", "models": str(tmp_path / "mine.yaml")}
    assert [plan_sweep(keys | more)[0].cell.spec for more in ({}, {"spec": 0})] == [3, 0]
