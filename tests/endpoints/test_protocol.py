import json
from types import SimpleNamespace

import pytest
from recorded_replies import NAMES, as_stream, received, recorded_body, recorded_events, recorded_stream
from support import in_words

from evalkit.protocol.endpoints import ENDPOINTS
from evalkit.protocol.rules import API_RULES

GONE = object()


def found(check, exchange):
    assert exchange.has_reply
    return in_words(check, SimpleNamespace(exchange=exchange)) or []


def found_in_body(name, body):
    return found("protocol", received(name, json.dumps(body).encode(), stream=False))


def change(data, path, value):
    *steps, last = (int(step) if step.lstrip("-").isdigit() else step for step in path.split("."))
    for step in steps:
        data = data[step]
    if value is GONE:
        del data[last]
    else:
        data[last] = value


def place_of(events, words):
    return next(place for place, event in enumerate(events) if words in json.dumps(event))


def renumbered(events):
    return [each | {"sequence_number": n} if "sequence_number" in each else each for n, each in enumerate(events)]


def test_every_endpoint_has_rules():
    assert API_RULES.keys() == ENDPOINTS.keys()


@pytest.mark.parametrize("name", NAMES)
def test_right_replies_pass(name):
    streamed = received(name, recorded_stream(name))
    assert found("protocol", streamed) == found("sdk", streamed) == found_in_body(name, recorded_body(name)) == []


@pytest.mark.parametrize("name", ["chat", "messages"])
@pytest.mark.parametrize(
    "respell",
    [
        lambda raw: b"\xef\xbb\xbf" + raw,
        lambda raw: raw.replace(b"\n", b"\r"),
        lambda raw: raw.replace(b"\n", b"\r\n"),
        lambda raw: b": hello\n\ndata:\n\nretry: 5\n\n" + raw.replace(b"data: {", b"data: {\ndata: "),
    ],
)
def test_every_legal_spelling_of_a_stream_passes(name, respell):
    exchange = received(name, respell(recorded_stream(name)))
    assert found("protocol", exchange) == found("sdk", exchange) == []


@pytest.mark.parametrize(
    ("name", "path", "value", "problem"),
    [
        ("chat", "created", "17", "created may not be text"),
        ("chat", "object", "chat", 'object may not be "chat"'),
        ("chat", "choices.0.message.tool_calls.0.id", GONE, "choices[].message.tool_calls[].id is missing"),
        ("chat", "choices.0.message.tool_calls.0.type", "x", 'choices[].message.tool_calls[].type may not be "x"'),
        ("chat-two-choices", "choices.1.index", 0, "choices[].index does not number the choices asked for, from 0"),
        ("completions", "choices.0.finish_reason", None, "choices[].finish_reason may not be null"),
        ("messages", "content.0.signature", GONE, "content[].signature is missing"),
        ("messages", "stop_reason", None, "stop_reason is missing"),
        ("responses", "output.1.status", None, "output[].status of a finished function_call is null"),
        ("responses", "status", "incomplete", "incomplete_details is missing, though the status is incomplete"),
        ("responses-answer", "output.1.content.0.annotations", GONE, "output[].content[].annotations is missing"),
        ("responses-answer", "output.1.content.0.type", "x", 'output[].content[].type may not be "x"'),
    ],
)
def test_a_wrong_field_of_a_body_is_named_and_nothing_else(name, path, value, problem):
    change(body := recorded_body(name), path, value)
    assert found_in_body(name, body) == [f"body: {problem}"]


def test_vllms_own_finish_reason_and_an_echoed_prompts_first_token_pass():
    body = recorded_body("completions")
    body["choices"][0] |= {"finish_reason": "repetition", "logprobs": {"token_logprobs": [None, -1.5]}}
    assert found_in_body("completions", body) == []


