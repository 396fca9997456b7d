import json
from pathlib import Path

import pytest
from support import cli, exported_rows

import evalkit
from evalkit.jobs.hunt.hunting import families_for
from evalkit.servers.cells import make_cell
from evalkit.servers.coverage.branch_map import root_of
from evalkit.servers.coverage.changes import Change

FAULT = Path(__file__).parents[2] / "benchmarks/planted/glm/merged-arguments-overwrite.diff"


@pytest.mark.e2e
@pytest.mark.slow
def test_a_planted_fault_becomes_a_case_that_the_unpatched_build_passes(glm_server, tmp_path):
    (tmp_path / "cases").mkdir()
    (tmp_path / "cases/earlier.yaml").write_text("")
    (tmp_path / "hunt.json").write_text(
        json.dumps(earlier := {"cell": {}, "verdicts": {}, "findings": [{"id": "earlier"}]})
    )

    arguments = ["--build", "0.32.0", "--patch", FAULT, "--against", "0.32.0", "--out", tmp_path]
    arguments += ["--model", "glm", "--examples", 300, "--stop-after", 1, "--without", "drafts", "--without", "grammar"]
    done = cli("hunt", *arguments)

    assert done.returncode == 1, done.stderr
    summary = json.loads((tmp_path / "hunt.json").read_text())
    [finding] = summary["findings"]
    assert finding["twists"] == ["call", "deltas"] and finding["place"].startswith("vllm/parser/")
    assert summary["aimed"]["branches"] > len(summary["aimed"]["not_reached"])
    taken, every = summary["coverage"]["vllm/parser/glm47_moe.py"]
    assert 0 < taken < every
    assert [json.loads(file.read_text()) for file in tmp_path.glob("hunt-*.json")] == [earlier]
    assert {file.stem for file in (tmp_path / "cases").iterdir()} == {finding["id"], "earlier"}
    confirmed = {(row["case"], row["verdict"]) for row in exported_rows(tmp_path) if row["stream"] and row["patches"]}
    assert confirmed == {(finding["id"], "fail"), (f"{finding['id']}-control", "pass")}
    assert glm_server.run(tmp_path / f"cases/{finding['id']}.yaml").verdict == "pass"

    again = cli("hunt", *arguments)
    assert (again.returncode, again.stdout, "Starting" in again.stderr) == (1, done.stdout, False)


@pytest.mark.slow
@pytest.mark.e2e
def test_the_same_seed_gives_the_same_findings_here_and_on_ray(tmp_path):
    hunt = [
        "hunt",
        "--build",
        "latest",
        "--model",
        "hermes",
        "--model",
        "xlam-qwen",
        "--examples",
        60,
        "--no-first-bad",
    ]
    for executor in ("local", "ray"):
        done = cli(*hunt, "--executor", executor, "--out", tmp_path / executor)
        assert done.returncode == 1, done.stderr
    assert evalkit.load_cases(tmp_path / "local/cases") == evalkit.load_cases(tmp_path / "ray/cases")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--build", "0.32.0", "--url", "http://127.0.0.1:1"], "No such option"),
        (["--build", "0.32.0", "--model", "gml"], "did you mean 'glm'"),
        (["--build", "0.32.0", "--examples", "0"], "--examples"),
        (["--build", "0.32.0", "--without", "draft"], "did you mean 'drafts'"),
        (["--build", "0.32.0", "--since", "last year"], "a release reads like"),
        (["--build", "0.32.0", "--backend", "cpu", "--model", "smollm2"], "a hunt scripts its turns"),
        ([], "a build is needed"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, complaint, tmp_path):
    done = cli("hunt", *arguments, "--out", tmp_path / "out")
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "out").exists()


def test_a_summary_that_no_hunt_wrote_is_kept_and_refused_at_once(tmp_path):
    (tmp_path / "hunt.json").write_text("[1]")
    done = cli("hunt", "--build", "0.32.0", "--out", tmp_path)
    assert (done.returncode, "not written by a hunt" in done.stderr, "Starting" in done.stderr) == (2, True, False)
    assert (tmp_path / "hunt.json").read_text() == "[1]"


@pytest.mark.e2e
def test_a_change_of_which_no_line_ran_has_not_passed(tmp_path):
    patch = Path(__file__).with_name("broken-sampler.diff")
    arguments = ["--build", "0.32.0", "--patch", patch, "--against", "0.32.0", "--model", "glm", "--examples", 6]
    done = cli("hunt", *arguments, "--out", tmp_path)
    assert done.returncode == 125 and "No changed line was seen to run" in done.stdout, done.stdout + done.stderr


@pytest.mark.e2e
@pytest.mark.parametrize(("patch", "first"), [("schema-only-on-auto", "glm"), ("ernie-keep-after-response", "ernie")])
def test_with_no_model_a_hunt_takes_the_family_that_the_patch_is_for(patch, first):
    cell = make_cell(build="0.32.0", model="glm", patches=[patch])
    unpatched = root_of(cell.model_copy(update={"patches": ()}))
    assert families_for(Change(unpatched, {}), cell)[0].startswith(first)
