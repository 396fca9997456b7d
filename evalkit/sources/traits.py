"""What a request or a case has in play, in words that quote neither a user nor a model."""

import json
import re
from collections.abc import Iterator
from typing import Any

from evalkit.formats import Case, Turn
from evalkit.protocol.endpoints import Endpoint

_SCHEMA_KEYWORDS = ("$ref", "const", "anyOf", "oneOf")
_AS_A_CONDITION = {
    **{f"{keyword} in a tool": f"a tool's schema has {keyword}" for keyword in _SCHEMA_KEYWORDS},
    "stop texts": "the request has a stop text",
    "include_reasoning=false": "include_reasoning is false",
    "thinking off": "thinking is off",
    "strict tools": "tools are strict",
    "a tool's result": "the conversation has a tool's result",
}


def traits_of(api: Endpoint, request: dict[str, Any]) -> frozenset[str]:
    """What a request has in play, in words. One has a known bug's shape if it has all the traits of that bug's case."""
    demands, tools = api.demands(request), json.dumps(request.get("tools"))
    said = api.said(request)
    traits = {
        f"tool_choice={demands.tool_choice}": demands.tools,
        "strict tools": '"strict": true' in tools,
        **{f"{keyword} in a tool": f'"{keyword}"' in tools for keyword in _SCHEMA_KEYWORDS},
        **{f"a {each.kind} constraint": True for each in demands.constraints},
        "thinking off": not demands.thinking and not api.is_raw,
        "include_reasoning=false": request.get("include_reasoning") is False,
        "stop texts": demands.stops,
        "a tool's result": any(each.kind == "result" for each in said),
    }
    return frozenset(trait for trait, holds in traits.items() if holds)


def triggers_of(case: Case, markers: list[str]) -> list[str]:
    """Each completes "when …", the rarest first. What the case's first control has too is left out."""
    shared = {each for control in case.control_cases[:1] for each in _conditions(control, markers)}
    return [each for each in dict.fromkeys(_conditions(case, markers)) if each not in shared]


def _conditions(case: Case, markers: list[str]) -> Iterator[str]:
    last = case.parts[-1]
    turn = next((line for line in reversed(last.script or []) if isinstance(line, Turn)), Turn())
    calls = [call.arguments for call in turn.calls or last.expect.tool_calls or []]
    values, keys = list(_values_in(calls)), [key for each in calls if isinstance(each, dict) for key in each]
    texts, traits = [value for value in values if isinstance(value, str)], traits_of(case.api, case.request)
    demands = case.api.demands(case.request)
    yield from (f"an argument holds {marker}" for marker in markers if any(marker in text for text in texts))
    if '"definitions"' in json.dumps(case.request.get("tools")):
        yield "a tool's schema has definitions"
    yield from (words for trait, words in _AS_A_CONDITION.items() if trait in traits)
    conditions = {
        "the request has a developer message": '"role": "developer"' in json.dumps(case.request),
        "a message comes in parts": '"type": "input_text"' in json.dumps(case.request),
        "the token limit cuts the reply": case.cut_after or case.expect.finish_reason == "length",
        "a constraint comes with tools": demands.constraint and demands.tools,
        "a call is inside the reasoning": turn.layout == "calls-in-reasoning",
        "a string has white space at an end": any(text != text.strip() for text in texts),
        "a string reads as another type": any(re.fullmatch(r"(?i)\d+|null|none|true|false", text) for text in texts),
        "a string holds a bracket": any(re.search(r"[][{}]", text) for text in texts),
        "an argument is null": None in values,
        "a parameter's name has a hyphen": any("-" in key for key in keys),
        "an argument is a list or an object": any(isinstance(value, list | dict) for value in values),
        "a call has no arguments": {} in calls,
        "text comes beside a call": calls and (turn.content or last.expect.content),
        "there are several calls": calls[1:],
        "several tokens share a delta": case.deltas,
        "the conversation goes on": case.steps,
    }
    yield from (words for words, holds in conditions.items() if holds)


def _values_in(containers: list[Any]) -> Iterator[Any]:
    for each in containers:
        inner = list(each.values()) if isinstance(each, dict) else each if isinstance(each, list) else []
        yield from inner
        yield from _values_in(inner)