@pytest.mark.parametrize(
    ("name", "words", "path", "value", "problem"),
    [
        ("chat", '"arguments"', "id", "other", "chunk: id changes"),
        ("chat", '"arguments"', "created", 1, "chunk: created changes"),
        ("chat", '"role"', "choices.0.delta.role", GONE, "delta.role is not assistant"),
        ("chat", '"index": 1', "choices.0.delta.tool_calls.0.index", 2, "does not number the calls"),
        ("completions", '"text"', "choices.0.finish_reason", "stop", "may not follow its finish_reason"),
        ("messages", "input_json_delta", "index", 0, "index is not that of the open block"),
        ("messages", "thinking_delta", "delta", {"type": "text_delta", "text": "x"}, "text_delta is in a thinking"),
        ("responses", "arguments.delta", "item_id", "other", "item_id is not that of its function_call"),
        ("responses", "arguments.delta", "output_index", 0, "output_index is not that of an open item"),
        ("responses", "arguments.delta", "sequence_number", 0, "sequence_number is not one more than the last"),
        ("responses", "arguments.done", "arguments", "{}", "arguments differs from the deltas"),
        ("responses", "response.completed", "response.output.1.arguments", "{}", "function_call differs from its"),
        ("responses", "response.completed", "response.output.2", GONE, "differs from the items that were streamed"),
        ("responses-answer", "output_text.delta", "content_index", 1, "content_index is not that of an open part"),
    ],
)
def test_a_wrong_field_of_an_event_fails(name, words, path, value, problem):
    events = recorded_events(name)
    change(events[place_of(events, words)], path, value)
    assert problem in "\n".join(found("protocol", received(name, as_stream(events))))


@pytest.mark.parametrize(
    ("name", "words", "problem"),
    [
        ("chat", '"finish_reason": "tool_calls"', "a choice does not end with a finish_reason"),
        ("chat", "total_tokens", "does not end with the usage"),
        ("messages", "content_block_stop", "content_block_start: it may not follow content_block_delta"),
        ("messages", "signature_delta", "a thinking block does not end with a signature"),
        ("responses", "response.created", "may not come before response.created"),
        ("responses", "output_item.done", "before the end of a reasoning item"),
        ("responses-answer", "output_text.done", "the text of a message does not end with a done event"),
    ],
)
def test_a_lost_event_fails(name, words, problem):
    events = recorded_events(name)
    del events[place_of(events, words)]
    assert problem in "\n".join(found("protocol", received(name, as_stream(renumbered(events)))))


def test_nothing_may_follow_the_end_and_an_events_name_is_its_type():
    events = recorded_events("chat")
    assert "stream: an event may not follow [DONE]" in found(
        "protocol", received("chat", as_stream([*events, events[1]]))
    )
    misnamed = recorded_stream("messages").replace(b"event: message_delta", b"event: ping")
    assert found("protocol", received("messages", misnamed)) == ["message_delta: the event's name is ping"]


def test_a_wrong_type_does_not_hide_a_wrong_order():
    events = recorded_events("messages")
    del events[0]["message"]["role"], events[place_of(events, "content_block_stop")]
    assert len(found("protocol", received("messages", as_stream(events)))) == 2


def test_the_sdk_fails_a_stream_that_it_raises_on():
    events = recorded_events("chat")
    change(events[place_of(events, '"arguments"')], "choices.0.delta.tool_calls.0.type", None)
    exchange = received("chat", as_stream(events))
    assert found("protocol", exchange) == []
    assert found("sdk", exchange)[0].startswith("the SDK raises AssertionError")


def test_the_sdk_fails_a_stream_that_it_reads_otherwise():
    misnamed = recorded_stream("messages").replace(b"event: content_block_delta", b"event: ping", 1)
    assert found("sdk", received("messages", misnamed)) == ["the SDK and the deltas disagree on the reasoning"]


def test_a_cut_reply_is_no_fault_to_the_sdk():
    cut = recorded_stream("chat").replace(b'"finish_reason":"tool_calls"', b'"finish_reason":"length"')
    exchange = received("chat", cut)
    assert exchange.reply.finish_reason == "length"
    assert found("sdk", exchange) == []
