import pytest
from support import WEATHER, WEATHER_CALL, chat_case, verdicts

import evalkit

pytestmark = pytest.mark.e2e

TOOLS = {"tools": [WEATHER]}
CALL = f"Think.</think>{WEATHER_CALL}"


def test_each_turn_gets_its_script_and_the_results_so_far(glm_server):
    turns = [{"script": "Done.</think>It rains."}, {"user": "And now?", "script": "Same.</think>Still."}]
    loop = {"tool_results": {"weather": "rain"}, "turns": turns}
    results = glm_server.run(chat_case(CALL, TOOLS, loop=loop, expect={"content": "Still."}))
    assert verdicts(results) == ["pass", "pass"]
    messages = results.detail()["exchanges"][-1]["request"]["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant", "tool", "assistant", "user"]
    assert messages[2]["content"] == "rain"


@pytest.mark.parametrize(
    ("kind", "case"),
    [
        ("repeated_calls", chat_case(CALL, TOOLS)),
        ("unclosed_call", chat_case([[CALL.partition("Oslo")[0], {"repeat": "Oslo "}]], TOOLS)),
        ("whitespace", chat_case([["Think.</think>{", {"repeat": " "}]], {"response_format": {"type": "json_object"}})),
    ],
)
def test_a_blowup_spends_the_budget_and_is_named(glm_server, kind, case):
    case = case | {"request": case["request"] | {"max_tokens": 80}, "loop": {"token_budget": 150}}
    trials = glm_server.run(case).trials
    assert set(trials["blowup"]) == {kind}
    assert all("budget" in checks for checks in trials["failed_checks"])
    assert trials["completion_tokens"].between(150, 230).all()


@pytest.mark.slow
def test_the_reported_blowup_at_full_size():
    broken = evalkit.run("schema-with-tools-loop", "0.32.0").where(control=False).trials
    assert set(zip(broken["completion_tokens"], broken["turns"], broken["blowup"], strict=True)) == {
        (32 * 4096, 32, "unclosed_call")
    }
    sound = evalkit.run("schema-with-tools-loop", "0.31.0").where(control=False).trials
    assert set(zip(sound["verdict"], sound["turns"], strict=True)) == {("pass", 1)}
