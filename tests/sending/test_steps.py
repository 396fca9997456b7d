"""Cases of several requests, several choices and headers, on a real server."""

import re
import threading

import pytest
from support import WEATHER, WEATHER_CALL, chat_case, verdicts

import evalkit
from evalkit.running.sending.client import Client

pytestmark = pytest.mark.e2e

FUNCTION = WEATHER["function"]
CALL, ANSWER = f"Look.</think>{WEATHER_CALL}", "Good.</think>It rains."
ASK = [{"role": "user", "content": "How is the weather in Oslo?"}]
REQUESTS = {
    "chat": {"messages": ASK, "tools": [WEATHER]},
    "responses": {"input": ASK[0]["content"], "tools": [{"type": "function", **FUNCTION}]},
    "messages": {
        "messages": ASK,
        "max_tokens": 99,
        "tools": [{"name": "weather", "input_schema": FUNCTION["parameters"]}],
    },
}


def stepped(endpoint, *further):
    first = {"request": REQUESTS[endpoint], "script": CALL, "expect": {"tool_calls": [{"name": "weather"}]}}
    return {"id": "case", "model": "glm", "endpoint": endpoint, "steps": [first, *further]}


@pytest.mark.parametrize("endpoint", REQUESTS)
def test_a_step_carries_on_from_the_real_reply(glm_server, endpoint):
    order = "(?s)weather in Oslo.*<arg_value>Oslo.*<tool_response>sleet all day"
    answer = {"tool_results": {"weather": "sleet all day"}, "script": ANSWER}
    answer["expect"] = {"content": "It rains.", "prompt": {"matches": order}}
    more = {"user": "And tomorrow?", "script": "Same.</think>Still."}
    results = glm_server.run(stepped(endpoint, answer, more))
    assert verdicts(results) == ["pass", "pass"], results
    assert set(zip(results.trials["turns"], results.trials["content"], strict=True)) == {(3, "Still.")}
    first, second, _ = results.detail()["exchanges"]
    call_id = re.search(r"'(?:call_id|id)': '((?:chatcmpl-tool|call|toolu)[^']+)'", str(first["body"]))[1]
    assert call_id in str(second["request"])


def test_a_step_carries_on_by_the_replys_id_and_the_server_must_supply_the_rest(glm_server):
    by_id = {"continues": "previous_response_id", "script": ANSWER}
    talk = stepped("responses", by_id | {"user": "And tomorrow?", "expect": {"prompt": {"contains": "It rains."}}})
    talk["steps"][0] |= {"script": ANSWER, "expect": {}}
    results = glm_server.run(talk)
    assert verdicts(results) == ["pass", "pass"], results
    first, second = results.detail()["exchanges"]
    assert second["request"]["previous_response_id"] == first["body"]["id"]
    assert second["request"]["input"] == [{"role": "user", "content": "And tomorrow?"}]
    forgotten = glm_server.run(stepped("responses", by_id)).trials["reason"]  # this release keeps no earlier call
    assert all(reason.startswith("step 2: the prompt lacks an earlier call's argument") for reason in forgotten)


def test_each_step_is_held_to_its_own_expectations(glm_server):
    wrong = {"continues": True, "script": ANSWER, "expect": {"content": "Sunny."}}
    trials = glm_server.run(stepped("chat", wrong, {"user": "Thanks.", "script": ANSWER})).trials
    assert set(trials["failed_checks"]) == {"expect.content"}
    assert all(reason.startswith("step 2: content") for reason in trials["reason"])


def test_a_step_with_no_reply_to_carry_on_from_never_passes(glm_server):
    refused = chat_case(CALL, {"temperature": -1}, expect={"status": 400}, steps=[{"user": "So?", "script": ANSWER}])
    assert verdicts(glm_server.run(refused)) == ["inconclusive", "inconclusive"]


def test_steps_are_in_flight_together(glm_server, monkeypatch):
    both_sent, send = threading.Barrier(2, timeout=60), Client.send
    monkeypatch.setattr(Client, "send", lambda *given: (both_sent.wait(), send(*given))[1])
    other = {"together": True, "request": {"messages": ASK}, "script": ANSWER, "expect": {"content": "It rains."}}
    case = chat_case("Hm.</think>Hello.", expect={"content": "Hello."}, steps=[other])
    assert verdicts(glm_server.run(case)) == ["pass", "pass"]


@pytest.mark.parametrize("endpoint", ["responses", "messages"])
def test_every_conversation_can_loop(glm_server, endpoint):
    loop = {"turns": [{"script": ANSWER}]}
    case = {"id": "case", "model": "glm", "endpoint": endpoint, "request": REQUESTS[endpoint], "script": CALL}
    results = glm_server.run(case | {"loop": loop, "expect": {"content": "It rains."}})
    assert verdicts(results) == ["pass", "pass"], results


def test_a_dead_end_leads_to_the_next_line_only_if_no_content_showed(glm_server):
    choice = {"structured_outputs": {"choice": ["yes please"]}}
    turned = glm_server.run(chat_case(["One.</think>No.", "Two.</think>yes please"], choice))
    assert set(zip(turned.trials["verdict"], turned.trials["reasoning"], strict=True)) == {("pass", "Two.")}
    shown = glm_server.run(chat_case(["One.</think>yes sir", "Two.</think>yes please"], choice))
    assert verdicts(shown) == ["inconclusive", "inconclusive"]


def test_each_choice_is_judged(glm_server):
    right = glm_server.run(chat_case(CALL, {"n": 3, "tools": [WEATHER]}, expect={"tool_calls": [{"name": "weather"}]}))
    assert verdicts(right) == ["pass", "pass"], right
    assert len(right.detail()["exchanges"][0]["body"]["choices"]) == 3
    assert verdicts(glm_server.run(chat_case("Hm.</think>A <arg_key>.", {"n": 2}))) == ["fail", "fail"]


def test_each_prompt_is_judged_with_its_own_choices(glm_server):
    request = {"prompt": ["The first of two prompts", "Another, and a longer one than that"], "n": 2, "max_tokens": 9}
    case = {"id": "case", "model": "glm", "endpoint": "completions", "request": request, "script": "Yes."}
    results = glm_server.run(case)
    assert verdicts(results) == ["pass", "pass"], results
    reasons = glm_server.run(case | {"expect": {"prompt": {"contains": "first"}}}).trials["reason"]
    assert all(reason.startswith("choice 2: the prompt should contain") for reason in reasons)


def test_headers_are_sent_and_a_case_with_credentials_sends_no_others():
    def keyed(name, headers, **keys):
        return chat_case(ANSWER, id=name, headers=headers, **keys)

    cases = [
        keyed("none", {"X-Request-Id": "abc"}, expect={"fields": {"id": "chatcmpl-abc"}}),
        keyed("bearer", {"authorization": "Bearer ${API_KEY}"}),
        keyed("other-header", {"x-api-key": "${API_KEY}"}),
        keyed("left-out", {"Authorization": None}, expect={"status": 401}),
    ]
    results = evalkit.run(cases, "0.19.0", options={"api-key": "a-made-up-key"})
    found = {case["id"]: results.where(case=case["id"]).verdict for case in cases}
    assert found == {"none": "pass", "bearer": "pass", "other-header": "fail", "left-out": "pass"}, results
