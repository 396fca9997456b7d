"""What a request demands, in every way of saying it, and what reaches the prompt."""

import json

import pytest
from support import WEATHER, WEATHER_CALL, chat_case, verdicts

import evalkit
from evalkit.models.profile import load_model

pytestmark = pytest.mark.e2e

TOOLS, CALL = {"tools": [WEATHER]}, f"Look.</think>{WEATHER_CALL}"
TURN = [{"reasoning": "Hm.", "content": "Hello."}]


def checks(results):
    return results.trials["failed_checks"].tolist()


@pytest.mark.parametrize("demand", [{"guided_choice": ["yes"]}, {"extra_body": {"guided_regex": "[0-9]+"}}])
def test_a_constraint_that_the_server_ignores_fails(glm_server, demand):
    assert checks(glm_server.run(chat_case("Hm.</think>Maybe.", demand))) == ["constraint", "constraint"]


def test_extra_body_is_sent_as_the_client_sends_it(glm_server):
    case = chat_case(["Hm.</think>No.", "Hm.</think>yes"], {"extra_body": {"structured_outputs": {"choice": ["yes"]}}})
    assert set(glm_server.run(case).trials["content"]) == {"yes"}


def test_what_is_not_judged_is_named_beside_the_verdict(glm_server):
    results = glm_server.run(chat_case(TURN, {"logit_bias": {"5": 1}, "made_up": 1}, waive={"markers": "why not"}))
    assert set(results.trials["not_judged"]) == {
        "check markers: waived\nmade_up\ncheck penalties: vLLM's sampler did not run"
    }
    assert "made_up (2 trials)" in repr(results)


@pytest.mark.parametrize(
    ("endpoint", "body"),
    [
        ("chat", {"messages": [{"role": "user", "content": "Hi."}], "reasoning_effort": "none"}),
        ("responses", {"input": "Hi.", "reasoning": {"effort": "none"}}),
        (
            "messages",
            {"messages": [{"role": "user", "content": "Hi."}], "max_tokens": 50, "thinking": {"type": "disabled"}},
        ),
    ],
)
def test_thinking_is_turned_off_in_each_apis_way(glm_server, endpoint, body):
    results = glm_server.run(chat_case(TURN, endpoint=endpoint, expect={"content": "Hello."}) | {"request": body})
    assert verdicts(results) == ["pass", "pass"], results


@pytest.mark.parametrize("stop", ["world", "é😀", "lo w"])
def test_a_stop_text_ends_a_constrained_reply_early(glm_server, stop):
    script = 'Hm.</think>{"a": "hello world é😀 and more"}'
    results = glm_server.run(chat_case(script, {"stop": [stop], "response_format": {"type": "json_object"}}))
    assert verdicts(results) == ["pass", "pass"], results
    assert set(results.trials["content"]) == {script.partition("</think>")[2].partition(stop)[0]}


def test_a_namespace_tool_is_called_by_its_own_name(glm_server):
    tools = [
        {
            "type": "namespace",
            "name": "sky",
            "description": "Sky.",
            "tools": [{"type": "function", **WEATHER["function"]}],
        }
    ]
    script = [{"reasoning": "Hm.", "calls": [{"name": "sky__weather", "arguments": {"city": "Oslo"}}]}]
    case = chat_case(script, endpoint="responses", expect={"tool_calls": [{"name": "weather"}]})
    results = glm_server.run(case | {"request": {"input": "Hi.", "tools": tools}})
    assert verdicts(results) == ["pass", "pass"], results


def test_an_image_for_a_text_only_model_is_unsupported(glm_server):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    case = chat_case(TURN, {"messages": [{"role": "user", "content": [image]}]})
    assert verdicts(glm_server.run(case)) == ["unsupported", "unsupported"]


@pytest.mark.parametrize(
    ("expect", "failed"),
    [
        ({"prompt": {"contains": ["<|user|>Hello.", "<think>"], "excludes": "<|system|>"}}, ""),
        ({"prompt": {"matches": "Hello.$"}}, "expect.prompt"),
        ({"fields": {"choices.0.message.reasoning": "Hm.", "choices[0].message.other": None}}, ""),
        ({"fields": {"choices.0.message.reasoning_content": "Hm."}}, "expect.fields"),
        ({"fields": {"choices.0.index": 1}}, "expect.fields"),
    ],
)
def test_the_prompt_and_raw_fields_can_be_expected(glm_server, expect, failed):
    assert checks(glm_server.run(chat_case(TURN, expect=expect))) == [failed, failed]


def test_a_template_that_loses_or_refuses_what_it_is_given_fails(tmp_path):
    """One template, spoiled in the way that the system message asks for."""
    spoil = """
    {%- set how = messages[0].content -%}
    {%- if how == "refuse" and messages[-1].role == "tool" %}{{ raise_exception("No results, please.") }}{% endif -%}
    {%- set messages = {"drop": messages[:1] + messages[2:], "twice": messages + messages[1:2],
                        "reverse": messages[::-1], "lose": messages[:2]}.get(how, messages) -%}
    """
    (tmp_path / "spoiled.jinja").write_text(spoil + load_model("glm").template_text())
    (tmp_path / "spoiled.json").write_text(json.dumps({"extends": "glm", "chat_template": "spoiled.jinja"}))
    talk = ["The first thing that was said.", "What came as an answer to it.", "And the last question of all?"]
    turns = [{"role": role, "content": text} for role, text in zip(["user", "assistant", "user"], talk, strict=True)]
    faults = {
        "sound": "",
        "drop": "the prompt lacks a user message",
        "twice": "the prompt has a user message 2 times",
        "reverse": "out of order",
        "refuse": "sent back as history, the reply's calls got status 400",
        "lose": "sent back as history, the prompt lacks an earlier call's argument",
    }
    cases = [
        chat_case(
            CALL,
            TOOLS | {"messages": [{"role": "system", "content": how}, *turns[: 1 if how == "lose" else 3]]},
            id=how,
        )
        for how in faults
    ]
    results = evalkit.run(cases, "0.32.0", model=tmp_path / "spoiled.json")
    for how, words in faults.items():
        trials = results.where(case=how).trials
        assert set(trials["verdict"]) == {"fail" if words else "pass"}, results
        assert all(words in reason for reason in trials["reason"]), results


def test_an_argument_that_is_held_back_fails_and_one_that_streams_passes(glm_server):
    assert evalkit.run("minimax-m2-argument-in-one-piece", "0.19.0").trials["failed_checks"].tolist()[-2:] == [
        "",
        "streaming",
    ]
    assert verdicts(glm_server.run(chat_case(CALL.replace("Oslo", "a long name " * 12 + "ends"), TOOLS))) == [
        "pass",
        "pass",
    ]
