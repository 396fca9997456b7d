"""Whole sweeps. Those that test the sweep rather than the server reach the shared one by its address."""

import json
import os
import resource
import signal
from pathlib import Path

import nbformat
import papermill
import pytest
from support import EVALKIT
from sweep_support import (
    assert_each_trial_once,
    greeting,
    notebook_with,
    start_sweep,
    stored_rows,
    survivors,
    wait_until,
    write_sweep,
)

import evalkit
from evalkit.core.paths import CATALOG
from evalkit.core.redaction import HIDDEN_HOSTS_VARIABLE
from evalkit.core.store.folder import ResultsFolder
from evalkit.running.sweeps.notebooks import shipped_notebook
from evalkit.running.sweeps.sweep import plan_sweep, trials_left
from evalkit.servers.serving.local import COLD_VARIABLE

pytestmark = pytest.mark.e2e
FIX = "schema-only-on-auto"


def verdicts(results):
    trials = results.trials
    return {(t.patches, t.spec, t.case, t.stream): (t.verdict, t.content) for t in trials.itertuples()}


def test_a_patch_does_not_leak_and_a_change_reruns_only_what_it_touches(tmp_path):
    diff = tmp_path / "fix.diff"
    diff.write_text((CATALOG / "patches" / FIX / "from-0.32.diff").read_text())
    case = tmp_path / "hello.json"
    case.write_text(json.dumps(greeting("hello")))
    keys = {"builds": "0.32.0", "patches": [["fix.diff"], []], "cases": ["schema-with-tools", "hello.json"]}
    sweep, out = write_sweep(tmp_path, **keys), tmp_path / "out"

    first = evalkit.sweep(sweep, out, jobs=1)
    assert first.where(case="schema-with-tools", patches="fix").verdict == "pass"
    assert first.where(case="schema-with-tools", patches="none").verdict == "fail"
    assert_each_trial_once(out, 16)
    rows = stored_rows(out)

    assert len(evalkit.sweep(sweep, out)) == 16
    assert stored_rows(out) == rows

    def left():
        return {job.cell.label: count for job, count in trials_left(plan_sweep(sweep), ResultsFolder(out)).items()}

    case.write_text(json.dumps(greeting("hello", "Hi.")))
    assert left() == {"0.32.0 +fix glm scripted": 2, "0.32.0 glm scripted": 2}
    diff.write_text("A note above the diff.\n" + diff.read_text())
    assert left() == {"0.32.0 +fix glm scripted": 8, "0.32.0 glm scripted": 2}

    write_sweep(tmp_path, **keys | {"patches": []})
    again = evalkit.sweep(sweep, out)
    assert set(again.where(case="hello").trials["content"]) == {"Hi."}
    assert_each_trial_once(out, 16)
    assert sum(row in rows for row in stored_rows(out)) == 14


@pytest.mark.slow
def test_cells_in_any_order_give_the_verdicts_of_fresh_servers(monkeypatch):
    keys = {"builds": "0.32.0", "cases": ["schema-with-tools", "completions-grammar"], "spec": [0, 3]}
    patches = [[], [FIX], ["completions-skip-gate"]]
    forward = verdicts(evalkit.sweep(keys | {"patches": patches}, jobs=1))
    backward = verdicts(evalkit.sweep(keys | {"patches": patches[::-1], "spec": [3, 0]}, jobs=3))
    monkeypatch.setenv(COLD_VARIABLE, "1")
    fresh = verdicts(evalkit.sweep(keys | {"patches": patches}))
    assert forward == backward == fresh
    passed = {(patch, case) for (patch, _, case, _), (verdict, _) in fresh.items() if verdict == "pass"}
    assert {pair for pair in passed if pair[1] in keys["cases"]} == {
        (FIX, "schema-with-tools"),
        ("completions-skip-gate", "completions-grammar"),
    }


def test_each_way_of_failing_costs_one_cell(tmp_path, glm_server):
    faults = """
import os, time
print("the key is", os.environ["MY_TOKEN"])
if os.path.exists("faulty"):
    if spec == 1: os.kill(os.getpid(), 9)
    if spec == 2: raise ValueError("my own fault")
    if spec == 3: out = None
"""
    (tmp_path / "faulty").touch()
    keys = {"url": glm_server.base_url, "spec": [0, 1, 2, 3], "cases": [greeting("a")]}
    write_sweep(tmp_path, **keys, notebook=notebook_with(tmp_path, before=faults))
    environment = os.environ | {"MY_TOKEN": "a-secret-value"}

    sweep = start_sweep(tmp_path, env=environment)
    output = sweep.communicate()[0]

    assert sweep.returncode == 2
    assert "3 of 4 cells did not finish" in output
    rows = {row["spec"]: row for row in stored_rows(tmp_path / "out")}
    assert [rows[spec]["verdict"] for spec in range(4)] == ["pass", "error", "error", "error"]
    for spec, reason in {1: "kernel was killed", 2: "my own fault", 3: "did not run this cell's cases"}.items():
        assert reason in rows[spec]["reason"]
        notebook = (tmp_path / "out/cells" / rows[spec]["cell"] / "notebook.ipynb").read_text()
        assert f"spec = {spec}" in notebook
        assert "a-secret-value" not in notebook

    (tmp_path / "faulty").unlink()
    sweep = start_sweep(tmp_path, env=environment)
    assert "left to run: 3 cells, 6 trials" in sweep.communicate()[0]
    assert sweep.returncode == 0
    assert_each_trial_once(tmp_path / "out", 8)


