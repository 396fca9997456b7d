"""Each check on replies that no release gives: one that must fail it, and a near one that must not."""

import contextlib
import json

import pytest
from replaying import replayed
from support import in_words

import evalkit
from evalkit.checks.check import Evidence, NotApplicableError
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import ENDPOINTS, Exchange, Trace
from evalkit.protocol.validation.judge import Judge, UnjudgedError

ASK = {"messages": [{"role": "user", "content": "Hi."}]}
COUNT = {"name": "count", "parameters": {"type": "object", "properties": {"a": {"type": "integer"}}, "required": ["a"]}}
TOOLS = {"tools": [{"type": "function", "function": COUNT}]}
OBJECT = {"response_format": {"type": "json_schema", "json_schema": {"schema": COUNT["parameters"]}}}
USAGE = {"prompt_tokens": 9, "completion_tokens": 4}
UNJUDGED = "unjudged"


@pytest.fixture(scope="module")
def found():
    def find(name, endpoint, request, body, trace=None, prompt=None, template=""):
        api = ENDPOINTS[endpoint]
        case = evalkit.Case(id="x", model="glm", endpoint=endpoint, request={api.prompt_key: []} | request)
        exchange = Exchange(api, case.request | {"stream": False}, 200, body, trace=trace, prompt=prompt)
        exchange.read()
        try:
            return in_words(name, Evidence(case, load_model("glm"), exchange, judge, [exchange], None, template))
        except (UnjudgedError, NotApplicableError):
            return UNJUDGED

    with contextlib.closing(Judge()) as judge:
        yield find


def chat(content=None, calls=(), finish=None, usage=USAGE, message=None, **choice):
    sent = [{"id": id_, "function": {"name": name, "arguments": arguments}} for id_, name, arguments in calls]
    message = {"content": content, "tool_calls": sent} | (message or {})
    ending = finish or ("tool_calls" if calls else "stop")
    return {"choices": [{"index": 0, "message": message, "finish_reason": ending} | choice], "usage": usage}


def message(*blocks, reason, sequence=None):
    return {"type": "message", "content": list(blocks), "stop_reason": reason, "stop_sequence": sequence}


def response(*items):
    return {"status": "completed", "output": list(items)}


ONE, OTHER = ("1", "count", '{"a": 1}'), ("2", "count", '{"a": 2}')
USE = {"type": "tool_use", "id": "1", "name": "count", "input": {"a": 1}}
TEXT = {"type": "text", "text": "Hi"}
FORCED = {"tools": [{"name": "count", "input_schema": {}}], "tool_choice": {"type": "tool", "name": "count"}}
ONLY_OTHER = {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [{"function": {"name": "other"}}]}}
CUSTOM = {"tools": [{"type": "custom", "name": "dial", "format": {"syntax": "regex", "definition": "[0-9]+"}}]}
SPACED = {"tools": [{"type": "namespace", "name": "math", "tools": [{"type": "function", **COUNT}]}]}
CALLED = {"type": "function_call", "name": "count", "arguments": '{"a": 1}', "call_id": "1"}
STOPPED = Trace(written=["Hi", "END"], step=[0, 1], met_stop=True)


