import pytest

import evalkit
from evalkit.running.scenarios import record_result
from evalkit.running.trial import Trial


@pytest.mark.parametrize(
    ("status", "kind", "verdict", "checks"),
    [
        ("pass", None, "pass", []),
        ("partial", None, "fail", ["scenario.partial"]),
        ("fail", "wrong_tool", "fail", ["scenario.wrong_tool"]),
        ("fail", "timeout", "error", []),
        ("fail", "evaluator_error", "error", []),
    ],
)
def test_only_the_model_and_server_can_fail_a_scenario(status, kind, verdict, checks):
    trial = Trial(evalkit.Case(id="one", model="glm", request={"messages": []}, scenario="TC-01"), True, 0)
    record_result(trial, {"status": status, "failure_kind": kind, "summary": "why", "duration_seconds": 1}, {})
    assert (trial.verdict, trial.failed_checks) == (verdict, checks)


@pytest.mark.e2e
def test_a_script_cannot_take_the_bench(glm_server):
    trials = glm_server.run("suite:tool-eval-bench/A").trials
    assert trials[["verdict", "category"]].to_numpy().tolist() == [["unsupported", "Tool Selection"]] * 3


@pytest.mark.e2e
@pytest.mark.slow
def test_a_scenario_runs_on_real_weights():
    short = {"override-generation-config": {"max_new_tokens": 16}}
    results = evalkit.run("suite:tool-eval-bench/A", "0.32.0", model="smollm2", backend="cpu", options=short, limit=1)
    (trial,) = results.trials.to_dict("records")
    assert trial["verdict"] in ("pass", "fail") and trial["stream"] and trial["completion_tokens"] > 0
    assert "assistant_turn_1" in results.detail()["exchanges"][0]["body"]["raw_log"]
