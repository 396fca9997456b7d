"""What brings a case's fault about, in words that complete "when …" and quote neither a user nor a model."""

import json
import re
from collections.abc import Iterator
from typing import Any

from evalkit.formats import Case, Turn
from evalkit.models.profile import ModelProfile
from evalkit.sources.traits import SCHEMA_KEYWORDS, traits_of

_AS_A_CONDITION = {
    **{f"{keyword} in a tool": f"a tool's schema has {keyword}" for keyword in SCHEMA_KEYWORDS},
    "stop texts": "the request has a stop text",
    "include_reasoning=false": "include_reasoning is false",
    "thinking off": "thinking is off",
    "strict tools": "tools are strict",
    "a tool's result": "the conversation has a tool's result",
}
_LONG_INTEGER = r"(?<![\d.])\d{20}"


def triggers_of(case: Case, profile: ModelProfile) -> list[str]:
    """The rarest first. What the case's first control has too is left out."""
    shared = {each for control in case.control_cases[:1] for each in _conditions(control, profile)}
    return [each for each in dict.fromkeys(_conditions(case, profile)) if each not in shared]


def trigger_in_words(case: Case, profile: ModelProfile) -> str:
    """Where no rare condition tells a case from its control, an everyday one stands in."""
    shared = {each for control in case.control_cases[:1] for each in _everyday_conditions(control)}
    everyday = list(_everyday_conditions(case))
    telling = [each for each in everyday if each not in shared]
    return " and ".join(
        (triggers_of(case, profile) or telling[:1] or [*_conditions(case, profile)] or everyday[:1])[:2]
    )


def _everyday_conditions(case: Case) -> Iterator[str]:
    demands, said = case.api.demands(case.request), case.api.said(case.request)
    yield from (f"--{name} is set" for name in case.options)
    conditions = {
        f"tool_choice is {demands.tool_choice}": demands.tools and demands.tool_choice != "auto",
        "the prompt is plain text": "prompt" in case.request,
        "the request constrains the output": demands.constraint,
        "the request has tools": demands.tools,
        "the request has no system message": demands.tools and all(each.kind != "system" for each in said),
        "the model reasons": any(isinstance(line, Turn) and line.reasoning for line in case.script or []),
    }
    yield from (words for words, holds in conditions.items() if holds)


def _conditions(case: Case, profile: ModelProfile) -> Iterator[str]:
    last = case.parts[-1]
    turn = next((line for line in reversed(last.script or []) if isinstance(line, Turn)), Turn())
    calls = [call.arguments for call in turn.calls or last.expect.tool_calls or []]
    values, keys = list(_values_in(calls)), [key for each in calls if isinstance(each, dict) for key in each]
    texts, traits = [value for value in values if isinstance(value, str)], traits_of(case.api, case.request)
    demands, said = case.api.demands(case.request), case.api.said(case.request)
    asked = json.dumps(case.request)
    numbers = json.dumps([value for value in values if isinstance(value, int | float)])
    raw = next((line for line in last.script or [] if isinstance(line, str)), "")
    reasoning = raw.rpartition(profile.reasoning_end or "\0")[0]
    yield from (f"an argument holds {marker}" for marker in profile.markers if any(marker in text for text in texts))
    if '"definitions"' in json.dumps(case.request.get("tools")):
        yield "a tool's schema has definitions"
    earlier = {
        "an earlier call holds an integer past 64 bits": re.search(rf'"arguments": "[^}}]*{_LONG_INTEGER}', asked),
        "an earlier call has empty arguments": '"arguments": ""' in asked,
        "an earlier turn has text beside a call": any(each.kind == "aside" for each in said),
    }
    yield from (words for words, holds in earlier.items() if holds)
    yield from (words for trait, words in _AS_A_CONDITION.items() if trait in traits)
    conditions = {
        "the request has a developer message": '"role": "developer"' in asked,
        "a message comes in parts": '"type": "input_text"' in asked,
        "the token limit cuts the reply": case.cut_after or case.expect.finish_reason == "length",
        "a constraint comes with tools": demands.constraint and demands.tools,
        "a call is inside the reasoning": turn.layout == "calls-in-reasoning"
        or (profile.call_start or "\0") in reasoning,
        "an integer is past 64 bits": re.search(_LONG_INTEGER, numbers),
        "a number has an exponent": re.search(r"\de[-+]", numbers),
        "a string has white space at an end": any(text != text.strip() for text in texts),
        "a string reads as another type": any(re.fullmatch(r"(?i)\d+|null|none|true|false", text) for text in texts),
        "a string holds a bracket": any(re.search(r"[][{}]", text) for text in texts),
        "an argument is null": None in values,
        "a parameter's name has a hyphen": any("-" in key for key in keys),
        "an argument is a list or an object": any(isinstance(value, list | dict) for value in values),
        "a call has no arguments": {} in calls,
        "text comes beside a call": (turn.calls and turn.content) or (calls and last.expect.content),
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
