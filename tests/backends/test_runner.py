"""The runner backend, on one real server with drafts and vLLM's defaults on."""

import difflib
import subprocess
import sys

import pytest

import evalkit
from evalkit import plots
from evalkit.core import Cell
from evalkit.servers.backends import BACKENDS
from evalkit.servers.builds.resolve import ensure_build

pytestmark = pytest.mark.e2e
BUILD = "0.32.0"
LONG_END = {"reasoning-config": {"reasoning_start_str": "<think>", "reasoning_end_str": "</think>Final answer:"}}


@pytest.fixture(scope="module")
def server():
    with evalkit.serve(BUILD, "glm", backend="runner", spec=3, options=LONG_END) as server:
        yield server


def completion(script, request=None, **more):
    request = {"prompt": "Count.", "max_tokens": 24} | (request or {})
    return {"id": "case", "model": "glm", "endpoint": "completions", "request": request, "script": script} | more


def test_the_same_cases_pass_with_vllms_defaults_on(server):
    results = server.run(["glm-schema", "bad-word-in-drafts", "min-tokens-one-more"])
    assert set(results.trials["verdict"]) == {"pass"}, results
    assert results.where(case="glm-schema").trials["accepted_tokens"].min() > 0
    engine = results.provenance()[0]["engine"]
    assert engine["async_scheduling"] and engine["prefix_caching"] and engine["chunked_prefill"]
    assert '"async_scheduling": true' in results.trials["engine"][0]


def test_a_forced_end_that_is_cut_short_fails(server, no_collect_env):
    results = server.run("budget-end-cut-short").where(control=False)
    assert list(results.trials["failed_checks"]) == ["thinking_budget, expect.content"] * 2, results
    issue = evalkit.write_issue(results.path, "budget-end-cut-short", shrink=False)
    assert "--backend runner" in issue.read_text()
    shown = subprocess.run([sys.executable, issue.with_name("repro.py"), "--base-url", server.base_url], text=True)
    assert shown.returncode == 1


def test_penalties_stop_tokens_and_log_probabilities_are_served_and_judged(server):
    lines = [" go go go go go", " go go on"]
    penalised = completion(lines, {"frequency_penalty": 0.6, "logprobs": 1}, margin=1, expect={"content": "go go on"})
    results = server.run(penalised)
    assert results.verdict == "pass", results
    assert not any("check" in note for note in results.trials["not_judged"])
    (token,) = server.run(completion(" x", {"max_tokens": 1})).detail()["exchanges"][0]["trace"]["token_ids"]
    stopped = completion(" one x two", {"stop_token_ids": [token]}, expect={"content": {"excludes": "two"}})
    assert server.run(stopped).verdict == "pass"


def test_a_bias_picks_a_line_or_forces_a_token():
    """vLLM 0.32 refuses a bias beside drafts, so this takes a server of its own."""
    with evalkit.serve(BUILD, "glm", backend="runner") as server:
        (token,) = server.run(completion(" x", {"max_tokens": 1})).detail()["exchanges"][0]["trace"]["token_ids"]
        picked = completion([" y", " x"], {"logit_bias": {str(token): 30}, "max_tokens": 1}, expect={"content": "x"})
        assert server.run(picked).verdict == "pass"
        forced = completion(" y", {"logit_bias": {str(token): 100}, "max_tokens": 2})
        assert all("has no `after_forced`" in reason for reason in server.run(forced).trials["reason"])
        assert server.run(forced | {"after_forced": " z", "expect": {"content": "x x"}}).verdict == "pass"


def test_a_seed_picks_among_lines_that_tie(server):
    case = completion([" a", " b", " c", " d"], {"temperature": 1, "seed": 5, "n": 4}, margin=0)
    results = server.run(case)
    assert results.verdict == "pass", results
    assert len({choice["text"] for choice in results.detail(stream=False)["exchanges"][0]["body"]["choices"]}) > 1


