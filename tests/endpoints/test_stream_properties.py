"""What the stream readers must do for any input."""

import copy
import itertools
import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recorded_replies import NAMES, as_stream, received, recorded_body, recorded_events, recorded_stream
from support import in_words

quick = settings(max_examples=15, derandomize=True, database=None, deadline=None)
KEYS = st.sampled_from(["type", "choices", "delta", "index", "response", "output", "content", "item", "usage", "id"])
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
# Where each API has its first text: words that only those events hold, the way to the text, and the field of Reply.
TEXT_DELTAS = {
    "chat": ('"reasoning":', ("choices", 0, "delta", "reasoning"), "reasoning"),
    "completions": ('"finish_reason": null', ("choices", 0, "text"), "content"),
    "messages": ("thinking_delta", ("delta", "thinking"), "reasoning"),
    "responses": ("reasoning_text.delta", ("delta",), "reasoning"),
}


def problems(exchange):
    return [each for name in ("protocol", "sdk") for each in in_words(name, SimpleNamespace(exchange=exchange)) or []]


def split(whole, data):
    cuts = data.draw(st.lists(st.integers(0, len(whole)), max_size=12))
    return [whole[start:end] for start, end in itertools.pairwise([0, *sorted(cuts), len(whole)])]


def with_value(value, path, new):
    if not path:
        return new
    changed = copy.copy(value)
    changed[path[0]] = with_value(value[path[0]], path[1:], new)
    return changed


def paths(value):
    yield ()
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from ((step, *rest) for rest in paths(value[step]))


@pytest.mark.parametrize("name", NAMES)
@quick
@given(data=st.data(), line_end=st.sampled_from([b"\n", b"\r\n", b"\r"]))
def test_any_split_of_the_bytes_reads_the_same(name, data, line_end):
    raw = recorded_stream(name).replace(b"weather", "väder☂\u2028".encode())
    exchange = received(name, *split(raw.replace(b"\n", line_end), data))
    assert exchange.has_reply
    assert exchange.replies == received(name, raw).replies


@pytest.mark.parametrize("name", TEXT_DELTAS)
@quick
@given(data=st.data(), text=st.text(min_size=1))
def test_any_split_of_a_text_into_deltas_reads_as_that_text(name, data, text):
    words, path, field = TEXT_DELTAS[name]
    events = recorded_events(name)
    places = [place for place, event in enumerate(events) if words in json.dumps(event)]
    old_text = getattr(received(name, recorded_stream(name)).reply, field)
    events = json.loads(json.dumps(events).replace(json.dumps(old_text), json.dumps(text)))  # where it is restated
    events[places[0] : places[-1] + 1] = [with_value(events[places[0]], path, piece) for piece in split(text, data)]
    events = [each | {"sequence_number": n} if "sequence_number" in each else each for n, each in enumerate(events)]
    exchange = received(name, as_stream(events))
    assert getattr(exchange.reply, field) == text
    assert problems(exchange) == []


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("stream", [False, True])
@quick
@given(data=st.data(), value=JSON_VALUES)
def test_any_json_in_any_place_is_judged_without_a_crash(name, stream, data, value):
    right = recorded_events(name) if stream else [recorded_body(name)]
    spoiled = with_value(right, data.draw(st.sampled_from(list(paths(right))[1:])), value)
    exchange = received(name, as_stream(spoiled) if stream else json.dumps(spoiled[0]).encode(), stream=stream)
    assert all(isinstance(problem, str) for problem in problems(exchange))


@pytest.mark.parametrize("name", TEXT_DELTAS)
@quick
@given(values=st.lists(JSON_VALUES, min_size=1, max_size=3))
def test_arbitrary_json_never_passes(name, values):
    plain = received(name, json.dumps(values[0]).encode(), stream=False)
    for exchange in (plain, received(name, as_stream([*values, "[DONE]"]))):
        assert not exchange.has_reply or problems(exchange)
