"""A server's life: it starts or says why not, it is restarted when killed, and it never outlives its owner."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from support import EVALKIT, chat_case, cli, survivors, verdicts

import evalkit
from evalkit.servers.processes.warm import POOL_VARIABLE
from evalkit.servers.serving.local import COLD_VARIABLE

pytestmark = pytest.mark.e2e

ANSWER = chat_case("Think.</think>Hello.")
HOLD = """
import evalkit, sys
with evalkit.serve("0.32.0", "glm"):
    print("Serving", flush=True)
    sys.stdin.readline()
    raise RuntimeError
"""


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ([sys.executable, "-c", HOLD], None),
        ([sys.executable, "-c", HOLD], signal.SIGKILL),
        ([EVALKIT, "serve", "--build", "0.32.0", "--model", "glm", "--port", "0"], signal.SIGINT),
    ],
    ids=["exception", "killed", "ctrl-c"],
)
def test_no_process_survives_its_owner(command, ending):
    alone = {key: value for key, value in os.environ.items() if key != POOL_VARIABLE}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=alone) as owner:
        assert owner.stdout.readline().startswith("Serving")
        family = psutil.Process(owner.pid).children(recursive=True)
        assert any("EngineCore" in process.name() for process in family)
        owner.send_signal(ending) if ending else print(file=owner.stdin, flush=True)
        owner.wait()
    assert survivors(family) == []


def test_a_warm_start_equals_a_fresh_one(glm_server, monkeypatch):
    """The warm server was forked beside others, and has served other tests."""
    cases, same = ["schema-with-tools", "glm-call"], ["case", "stream", "verdict", "reason", "content", "reasoning"]
    same += ["tool_calls", "finish_reason", "prompt_tokens", "completion_tokens"]
    warm = glm_server.run(cases).trials[same].astype(str)
    monkeypatch.setenv(COLD_VARIABLE, "1")
    fresh = evalkit.run(cases, "0.32.0").trials[same].astype(str)
    assert set(fresh["verdict"]) == {"pass", "fail"}
    assert warm.to_dict("records") == fresh.to_dict("records")


def test_a_failed_start_shows_the_cause_and_keeps_the_log(tmp_path):
    done = cli("run", "schema-with-tools", "--build", "0.32.0", "--option", "max-num-seqs=0", "--out", tmp_path)
    assert done.returncode == 2
    assert "max_num_seqs" in done.stdout
    (log,) = tmp_path.glob("cells/*/server.log")
    assert "Traceback" in log.read_text()


@pytest.mark.parametrize("options", [{"no-such-option": 1}, {"tool-call-parser": "no_such_parser"}])
def test_what_the_build_lacks_is_unsupported(options):
    assert verdicts(evalkit.run(ANSWER, "0.32.0", options=options)) == ["unsupported", "unsupported"]


@pytest.mark.parametrize("concurrency", [1, 2])
def test_a_request_that_kills_the_engine_fails_and_the_rest_go_on(concurrency):
    killer = chat_case("Think.</think>{}", {"structured_outputs": {"json_object": False}}, id="killer")
    results = evalkit.run([killer, ANSWER], "0.19.0", concurrency=concurrency)
    assert verdicts(results) == ["fail", "fail", "pass", "pass"]
    assert set(results.where(case="killer").trials["failed_checks"]) == {"alive"}
    assert "Traceback" in results.detail("killer")["traceback"]


def test_a_fault_in_our_worker_is_an_error(monkeypatch):
    from evalkit.running.sending import conversation

    # A slot that is not a number makes the worker raise while it drafts.
    broken = {"script": ["Think it over.</think>Hello."], "drafts": {"place": {"token": "eos", "slot": "first"}}}
    monkeypatch.setattr(conversation, "worker_instructions", lambda *_: dict(broken))
    trials = evalkit.run(ANSWER, "0.32.0", spec=2).trials
    assert set(trials["verdict"]) == {"error"}
    assert all("worker failed" in reason for reason in trials["reason"])
