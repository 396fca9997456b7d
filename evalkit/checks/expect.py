"""The checks that a case asks for in `expect`."""

import json
import re
from typing import Any

import regex

from evalkit.checks.accepted_calls import unaccepted
from evalkit.checks.check import Evidence, Kind, calls_as_data, check
from evalkit.core import Finding
from evalkit.formats import TextMatch
from evalkit.formats.expect import Bounds
from evalkit.protocol.endpoints import as_list, as_mapping, parsed_or_text, quoted, same_json, written_name
from evalkit.protocol.validation.judge import VALIDATION_SECONDS, UnjudgedError
from evalkit.protocol.values import value_change

_SHOULD = {
    "differs": "be {wanted!q}",
    "lacks": "contain {wanted!q}",
    "holds": "not contain {wanted!q}",
    "other_json": "be the JSON value {wanted!q}",
    "no_match": "match {wanted!q}",
}
_NO_REPLY = {"no_reply": "no reply came to hold to {check}: status {got}"}
_OF_TEXT: dict[str, str | Kind] = {
    **{kind: f"{{place}} is {{got!q}}, but should {should}{{detail}}" for kind, should in _SHOULD.items()},
    "lost": Kind("{place} is {got!q}, but should be {wanted!q}{detail}", "the {place} is lost"),
    **_NO_REPLY,
}
_OF_PROMPT = {kind: f"the prompt should {should}, but ends with {{got!q:260}}" for kind, should in _SHOULD.items()}
_OF_FIELDS = {kind: f"{{detail}} is {{got!q}}, but should {should}" for kind, should in _SHOULD.items()} | {
    "missing": "{detail} is missing, but should be {wanted!q}",
    "out_of_bounds": "{detail} is {got!q}, but should be a number within {wanted!q}",
}
_CALLS = "the reply has {got!c}, but should have {wanted!c}{detail}"
_OF_CALLS: dict[str, str | Kind] = {
    "lost": Kind(_CALLS, "a tool call is lost"),
    "stray": Kind(_CALLS, "a stray call is returned"),
    "in_place_of_answer": Kind(_CALLS, "a tool call is returned in place of the {subject}"),
    "other_calls": _CALLS,
    "other_arguments": Kind(_CALLS, "{subject}"),
    **_NO_REPLY,
}


@check(
    80,
    "finish_reason is wrong",
    {"other": "finish_reason is {got}, not {wanted}"} | _NO_REPLY,
    "end",
    is_standing=False,
)
def expect_finish_reason(evidence: Evidence) -> Finding | None:
    """The reply ends for another reason."""
    expect, reason = evidence.case.expect, evidence.reply.finish_reason
    if expect.states("finish_reason") and reason != expect.finish_reason:
        return Finding("other", "finish_reason", wanted=expect.finish_reason, got=reason)
    return None


@check(81, "the content is wrong", _OF_TEXT, "end", is_standing=False)
def expect_content(evidence: Evidence) -> Finding | None:
    """The content is not as expected."""
    return _text_finding(evidence, "content")


@check(82, "the reasoning is wrong", _OF_TEXT, "end", "cosmetic", is_standing=False)
def expect_reasoning(evidence: Evidence) -> Finding | None:
    """The reasoning is not as expected."""
    return _text_finding(evidence, "reasoning")


@check(83, "the tool calls are wrong", {"unaccepted": "{detail}"} | _NO_REPLY, "end", is_standing=False)
def expect_accepted_calls(evidence: Evidence) -> Finding | None:
    """The calls are none of the accepted answers."""
    accepted, calls = evidence.case.expect.accepted_calls, evidence.reply.tool_calls
    why = None if accepted is None else unaccepted(accepted, calls)
    return Finding("unaccepted", "calls", got=calls_as_data(calls), detail=why) if why else None


@check(84, "the tool calls are wrong", _OF_CALLS, "end", is_standing=False)
def expect_tool_calls(evidence: Evidence) -> Finding | None:
    """The calls, their order or their arguments are not as expected."""
    expected, calls = evidence.case.expect.tool_calls or [], evidence.reply.tool_calls
    if not evidence.case.expect.states("tool_calls"):
        return None
    wanted = [{"name": c.name, "arguments": quoted(c.arguments) if c.states("arguments") else "…"} for c in expected]
    found = Finding("other_calls", "calls", wanted=wanted, got=calls_as_data(calls), detail=_if_cut(evidence))
    names = [(call.name, written_name(call.namespace, call.name)) for call in calls]
    if len(expected) == len(calls) and all(call.name in own for call, own in zip(expected, names, strict=True)):
        stated = (pair for pair in zip(expected, calls, strict=True) if pair[0].states("arguments"))
        change = next(filter(None, (value_change(a.arguments, parsed_or_text(b.arguments)) for a, b in stated)), None)
        return found._replace(kind="other_arguments", place="arguments", subject=change) if change else None
    if not expected and (constraint := evidence.demands.constraint):
        return found._replace(kind="in_place_of_answer", subject=constraint.name)
    return found._replace(kind="lost" if not calls else "stray" if not expected else "other_calls")