@pytest.mark.parametrize(
    ("request_keys", "words"),
    [
        ({"bad_words": ["one"]}, "bad_words left the script no way on"),
        ({"min_tokens": 5}, "min_tokens left the script no way on"),
    ],
    ids=str,
)
def test_a_blocked_script_is_never_a_clean_stop(server, request_keys, words):
    trials = server.run(completion(" one two", request_keys | {"max_tokens": 6})).trials
    assert set(trials["verdict"]) == {"inconclusive"}
    assert all(words in reason for reason in trials["reason"])


@pytest.mark.parametrize(
    ("request_keys", "verdicts"),
    [({"prompt_logprobs": 1}, ["pass", "unsupported"]), ({"use_beam_search": True}, ["unsupported"] * 2)],
    ids=str,
)
def test_what_cannot_be_served_is_not_vllms_fault(server, request_keys, verdicts):
    assert list(server.run(completion(" one", request_keys)).trials["verdict"]) == verdicts


def test_requests_that_share_a_batch_and_the_cache_keep_their_tokens(server):
    results = server.run("invariance-grammar")
    assert results.verdict == "pass", results
    (line,) = plots.invariance_table(results).to_dict("records")
    assert line["cached tokens"] and line["neighbours"] and line["accepted drafts"] and line["compared"] == 6


def test_an_option_that_is_false_turns_a_default_off():
    cell = Cell(model="glm", build=BUILD, backend="runner", options={"enable-chunked-prefill": False})
    (command,) = [line for line in BACKENDS["runner"].dry_run(cell, 8000) if "vllm serve" in line]
    assert "--no-enable-chunked-prefill" in command and "--max-num-batched-tokens 8192" in command


def test_a_release_with_no_usable_runner_is_unsupported():
    trials = evalkit.run("glm-answer", "0.19.0", backend="runner").trials
    assert set(trials["verdict"]) == {"unsupported"} and "needs vLLM 0.23" in trials["reason"][0]


def test_a_case_for_the_sampler_is_unsupported_without_one(glm_server):
    trials = glm_server.run("min-tokens-passed").trials
    assert set(trials["verdict"]) == {"unsupported"} and "--backend runner" in trials["reason"][0]


@pytest.mark.slow
def test_a_patch_reaches_a_triton_kernel():
    assert evalkit.run("budget-end-cut-short", BUILD, backend="runner", patches="finish-forced-end").verdict == "pass"


@pytest.mark.slow
def test_every_condition_of_the_invariance_sweep_occurs(tmp_path):
    table = plots.invariance_table(evalkit.sweep("invariance", tmp_path, changes={"build": BUILD}))
    assert table["what occurred"].iloc[0] == "nothing" and table["what occurred"].iloc[-1].count(",") == 5
    assert not table["differ"].any()


@pytest.mark.slow
def test_a_planted_fault_in_the_prefix_cache_shows_as_a_token_that_differs(tmp_path):
    path = "vllm/v1/worker/gpu/model_runner.py"
    source = (ensure_build(BUILD).package.parent / path).read_text()
    right = "num_computed_tokens=new_req_data.num_computed_tokens,"
    wrong = source.replace(right, right.replace(",", " + bool(new_req_data.num_computed_tokens),"))
    lines = difflib.unified_diff(source.splitlines(True), wrong.splitlines(True), f"a/{path}", f"b/{path}")
    (tmp_path / "skip.diff").write_text("".join(lines))
    changes = {"build": BUILD, "patches": [[str(tmp_path / "skip.diff")]], "cases": "invariance-grammar", "include": []}
    options = [{"enable-prefix-caching": on, "max-num-seqs": 1} for on in (False, True)]
    results = evalkit.sweep("invariance", tmp_path / "out", changes=changes | {"options": options})
    plain, cached = plots.invariance_table(results).to_dict("records")
    assert not plain["differ"] and "token 0 is off the script" in cached["first difference"]
    assert results.verdict != "fail" and "inconclusive" in set(results.trials["verdict"])
