"""Faults that leave the reply right: CPU time, the prefix cache, and errors in the server's log."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import WEATHER, chat_case, verdicts
from traffic_support import chat_reply, logged, saved_log

import evalkit
from evalkit import plots
from evalkit.servers.serving.logs import logged_errors

pytestmark = pytest.mark.e2e
BUILD, PATCH = "0.36.0", Path(__file__).with_name("slow-and-noisy.diff")
PAGE = "The ferry leaves at seven, and it takes three hours. " * 40


def said(text, **keys):
    return chat_case([{"reasoning": "Hm.", "content": text}], {"max_tokens": 3000}, model="qwen3.5", **keys)


@pytest.fixture(scope="module")
def server():
    """It works in vain on a reply that starts with `Slow`, and logs an error for one that starts with `Noisy`."""
    with evalkit.serve(BUILD, "qwen3.5", patches=PATCH) as server:
        yield server


@pytest.mark.parametrize(("word", "verdict"), [("Fast", "pass"), ("Slow", "fail")])
def test_work_that_grows_fails_and_names_its_function(server, word, verdict):
    case = said(word + " so" * 300, cost={"against": {"script": {"reasoning": "Hm.", "content": word + " so"}}})
    results = server.run(case)
    assert verdicts(results) == [verdict] * 2 and results.trials["twin_cpu_seconds"].gt(0).all()
    assert ("to _in_vain (vllm/" in results.trials["reason"].iloc[0]) == (verdict == "fail")


@pytest.mark.slow
def test_a_costly_case_makes_a_draft(tmp_path):
    case = said("Slow" + " so" * 300, cost={"against": {"script": {"reasoning": "Hm.", "content": "Slow" + " so"}}})
    evalkit.sweep({"builds": BUILD, "patches": [[], [str(PATCH)]], "cases": [case]}, tmp_path)
    issue = evalkit.write_issue(tmp_path, "case")
    assert "far too much CPU time" in issue.read_text() and "_in_vain" in issue.read_text()
    repro = [sys.executable, issue.with_name("repro.py")]
    assert [subprocess.run([*repro, *patch]).returncode for patch in (["--patch", PATCH], [])] == [1, 0]


def test_an_error_in_the_log_goes_to_its_own_trial_among_others(server):
    cases = [said("Noisy." if number == 3 else "Quiet.", id=f"case-{number}") for number in range(8)]
    results = server.run(cases, concurrency=4)
    assert set(results.where(verdict="fail").trials["case"]) == {"case-3"}
    assert (
        list(results.detail("case-3")["failures"]) == ["log"]
        and "Something broke" in results.detail("case-3")["traceback"]
    )


def test_an_error_for_a_turn_that_may_be_malformed_is_shown_and_not_judged(server):
    results = server.run(chat_case(["Hm.</think>Noisy."], model="qwen3.5"))
    assert verdicts(results) == ["pass"] * 2 and "Something broke" in results.detail()["traceback"]


def test_a_grammar_error_that_evalkit_brought_about_is_nobodys():
    error = "(EngineCore pid=1) ERROR 01-01 00:00:00 [backend.py:1] Failed to advance FSM for request chatcmpl-{}-1\r\n"
    log = "evalkit: the script of request chatcmpl-aaaaaaaa-1 has no way on\n" + error.format("aaaaaaaa")
    assert logged_errors(log, ran_alone=False) == []
    assert [
        each.is_engines
        for each in logged_errors(log + "INFO\n" + error.format("bbbbbbbb").replace("py:1", "py:2"), False)
    ] == [True]


def conversation(further, **keys):
    first = {"request": {"max_tokens": 50, "system": "Be brief.", "messages": [{"role": "user", "content": PAGE}]}}
    script = {"script": {"reasoning": "Hm.", "content": "At seven."}}
    steps = [first | script, {"user": "And then?", "request": further} | script | keys]
    return {"id": "turns", "model": "qwen3.5", "endpoint": "messages", "steps": steps}


@pytest.mark.parametrize(
    ("further", "cause", "verdict"),
    [
        ({}, "chat template", "pass"),
        ({"system": "Be brief. It is noon."}, "client", "pass"),
        ({"messages": [{"role": "system", "content": "900 tokens are left."}]}, "vLLM", "fail"),
    ],
)
def test_a_lost_prefix_is_laid_at_the_right_door(server, further, cause, verdict):
    results = server.run(conversation(further))
    [turn] = results.reuse().to_dict("records")
    assert verdicts(results) == [verdict] * 2 and cause in turn["cause"] and (turn["share"] > 0.9) == (not further)


def test_a_step_can_expect_the_cache_whatever_the_cause(server):
    results = server.run(conversation({"system": "It is noon."}, expect={"cached": 0.5}))
    assert results.trials["failed_checks"].tolist() == ["expect.cached"] * 2


def test_all_agents_work_and_only_reminders_lose_the_cache(server):
    results = server.run("suite:agents")
    assert set(results.where(verdict="fail").trials["case"]) == {"agent-claude-code-reminders"}
    assert len(results.where(verdict="pass").trials) == 8 and len(plots.prefix_reuse(results).axes) == 5


def test_a_field_can_have_bounds_and_a_cut_reply_says_so(glm_server):
    bounded = {"fields": {"usage.completion_tokens": {"at_least": 1, "at_most": 3}}}
    assert verdicts(glm_server.run(chat_case(["Hm.</think>It is a long answer."], expect=bounded))) == ["fail"] * 2
    cut = glm_server.run(
        chat_case(
            ["So it goes on.</think>Yes."], {"max_tokens": 3, "tools": [WEATHER]}, expect=bounded | {"content": "Yes."}
        )
    )
    assert cut.trials["failed_checks"].tolist() == ["expect.content"] * 2
    assert cut.trials["reason"].iloc[0].endswith("the limit of 3 tokens cut the reply")


def test_an_audit_finds_what_costs_more_and_what_loses_the_cache(tmp_path):
    def asked(system, *texts):
        turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
        return {"messages": [{"role": "system", "content": system}, *turns]}

    lines = [
        logged("first", asked("At one.", PAGE), chat_reply("Yes.")),
        logged("slow", asked("Alone.", "Go on."), chat_reply("Slow" + " so" * 300)),
        logged("kept", asked("At one.", PAGE, "Yes.", "And?"), chat_reply("No.")),
        logged("lost", asked("At two.", PAGE, "Yes.", "And?", "No.", "Why?"), chat_reply("So.")),
    ]
    audit = evalkit.audit(saved_log(tmp_path, *lines), "qwen3.5", BUILD, patches=PATCH, known_bugs=False)
    assert (audit.findings["costlier"], audit.findings["uncached"], audit.verdict) == (["slow"], ["lost"], "fail")
    [cause] = [each for each in audit.findings["causes"] if each["section"] == "uncached"]
    assert "the client" in cause["what"] and cause["recomputed_tokens"] > 400


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "build", "verdict"),
    [
        ("muse-glimmer-reasoning-cost", BUILD, "fail"),
        ("reasoning-end-rescans-prompt", "0.28.0", "fail"),
        ("reasoning-end-rescans-prompt", BUILD, "pass"),
        ("streamed-argument-cost", "0.24.0", "fail"),
        ("streamed-argument-cost", BUILD, "pass"),
        ("ripple-argument-cost", BUILD, "fail"),
        ("lfm2-argument-cost", BUILD, "fail"),
        ("laguna-argument-cost", BUILD, "fail"),
        ("deepseek-v31-argument-cost", BUILD, "fail"),
        ("suite:cost/slow-grammar", BUILD, "fail"),
    ],
)
def test_the_reported_costs_show(case, build, verdict):
    results = evalkit.run(case, build, model="qwen3.5" if case.startswith("suite") else None)
    assert results.verdict == verdict and set(results.trials["failed_checks"]) <= {"", "cost"}, repr(results)