@check(85, "the prompt is wrong", _OF_PROMPT | _NO_REPLY, "end", is_standing=False)
def expect_prompt(evidence: Evidence) -> Finding | None:
    """The prompt is not as expected."""
    wanted, prompt = evidence.case.expect.prompt, evidence.exchange.prompt
    if wanted is None:
        return None
    if prompt is None:
        raise UnjudgedError("the server does not show the prompt")
    unmet = _unmet(wanted, prompt)
    return unmet and unmet._replace(place="prompt", got=prompt[-200:])


@check(86, "a field of the reply is wrong", _OF_FIELDS, "answer", is_standing=False)
def expect_fields(evidence: Evidence) -> Finding | None:
    """A raw field of the reply, or of a refusal that was expected, is not as expected."""
    exchange, expect = evidence.exchange, evidence.case.expect
    is_last = exchange is evidence.conversation[-1] or not evidence.case.loop
    if not expect.fields or not is_last or exchange.meant_status != expect.status:
        return None
    streamed = exchange.deltas and (
        exchange.deltas[-1] if exchange.reply.error else exchange.api.assembled(exchange.deltas)
    )
    for path, wanted in expect.fields.items():
        value = _value_at(streamed or exchange.body, path)
        unmet: Finding | None
        if value is None and wanted is not None:
            unmet = Finding("missing", wanted=wanted.model_dump() if isinstance(wanted, TextMatch | Bounds) else wanted)
        elif isinstance(wanted, Bounds):
            unmet = None if wanted.holds(value) else Finding("out_of_bounds", wanted=wanted.model_dump())
        elif isinstance(wanted, TextMatch | str):
            unmet = _unmet(wanted, value if isinstance(value, str) else quoted(value, 10**9))
        else:
            unmet = None if same_json(value, wanted) else Finding("differs", wanted=wanted)
        if unmet:
            return unmet._replace(place="fields", got=value, detail=path)
    return None


def _value_at(value: Any, path: str) -> Any:
    for step in re.findall(r"[^.\[\]]+", path):
        entries = {str(index): item for index, item in enumerate(value)} if isinstance(value, list) else value
        value = as_mapping(entries).get(step)
    return value


def _text_finding(evidence: Evidence, place: str) -> Finding | None:
    case, text = evidence.case, getattr(evidence.reply, place)
    wanted = getattr(case.expect, place)
    if not case.expect.states(place) or not (unmet := _unmet(wanted, text or "")):
        return None
    if not evidence.is_scripted and isinstance(wanted, str) and _is_only_in_the_script(wanted, evidence):
        raise UnjudgedError("the case expects its script's own words, and a real model words its answer freely")
    is_lost = unmet.kind in ("differs", "other_json") and not (text or "").strip()
    return unmet._replace(kind="lost" if is_lost else unmet.kind, place=place, got=text, detail=_if_cut(evidence))


def _if_cut(evidence: Evidence) -> str:
    exchange, limit = evidence.exchange, evidence.demands.max_tokens
    is_meant = evidence.case.cut_after or evidence.case.expect.finish_reason == "length"
    return (
        f"; the limit{f' of {limit:,} tokens' if limit else ''} cut the reply"
        if exchange.was_cut and not is_meant
        else ""
    )


def _is_only_in_the_script(text: str, evidence: Evidence) -> bool:
    """So neither the request's words nor its constraint ask the model for it."""
    case, words = evidence.case, json.dumps(text.strip())[1:-1]
    if not words or (evidence.demands.constraint and text == case.expect.content):
        return False
    return words in json.dumps(case.model_dump(mode="json", include={"script"})) and words not in json.dumps(
        case.request
    )


def _unmet(expected: str | TextMatch | None, text: str) -> Finding | None:
    if not isinstance(expected, TextMatch):
        return None if text.strip() == (expected or "").strip() else Finding("differs", wanted=expected)
    for wanted in (each for each in as_list(expected.contains) if each not in text):
        return Finding("lacks", wanted=wanted)
    for unwanted in (each for each in as_list(expected.excludes) if each in text):
        return Finding("holds", wanted=unwanted)
    if expected.states("json_value") and not same_json(parsed_or_text(text), expected.json_value):
        return Finding("other_json", wanted=expected.json_value)
    try:
        if expected.matches is not None and not regex.search(expected.matches, text, timeout=VALIDATION_SECONDS):
            return Finding("no_match", wanted=expected.matches)
    except TimeoutError:
        raise UnjudgedError(f"the pattern {quoted(expected.matches)} took too long") from None
    return None
