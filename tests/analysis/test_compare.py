from xml.etree import ElementTree

import pytest
from support import cli

import evalkit
from evalkit import plots

NEW = {"build": "0.32.0"}


@pytest.mark.parametrize(
    ("a", "b", "verdict", "finding"),
    [
        ("p p f", "p p f", "pass", "no change"),
        ("p " * 5, "f " * 5, "pass", "not significant"),
        ("p " * 6, "f " * 6, "fail", "regression"),
        ("f " * 6, "p " * 6, "pass", "improvement"),
        ("pppppppp p", "ffffffff p", "pass", "not significant"),  # eight repeats are still one case
        ("p p", "p u", "inconclusive", "no change"),
        ("p p", "p e", "error", "no change"),
        ("u u", "u u", "inconclusive", "not judged"),
    ],
)
def test_real_weights_need_a_significant_loss(stored, a, b, verdict, finding):
    found = evalkit.compare(stored(a), stored(b, **NEW))
    assert (found.verdict, found.groups["finding"].tolist(), found.warnings) == (verdict, [finding], [])


def test_on_a_script_or_when_strict_one_worse_case_is_a_regression(stored):
    found = evalkit.compare(stored("p f f p", backend="scripted"), stored("s p p p", backend="scripted", **NEW))
    assert found.verdict == "fail"
    assert found.flips[["case", "change", "why"]].to_numpy().tolist()[0] == ["case0", "worse", "it broke"]
    assert found.groups.loc[0, ["worse", "better", "change"]].tolist() == [1, 2, 0.25]
    assert evalkit.compare(stored("p p"), stored("p f"), strict=True).verdict == "fail"


def test_many_groups_are_corrected_for(stored):
    def by_sixes(number):
        return {"kind": str(number // 6)}

    found = evalkit.compare(
        stored("p " * 6 + "f " * 6, tags=by_sixes), stored("f " * 6 + "p " * 6, tags=by_sixes), by="kind"
    )
    assert found.groups["group"].tolist() == ["all", "0", "1"]
    assert found.groups.loc[1, ["p", "p_adjusted"]].tolist() == pytest.approx([1 / 32, 3 / 32])
    assert found.verdict == "pass"
    assert "backend: cpu" in plots.changes(found).get_supxlabel()


def test_each_server_meets_its_like(stored):
    a = stored("f f", out=stored("p p").path, model="hermes")
    b = stored("f p", out=stored("p p", **NEW).path, model="hermes", **NEW)
    groups = evalkit.compare(a, b).groups
    assert groups[["servers", "worse", "better"]].to_numpy().tolist() == [
        ["0.31.0 → 0.32.0, glm", 0, 0],
        ["0.31.0 → 0.32.0, hermes", 0, 1],
    ]


@pytest.mark.parametrize(
    ("verdicts", "settings", "varied", "warning"),
    [
        ("p p", NEW | {"spec": 3}, (), "differ in build (0.31.0 / 0.32.0) and spec (0 / 3)"),
        ("p p", {"seed": 1}, "build", "also differ in seed (0 / 1)"),
        ("p p", {"prompt": "Goodbye."}, (), "2 of the cases changed"),
        ("p p p", {}, (), "1 of the 3 tries of a case in B have no partner"),
    ],
)
def test_it_warns_of_what_else_differs(stored, verdicts, settings, varied, warning):
    (found,) = evalkit.compare(stored("p p"), stored(verdicts, **settings), varied=varied).warnings
    assert warning in found


def test_the_command_gates_and_writes_junit(stored, tmp_path):
    hostile = '\x1b[2J</failure><x a="'
    folder = stored("p f u", out=stored("p p p", backend="scripted").path, backend="scripted", problem=hostile, **NEW)
    parts = ["--where-a", "build=0.31.0", "--where-b", "build=0.32.0"]
    done = cli("compare", folder.path, folder.path, *parts, "--junit", tmp_path / "junit.xml")
    assert done.returncode == 1, done.stderr
    assert "worse  case1 (pass → fail)" in done.stdout and "\x1b" not in done.stdout
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [root.get(count) for count in ("tests", "failures", "skipped", "errors")] == ["4", "2", "1", "0"]
    assert root.find(".//testcase[@name='case1']/failure").get("message").endswith(hostile[1:])


def test_runs_with_no_shared_case_are_refused(stored):
    results = stored("p p")
    with pytest.raises(evalkit.InputError, match="no case in common"):
        evalkit.compare(results.where(case="case0"), results.where(case="case1"))


@pytest.mark.parametrize(
    ("a", "b", "status", "last_line"),
    [
        ("p p p", "p p p", 0, "No regression."),
        ("p p p", "p p", 125, "were not judged in B, or none was judged in both; 1 of 3 were not judged."),
        ("p p f", "p p", 0, "No regression in the 2 cases judged; 1 of 3 were not judged."),
        ("p i u", "p i u", 0, "No regression in the 1 case judged; 2 of 3 were not judged."),
        ("p p p", "f p", 1, "Regression; 1 of 3 were not judged."),
        ("pp pp", "p p", 0, "No regression."),
    ],
)
def test_the_last_line_says_what_was_not_judged(stored, a, b, status, last_line):
    done = cli("compare", stored(a).path, stored(b, build="0.32.0").path, "--strict")
    assert done.returncode == status and done.stdout.splitlines()[-1].endswith(last_line), done.stdout + done.stderr


def test_a_server_that_b_lacks_is_not_judged(stored, tmp_path):
    stored("p p", out=tmp_path / "a")
    found = evalkit.compare(stored("p p", out=tmp_path / "a", model="hermes"), stored("p p", build="0.32.0"))
    assert found.verdict == "inconclusive"
    assert set(zip(found.flips["change"], found.flips["b"], strict=True)) == {("lost", "missing")}


def test_servers_whose_published_axes_read_the_same_stay_apart(stored, tmp_path):
    for key, verdicts in (("one", "p p"), ("two", "f f")):
        results = stored(verdicts, out=tmp_path / "both", options={"api-key": key})
    assert sorted(results.rates()["rate"]) == [0, 1]
