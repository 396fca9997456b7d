"""White space that evalkit spelled gives way to a grammar. That of a value, or of the user, does not."""

import pytest
from support import WEATHER, chat_case, verdicts

import evalkit

pytestmark = pytest.mark.e2e
CALL = {"reasoning": "Look it up.", "calls": [{"name": "weather", "arguments": {"city": "Oslo"}}]}


@pytest.mark.parametrize("backend", ["scripted", pytest.param("runner", marks=pytest.mark.slow)])
def test_a_required_call_keeps_its_reasoning(backend):
    expect = {"reasoning": CALL["reasoning"], "tool_calls": CALL["calls"]}
    case = chat_case([CALL], {"tools": [WEATHER], "tool_choice": "required"}, model="qwen3.5", expect=expect)
    results = evalkit.run(case, "0.36.0", backend=backend)
    assert verdicts(results) == ["pass"] * 2
    assert results.detail()["exchanges"][0]["trace"]["bent"]


@pytest.mark.parametrize("line", [{"reasoning": "Hm.", "content": "a b"}, "Hm.</think>a b", "Hm.</think> ab"])
def test_what_the_user_wrote_stays(glm_server, line):
    results = glm_server.run(chat_case([line], {"structured_outputs": {"regex": "ab"}}))
    assert verdicts(results) == ["inconclusive"] * 2
