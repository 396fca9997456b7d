"""Audits on real servers."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import cli
from traffic_support import ASK, call_reply, chat_reply, json_lines, logged, saved_log

import evalkit
from evalkit.running.sweeps.notebooks import execute_notebook, shipped_notebook

pytestmark = pytest.mark.e2e
HERE = Path(__file__).parent
LISTS = ("worse", "changed", "better", "broken", "contradicted", "at_risk", "unjudged")


def lists(findings):
    return {name: findings[name] for name in LISTS if findings[name]}


@pytest.fixture(scope="module")
def glm_audit(tmp_path_factory):
    out = tmp_path_factory.mktemp("audit")
    return out, cli("audit", HERE / "glm.jsonl", "--model", "glm", "--from", "0.31.0", "--to", "0.32.0", "--out", out)


def test_a_reply_that_the_model_could_write_is_at_risk(glm_audit):
    out, done = glm_audit
    findings = json.loads((out / "audit.json").read_text())
    assert (done.returncode, lists(findings)) == (1, {"at_risk": ["schema-and-tools"]}), done.stdout + done.stderr
    assert "the known bug schema-with-tools." in done.stdout and "Apply the patch schema-only-on-auto" in done.stdout
    bug = next(bug for bug in findings["known_bugs"] if bug["case"] == "schema-with-tools")
    assert (bug["requests"], bug["verdicts"]) == (["schema-and-tools"], {"0.31.0": "pass", "0.32.0": "fail"})


def test_the_notebook_resumes_the_same_audit(glm_audit, tmp_path):
    out = shutil.copytree(glm_audit[0], tmp_path / "out")
    trials = evalkit.load(out).trials
    parameters = {"logs": [str(HERE / "glm.jsonl")], "model": "glm", "start": "0.31.0", "end": ["0.32.0"]}
    execute_notebook(shipped_notebook("audit"), tmp_path / "done.ipynb", parameters | {"out": str(out)})
    assert "1 is at risk" in (tmp_path / "done.ipynb").read_text()
    assert evalkit.load(out).trials["seconds"].equals(trials["seconds"])


def test_what_breaks_on_both_builds_is_broken_and_every_line_is_accounted_for(tmp_path):
    markup = "<script>alert(1)</script>"
    further = [
        '{"request": {"messa',
        logged("vector", {"input": "Hi"}, path="/v1/embeddings"),
        logged(markup, response=call_reply(arguments=json.dumps({"city": f"{markup}</think>"}))),
        logged("cut", ASK | {"max_tokens": 9}, chat_reply("It is rai", "length")),
    ]
    log = tmp_path / "log.jsonl"
    log.write_text((HERE / "qwen3-coder.jsonl").read_text() + json_lines(*further))
    audit = evalkit.audit(log, "qwen3-coder", "0.32.0", "0.32.0", out=tmp_path / "out", known_bugs=False)
    broken = ["integer-behind-ref", "marker-in-argument", "hidden-reasoning", markup]
    assert {name: set(names) for name, names in lists(audit.findings).items()} == {
        "broken": set(broken),
        "contradicted": set(broken),
        "unjudged": {7},
    }
    assert audit.findings["records"] == {"judged": 8, "unjudged": 1, "other": 1}
    assert audit.verdict == "inconclusive" and "1 was not judged" in repr(audit)
    rows = audit.requests.set_index("request")
    assert rows["outcome"].value_counts().to_dict() == {"broken": 4, "same": 4, "unjudged": 1}
    assert re.fullmatch(r'\w+\(\{"\w+": "\d+"\}\)', rows.at["integer-behind-ref", "after"])
    assert "<script>" not in (tmp_path / "out" / "audit.html").read_text()


def test_a_build_that_cannot_be_had_is_an_error_and_never_safe(tmp_path):
    log = saved_log(tmp_path, logged("a", {"prompt": "Hi"}, "there", path="/v1/completions"))
    builds = ["--from", "0.32.0", "--to", f"python:{tmp_path / 'absent'}"]
    done = cli("audit", log, "--model", "glm", *builds, "--no-known-bugs", "--out", tmp_path / "out")
    assert done.returncode == 2 and "Safe" not in done.stdout


@pytest.mark.slow
def test_a_request_that_needs_the_sampler_goes_to_the_runner(tmp_path):
    log = saved_log(tmp_path, logged("a", {"messages": ASK["messages"], "logprobs": True}, chat_reply("Rain.")))
    audit = evalkit.audit(log, "glm", "0.32.0", "0.32.0", known_bugs=False)
    assert (audit.verdict, set(audit.findings["backends"])) == ("pass", {"scripted", "runner"})


def audit_of_one_call(out, *further):
    arguments = ["--model", "qwen3-coder", "--from", "0.32.0", "--to", "0.32.0", "--no-known-bugs", "--out", out]
    done = cli("audit", HERE / "one-call.jsonl", *arguments, *further)
    return done, lists(json.loads((out / "audit.json").read_text()))


def test_a_wrong_reply_that_becomes_a_crash_is_at_risk(tmp_path):
    done, found = audit_of_one_call(tmp_path, "--patch", HERE / "crash-on-second-marker.diff")
    assert (done.returncode, list(found)) == (1, ["at_risk"]) and "status 500" in done.stdout


def test_a_server_that_does_not_give_the_logged_reply_back_is_doubted_first(tmp_path):
    done, found = audit_of_one_call(tmp_path, "--option", "tool-call-parser=hermes")
    assert (done.returncode, list(found)) == (125, ["broken", "contradicted"])
    assert done.stdout.startswith("This may not be your deployment") and "Safe" not in done.stdout


def test_requests_that_share_a_trace_each_count_and_a_lossy_log_is_never_safe(tmp_path):
    logs = [HERE.parent / "traffic" / "logs" / name for name in ("shared-trace.jsonl", "openinference.otlp.jsonl")]
    wrong = {"tool-call-parser": "hermes"}
    found = evalkit.audit(logs, "qwen3-coder", "0.32.0", "0.32.0", options=wrong, known_bugs=False).findings
    assert {f"shared-trace.jsonl:{line}" for line in range(1, 5)} <= set(found["broken"])
    assert found["records"] == {"judged": 4, "unjudged": 5, "other": 0}