@pytest.mark.parametrize(
    ("check", "endpoint", "asked", "wrong", "right"),
    [
        ("call_ids", "chat", TOOLS, chat(calls=[(None, *ONE[1:])]), chat(calls=[ONE])),
        ("call_ids", "chat", TOOLS, chat(calls=[ONE, ONE]), chat(calls=[ONE, OTHER])),
        ("call_ids", "responses", {}, response(CALLED, CALLED), response(CALLED)),
        ("call_ids", "messages", {}, message(USE, USE, reason="tool_use"), message(USE, reason="tool_use")),
        ("tool_choice", "chat", TOOLS | {"parallel_tool_calls": False}, chat(calls=[ONE, OTHER]), chat(calls=[ONE])),
        (
            "tool_choice",
            "messages",
            {"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}},
            message(USE, USE, reason="tool_use"),
            message(USE, reason="tool_use"),
        ),
        ("tool_choice", "chat", TOOLS | {"tool_choice": ONLY_OTHER}, chat(calls=[ONE]), chat("Hi")),
        (
            "arguments",
            "chat",
            TOOLS,
            chat(calls=[("1", "other", "{")], finish="length"),
            chat(calls=[("1", "cou", "")], finish="length"),
        ),
        ("arguments", "chat", TOOLS, chat(calls=[("1", "count", "{{{")], finish="length"), chat(calls=[ONE])),
        ("arguments", "responses", SPACED, response(CALLED), response(CALLED | {"namespace": "math"})),
        (
            "arguments",
            "responses",
            CUSTOM,
            response({"type": "custom_tool_call", "name": "dial", "input": "one"}),
            response({"type": "custom_tool_call", "name": "dial", "input": "112"}),
        ),
        (
            "constraint",
            "chat",
            OBJECT | {"stop": "END"},
            chat('{"a": 1', stop_reason=None),
            chat('{"a": 1', stop_reason="END"),
        ),
        ("constraint", "chat", OBJECT | {"stop": "END"}, chat('{"a": 1'), chat('{"a": 1}')),
        ("constraint", "chat", OBJECT | {"max_tokens": 4}, chat('{"a": 1'), chat('{"a": 1', finish="length")),
        ("constraint", "chat", OBJECT | {"guided_regex": ".{8}"}, chat('{"a": 12}'), chat('{"a": 1}')),
        ("constraint", "chat", {"guided_grammar": 'root ::= "a"+'}, chat("ab"), chat("aa")),
        ("stop", "chat", {"stop": "END"}, chat("Hi END"), chat("Hi EN")),
        ("stop", "chat", {"stop": "END", "include_stop_str_in_output": True}, chat("Hi END more"), chat("Hi END")),
        ("usage", "chat", {"max_tokens": 3}, chat("Hi"), chat("Hi", usage=USAGE | {"completion_tokens": 3})),
        (
            "usage",
            "chat",
            {},
            chat("Hi", usage=USAGE | {"completion_tokens": 0}),
            chat("", usage=USAGE | {"completion_tokens": 0}),
        ),
        *(
            (
                "usage",
                "chat",
                {},
                *(
                    chat(
                        message={"reasoning": "Hm."},
                        usage=USAGE | {"completion_tokens_details": {"reasoning_tokens": n}},
                    )
                    for n in (bad, 2)
                ),
            )
            for bad in (0, 5, -1)
        ),
        ("finish_reason", "messages", FORCED, message(USE, reason="end_turn"), message(USE, reason="tool_use")),
        ("finish_reason", "messages", {}, message(TEXT, reason="stop"), message(TEXT, reason="refusal")),
        (
            "finish_reason",
            "messages",
            {},
            message(TEXT, reason=None),
            message(TEXT, reason="model_context_window_exceeded"),
        ),
        (
            "finish_reason",
            "messages",
            {"stop_sequences": ["END"]},
            message(TEXT, reason="stop_sequence", sequence="OTHER"),
            message(TEXT, reason="stop_sequence", sequence="END"),
        ),
        ("choices", "chat", {"n": 2}, chat("Hi"), {"choices": [chat("Hi", index=n)["choices"][0] for n in (1, 0)]}),
        ("choices", "chat", {}, {"choices": chat("Hi")["choices"] * 2}, chat("Hi")),
    ],
)
def test_a_wrong_reply_fails_and_a_near_one_does_not(found, check, endpoint, asked, wrong, right):
    assert found(check, endpoint, asked, wrong) not in (None, UNJUDGED)
    assert found(check, endpoint, asked, right) is None


def test_a_stop_text_that_was_met_must_be_named_on_messages(found):
    asked = {"stop_sequences": ["END"]}
    assert "does not say so" in found("finish_reason", "messages", asked, message(TEXT, reason="end_turn"), STOPPED)
    assert not found("finish_reason", "messages", asked, message(TEXT, reason="stop_sequence", sequence="END"), STOPPED)


@pytest.mark.parametrize(("read", "written", "words"), [(9, 4, None), (8, 4, "the model read 8"), (9, 5, "wrote 5")])
def test_usage_is_held_to_what_the_engine_did(found, read, written, words):
    problem = found("usage", "chat", {}, chat("Hi"), Trace(written=["a"] * written, prompt_tokens=read))
    assert problem is None if words is None else words in problem


def test_what_cannot_be_told_is_not_passed(found):
    assert found("constraint", "chat", OBJECT | {"stop": "}"}, chat('{"a": 1')) == UNJUDGED
    assert found("constraint", "chat", OBJECT, chat(message={"refusal": "No."})) == UNJUDGED
    assert found("prompt", "chat", ASK, chat("Hi")) == UNJUDGED


SAID = 'Say "größe"\nof C:\\new\\table, 😀 <b>'
EARLIER = {
    "role": "assistant",
    "reasoning": "Think it all over once.",
    "tool_calls": [{"function": {"arguments": '{"b": "two", "a": "one"}'}}],
}
TALK = {"messages": [{"role": "user", "content": SAID}, EARLIER, {"role": "tool", "content": "three"}]}


@pytest.mark.parametrize(
    ("prompt", "template", "words"),
    [
        (f"{SAID} a=one b=two three", "", None),
        (f"{json.dumps(SAID)} b=two a=one three", "", None),
        (f"{SAID!a} Think it all over once. a=one b=two three", "message.reasoning", None),
        (f"{SAID} a=one b=two three", "message.reasoning", "lacks earlier reasoning"),
        (f"{SAID} {'Think it all over once. ' * 2} a=one b=two three", "", "earlier reasoning 2 times"),
        (f"{SAID} a=one three", "", "lacks an earlier call's argument"),
        (f"{SAID} three a=one b=two", "", "a tool's result, or has it out of order"),
        (f"{SAID[:-9]} a=one b=two three", "", "lacks a user message"),
    ],
)
def test_a_prompt_may_escape_and_sort_but_not_lose_repeat_or_reorder(found, prompt, template, words):
    problem = found("prompt", "chat", TALK, chat("Hi"), prompt=prompt, template=template)
    assert problem is None if words is None else words in problem


def test_a_template_may_drop_earlier_reasoning_when_thinking_is_off(found):
    request, prompt = TALK | {"chat_template_kwargs": {"enable_thinking": False}}, f"{SAID} a=one b=two three"
    assert found("prompt", "chat", request, chat("Hi"), prompt=prompt, template="message.reasoning") is None


def events(text, status=200, kind="text/event-stream"):
    return {"status": status, "type": kind, "body": text}


@pytest.mark.parametrize(
    ("reply", "expected", "verdict"),
    [
        (events('event: error\ndata: {"type": "error", "error": {"type": "overloaded_error"}}\n\n'), 200, "error"),
        (events('data: {"error": {"type": "BadRequestError"}}\n\n'), 400, "pass"),
        (events('data: {"error": {"type": "InternalServerError"}}\n\n'), 400, "fail"),
        (events('data: {"error": {"message": "No."}}\n\n'), 400, "inconclusive"),
        (events('data:\n\n: note\n\ndata: {"error":\ndata: {"code": 429}}\n\n'), 429, "pass"),
        (events("<html>Oops</html>", 500, "text/html"), 200, "error"),
        (events("Internal Server Error", 500, "text/plain"), 200, "fail"),
        (events('{"error": {"message": "Busy."}}', 503, "application/json"), 503, "pass"),
        (events('{"error": {"message": "Busy."}}', 503, "application/json"), 400, "error"),
    ],
)
def test_an_error_is_read_for_the_status_that_it_means(reply, expected, verdict):
    case = {"id": "x", "model": "glm", "request": ASK, "expect": {"status": expected}}
    assert replayed(case, reply, reply).where(stream=True).verdict == verdict
