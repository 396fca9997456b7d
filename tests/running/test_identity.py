"""Every planned trial is stored under its own names, and in its own role."""

import json

import pytest
from support import chat_case, cli, exported_rows

import evalkit
from evalkit.core.redaction import HIDDEN_HOSTS_VARIABLE
from evalkit.core.store.writer import CellWriter
from evalkit.running import plan

pytestmark = pytest.mark.e2e

RIGHT = chat_case("Hm.</think>Hello.", id="right")
WRONG = chat_case("Hm.</think>Hello.", id="wrong", expect={"content": "Goodbye."})


def test_a_case_whose_id_looks_like_a_key_keeps_it_everywhere(glm_server, tmp_path):
    name = "sk-learn-schema-regression"
    for case in (RIGHT, WRONG | {"id": name}):
        (tmp_path / f"{case['id']}.json").write_text(json.dumps(case))
    out = tmp_path / ".out"
    done = cli("run", tmp_path, "--url", glm_server.base_url, "--out", out)
    assert (done.returncode, name in done.stdout, "2 pass" in done.stdout, "2 fail" in done.stdout) == (
        1,
        True,
        True,
        True,
    )
    assert {row["case"] for row in exported_rows(out)} == {"right", name}
    evalkit.write_report(out)
    assert name in (out / "report.md").read_text()
    assert name in evalkit.write_issue(out, name).with_name("case.yaml").read_text()


def test_a_host_named_as_a_model_does_not_rename_it(tmp_path, monkeypatch):
    monkeypatch.setenv(HIDDEN_HOSTS_VARIABLE, "qwen3-coder")
    results = evalkit.run(RIGHT | {"model": "qwen3-coder"}, "0.32.0", out=tmp_path)
    assert set(results.trials["model"]) == {"qwen3-coder"}
    assert results.detail()["exchanges"][0]["request"]["model"] == "qwen3-coder"
    (provenance,) = results.provenance()
    assert provenance["settings"]["model"] == "qwen3-coder" and "qwen3-coder" in provenance["serve_command"]


def test_a_run_that_stores_fewer_trials_than_it_planned_is_an_error(glm_server, tmp_path, monkeypatch):
    add = CellWriter.add
    monkeypatch.setattr(CellWriter, "add", lambda self, trials: add(self, [t for t in trials if t[0].case != "wrong"]))
    with pytest.raises(evalkit.EvalkitError, match="holds 2 of this run's trials, but 4 were planned"):
        evalkit.run([RIGHT, WRONG], url=glm_server.base_url, out=tmp_path)


def test_two_deployments_are_never_pooled(glm_server, tmp_path):
    urls = [glm_server.base_url, glm_server.base_url.replace("127.0.0.1", "localhost")]
    results = evalkit.sweep({"url": urls, "cases": [RIGHT]}, tmp_path)
    assert sorted(results.rates()["url"]) == sorted(results.table().frame["url"]) == urls
    assert {row["url"] for row in exported_rows(tmp_path)} == set(urls)
    evalkit.write_report(tmp_path)
    heading = next(line for line in (tmp_path / "report.md").read_text().splitlines() if line.startswith("| case"))
    assert all(url in heading for url in urls)


def test_a_former_control_counts_as_a_case_after_a_resume(glm_server, tmp_path):
    settings = {"url": glm_server.base_url, "out": tmp_path, "resume": True}
    guarded = RIGHT | {"id": "guarded", "controls": [WRONG]}
    assert evalkit.run([RIGHT, guarded], **settings).verdict == "inconclusive"
    assert evalkit.run([RIGHT, guarded, WRONG], **settings).verdict == "fail"
    assert evalkit.load(tmp_path).verdict == "fail"


def test_a_resume_keeps_only_what_this_version_of_evalkit_judged(glm_server, tmp_path, monkeypatch):
    def runs():
        return set(evalkit.run(RIGHT, url=glm_server.base_url, out=tmp_path, resume=True).trials["run"])

    first = runs()
    assert runs() == first
    monkeypatch.setattr(plan, "evalkit_digest", lambda: "99.0")
    assert runs() != first


@pytest.mark.parametrize("damage", ['{"case": "cut sho', "{}", "[1]", "\0\0"])
def test_a_damaged_line_is_named_never_passes_and_is_run_again(glm_server, tmp_path, capsys, damage):
    cases, settings = [RIGHT, RIGHT | {"id": "other"}], {"url": glm_server.base_url, "out": tmp_path, "resume": True}
    evalkit.run(cases, **settings)
    (file,) = tmp_path.glob("cells/*/trials.jsonl")
    lines = file.read_text().splitlines()
    file.write_text("\n".join([*lines[:2], damage, lines[3], ""]))
    opened = evalkit.load(tmp_path)
    assert (len(opened), opened.verdict, evalkit.compare(tmp_path, tmp_path).verdict) == (3, "error", "error")
    assert f"{file}, line 3, is damaged" in capsys.readouterr().err
    assert len(evalkit.run(cases, **settings)) == 4
    assert evalkit.load(tmp_path).verdict == "pass"
