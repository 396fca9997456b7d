"""Each check, made to fail by a real server's reply."""

import pytest
from support import WEATHER, WEATHER_CALL, chat_case, verdicts

pytestmark = pytest.mark.e2e

TOOLS = {"tools": [WEATHER]}
ANSWER = "Think.</think>Hello there."


def failed_checks(results):
    return {name for names in results.trials["failed_checks"] for name in names.split(", ") if name}


def test_a_correct_reply_passes_with_its_raw_evidence(glm_server):
    expect = {"finish_reason": "tool_calls", "tool_calls": [{"name": "weather", "arguments": {"city": "Oslo"}}]}
    results = glm_server.run(chat_case(f"Think.</think>{WEATHER_CALL}", TOOLS, expect=expect))
    assert verdicts(results) == ["pass", "pass"]
    (plain,), (streamed,) = (results.detail(stream=mode)["exchanges"] for mode in (False, True))
    assert plain["request"]["tools"] == [WEATHER]
    assert plain["body"]["choices"][0]["message"]["tool_calls"][0]["function"]["name"] == "weather"
    assert len(streamed["deltas"]) > 3
    assert "".join(plain["trace"]["written"]) == f"Think.</think>{WEATHER_CALL}<|endoftext|>"


@pytest.mark.parametrize(
    ("check", "case"),
    [
        ("status", chat_case(ANSWER, {"temperature": -1})),
        ("status", chat_case(ANSWER, expect={"status": 400})),
        ("markers", chat_case("Think.</think>A stray <arg_key> here.")),
        ("expect.content", chat_case(ANSWER, expect={"content": "Goodbye."})),
        ("expect.content", chat_case(ANSWER, expect={"content": {"matches": "^there"}})),
        ("expect.content", chat_case(ANSWER, expect={"content": None})),
        ("expect.reasoning", chat_case(ANSWER, expect={"reasoning": {"excludes": "Think"}})),
        ("expect.finish_reason", chat_case(ANSWER, {"max_tokens": 2}, expect={"finish_reason": "stop"})),
        ("expect.tool_calls", chat_case(f"Think.</think>{WEATHER_CALL}", TOOLS, expect={"tool_calls": []})),
        # The grammar waits for an end of reasoning that never comes.
        ("tool_choice", chat_case("No call.", TOOLS | {"tool_choice": "required"})),
        ("constraint", chat_case("No answer.", {"structured_outputs": {"choice": ["yes", "no"]}})),
        ("arguments", chat_case("Think.</think><tool_call>weather</tool_call>", TOOLS)),
    ],
)
def test_a_check_fails(glm_server, check, case):
    results = glm_server.run(case)
    assert verdicts(results) == ["fail", "fail"]
    assert check in failed_checks(results)


def test_a_stream_that_differs_from_the_plain_reply_fails(glm_server):
    trials = glm_server.run("tool-call-in-reasoning-prose-after").where(control=False).trials
    assert ["stream_parity" in checks for checks in trials["failed_checks"]] == [False, True]


def test_a_finish_reason_that_hides_the_cut_fails(glm_server):
    case = chat_case(["Think.</think><tool_call>weather<arg_key>city</arg_key><arg_value>" + "Oslo " * 99], TOOLS)
    case["request"]["max_tokens"] = 30
    trials = glm_server.run(case).trials
    hidden = trials["finish_reason"] != "length"
    assert hidden.any()
    assert all("finish_reason" in checks for checks in trials.loc[hidden, "failed_checks"])


def test_a_waived_check_is_not_applied(glm_server):
    case = chat_case("Think.</think>A stray <arg_key> here.", waive={"markers": "the model is quoting one"})
    assert verdicts(glm_server.run(case)) == ["pass", "pass"]


def test_an_expected_refusal_passes(glm_server):
    assert verdicts(glm_server.run(chat_case(ANSWER, {"temperature": -1}, expect={"status": 400}))) == ["pass", "pass"]


def test_a_script_with_no_way_on_is_inconclusive_and_short(glm_server):
    results = glm_server.run(chat_case("Think.</think>Prose.", {"response_format": {"type": "json_object"}}))
    assert verdicts(results) == ["inconclusive", "inconclusive"]
    assert len(results.detail()["exchanges"][0]["trace"]["written"]) < 10


def test_a_failed_control_makes_its_case_inconclusive(glm_server):
    control = chat_case(ANSWER, id="control", expect={"content": "Goodbye."})
    results = glm_server.run(chat_case(ANSWER, controls=[control]))
    assert verdicts(results) == ["inconclusive", "inconclusive"]
    assert results.verdict == "inconclusive"


def test_a_script_that_cannot_be_spelled_is_our_error_and_spares_the_server(glm_server):
    assert verdicts(glm_server.run(chat_case([[{"tokens": [10**8]}]]))) == ["error", "error"]
    assert verdicts(glm_server.run(chat_case(ANSWER))) == ["pass", "pass"]


@pytest.mark.parametrize("deltas", [None, [3], [1, 4]])
def test_deltas_are_grouped_as_asked_with_many_requests_in_flight(glm_server, deltas):
    case = chat_case("Think it over first.</think>" + "One more word. " * 8, deltas=deltas)
    results = glm_server.run(case, repeat=8, concurrency=8)
    assert set(verdicts(results)) == {"pass"}
    seen = {tuple(results.detail(stream=True, repeat=n)["exchanges"][0]["trace"]["deltas"]) for n in range(8)}
    (sizes,) = seen
    assert (sizes[0], sizes[2]) == ((deltas or [1])[0], (deltas or [1])[-1])


@pytest.mark.parametrize("tokens", [100, 101, 10_500])
def test_a_prompt_is_padded_to_the_exact_count(glm_server, tokens):
    assert set(glm_server.run(chat_case(ANSWER, prompt_tokens=tokens)).trials["prompt_tokens"]) == {tokens}
