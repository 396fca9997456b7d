"""The checks that a case asks for in `expect`."""

import re
from typing import Any

import regex

from evalkit.checks.accepted_calls import unaccepted
from evalkit.checks.check import Evidence, check
from evalkit.formats import Expect, ExpectedCall, TextMatch
from evalkit.protocol.endpoints import ToolCall, as_list, as_mapping, parsed_or_text, quoted, quoted_calls, same_json
from evalkit.protocol.validation.judge import VALIDATION_SECONDS, UnjudgedError


@check(80, "finish_reason is wrong", "end", is_standing=False)
def expect_finish_reason(evidence: Evidence) -> str | None:
    """The reply ends for another reason."""
    expect, reason = evidence.case.expect, evidence.reply.finish_reason
    if expect.states("finish_reason") and reason != expect.finish_reason:
        return f"finish_reason is {reason}, not {expect.finish_reason}"
    return None


@check(81, "the content is wrong", "end", is_standing=False)
def expect_content(evidence: Evidence) -> str | None:
    """The content is not as expected."""
    return _text_problem(evidence.case.expect, "content", evidence.reply.content)


@check(82, "the reasoning is wrong", "end", is_standing=False)
def expect_reasoning(evidence: Evidence) -> str | None:
    """The reasoning is not as expected."""
    return _text_problem(evidence.case.expect, "reasoning", evidence.reply.reasoning)


@check(83, "the tool calls are wrong", "end", is_standing=False)
def expect_accepted_calls(evidence: Evidence) -> str | None:
    """The calls are none of the accepted answers."""
    accepted = evidence.case.expect.accepted_calls
    return None if accepted is None else unaccepted(accepted, evidence.reply.tool_calls)


@check(84, "the tool calls are wrong", "end", is_standing=False)
def expect_tool_calls(evidence: Evidence) -> str | None:
    """The calls, their order or their arguments are not as expected."""
    expect, calls = evidence.case.expect, evidence.reply.tool_calls
    if not expect.states("tool_calls") or _calls_match(expect.tool_calls or [], calls):
        return None
    wanted = [ToolCall(c.name, quoted(c.arguments) if c.states("arguments") else "…") for c in expect.tool_calls or []]
    return f"the reply has {quoted_calls(calls)}, but should have {quoted_calls(wanted)}"


@check(85, "the prompt is wrong", "end", is_standing=False)
def expect_prompt(evidence: Evidence) -> str | None:
    """The prompt is not as expected."""
    wanted, prompt = evidence.case.expect.prompt, evidence.exchange.prompt
    if wanted is None:
        return None
    if prompt is None:
        raise UnjudgedError("the server does not show the prompt")
    problem = _unmet_text(wanted, prompt)
    return problem and f"the prompt should {problem}, but ends with {quoted(prompt[-200:], 260)}"


@check(86, "a field of the reply is wrong", "answer", is_standing=False)
def expect_fields(evidence: Evidence) -> str | None:
    """A raw field of the reply, or of a refusal that was expected, is not as expected."""
    exchange, expect = evidence.exchange, evidence.case.expect
    is_last = exchange is evidence.conversation[-1] or not evidence.case.loop
    if not expect.fields or not is_last or exchange.meant_status != expect.status:
        return None
    streamed = exchange.deltas and (
        exchange.deltas[-1] if exchange.reply.error else exchange.api.assembled(exchange.deltas)
    )
    for path in expect.fields:
        value, wanted = _value_at(streamed or exchange.body, path), expect.fields[path]
        if isinstance(wanted, TextMatch | str):
            problem = _unmet_text(wanted, value if isinstance(value, str) else quoted(value, 10**9))
            problem = problem if value is not None else problem or "be there"
        else:
            problem = None if same_json(value, wanted) else f"be {quoted(wanted)}"
        if problem:
            return f"{path} is {'missing' if value is None else quoted(value)}, but should {problem}"
    return None


def _value_at(value: Any, path: str) -> Any:
    for step in re.findall(r"[^.\[\]]+", path):
        entries = {str(index): item for index, item in enumerate(value)} if isinstance(value, list) else value
        value = as_mapping(entries).get(step)
    return value


def _text_problem(expect: Expect, name: str, text: str | None) -> str | None:
    wanted = _unmet_text(getattr(expect, name), text or "") if expect.states(name) else None
    return wanted and f"{name} is {quoted(text)}, but should {wanted}"


def _unmet_text(expected: str | TextMatch | None, text: str) -> str | None:
    if not isinstance(expected, TextMatch):
        return None if text.strip() == (expected or "").strip() else f"be {quoted(expected)}"
    for wanted in (each for each in as_list(expected.contains) if each not in text):
        return f"contain {quoted(wanted)}"
    for unwanted in (each for each in as_list(expected.excludes) if each in text):
        return f"not contain {quoted(unwanted)}"
    if expected.states("json_value") and not same_json(parsed_or_text(text), expected.json_value):
        return f"be the JSON value {quoted(expected.json_value)}"
    try:
        if expected.matches is not None and not regex.search(expected.matches, text, timeout=VALIDATION_SECONDS):
            return f"match {quoted(expected.matches)}"
    except TimeoutError:
        raise UnjudgedError(f"the pattern {quoted(expected.matches)} took too long") from None
    return None


def _calls_match(expected: list[ExpectedCall], calls: list[ToolCall]) -> bool:
    return len(expected) == len(calls) and all(
        call.name == wanted.name
        and (not wanted.states("arguments") or same_json(parsed_or_text(call.arguments), wanted.arguments))
        for wanted, call in zip(expected, calls, strict=True)
    )