def test_a_time_out_or_a_server_that_dies_costs_one_cell(tmp_path, glm_server):
    keys = {"cases": [greeting("a")], "notebook": notebook_with(tmp_path, before="import time; time.sleep(600)")}
    timed_out = evalkit.sweep(keys | {"url": glm_server.base_url, "cell_timeout": 2}, tmp_path / "slow")
    assert timed_out.verdict == "error"
    assert "stopped after 2 s" in timed_out.trials["reason"][0]

    dying = {"builds": "0.32.0", "options": {"max-num-seqs": -1}}
    results = evalkit.sweep(
        {"cases": [greeting("a")], "include": [dying, {"url": glm_server.base_url}]}, tmp_path / "out"
    )
    assert (results.where(backend="scripted").verdict, results.where(backend="url").verdict) == ("error", "pass")
    cell = tmp_path / "out/cells" / results.where(backend="scripted").trials["cell"].iloc[0]
    assert "max_num_seqs" in (cell / "server.log").read_text()
    assert "vLLM did not start" in (cell / "notebook.ipynb").read_text()


def test_no_address_or_key_reaches_the_results(tmp_path, monkeypatch):
    monkeypatch.setenv(HIDDEN_HOSTS_VARIABLE, "")
    keys = {"url": "https://llm.example.com", "options": {"api-key": "open sesame"}, "cases": [greeting("a")]}
    notebook = notebook_with(tmp_path, before="raise ValueError(url, options)")  # so nothing is ever sent
    evalkit.sweep(keys | {"notebook": notebook}, tmp_path / "out")
    stored = "".join(file.read_text() for file in tmp_path.glob("out/cells/*/*") if file.suffix != ".gz")
    assert "ValueError" in stored
    assert "example.com" not in stored
    assert "sesame" not in stored


def test_a_sweep_goes_on_after_a_full_disk(tmp_path, glm_server):
    write_sweep(tmp_path, url=glm_server.base_url, cases=[greeting("a")], repeat=40)
    limit = 40_000  # bytes in any one file: the write that passes it is cut short, as on a full disk
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # bytecode would be cut short too
    sweep = start_sweep(
        tmp_path, env=environment, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    output = sweep.communicate()[0]
    assert sweep.returncode == 2
    assert "make room" in output
    assert "Traceback" not in output
    kept = [row for row in stored_rows(tmp_path / "out") if row["stream"] and row["verdict"] == "pass"]
    assert 0 < len(kept) < 40

    assert evalkit.sweep(tmp_path / "sweep.json", tmp_path / "out").verdict == "pass"
    assert_each_trial_once(tmp_path / "out", 80)
    assert all(row in stored_rows(tmp_path / "out") for row in kept)


def test_a_second_sweep_is_refused_and_ctrl_c_leaves_nothing(tmp_path, glm_server):
    stall = "import time; open('stalled', 'w'); time.sleep(600)"
    write_sweep(tmp_path, url=glm_server.base_url, cases=[greeting("a")], notebook=notebook_with(tmp_path, stall))
    sweep = start_sweep(tmp_path)
    wait_until((tmp_path / "stalled").exists)
    with pytest.raises(evalkit.InputError, match="another evalkit is writing to"):
        evalkit.sweep(tmp_path / "sweep.json", tmp_path / "out")
    sweep.send_signal(signal.SIGINT)
    assert "Traceback" not in sweep.communicate()[0]
    assert sweep.returncode == 130
    assert survivors(tmp_path) == []
    assert stored_rows(tmp_path / "out") == []


def test_the_cell_notebook_runs_under_plain_papermill(tmp_path, glm_server, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(EVALKIT).parent), os.environ["PATH"]]))
    parameters = {"url": glm_server.base_url, "out": str(tmp_path / "out")}
    papermill.execute_notebook(shipped_notebook("cell"), tmp_path / "done.ipynb", parameters, progress_bar=False)
    assert evalkit.load(tmp_path / "out").verdict == "fail"
    assert "<tool_call>" in str(nbformat.read(tmp_path / "done.ipynb", as_version=4).cells[-3].outputs)
