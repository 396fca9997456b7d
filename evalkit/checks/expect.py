"""The checks that a case asks for in `expect`."""

import regex

from evalkit.checks.check import Evidence, check
from evalkit.endpoints import ToolCall, parsed_or_text, quoted, quoted_calls, same_json
from evalkit.formats import Expect, ExpectedCall, TextMatch
from evalkit.validation.accepted_calls import unaccepted
from evalkit.validation.judge import VALIDATION_SECONDS, UnjudgedError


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


def _text_problem(expect: Expect, name: str, text: str | None) -> str | None:
    wanted = _unmet_text(getattr(expect, name), text or "") if expect.states(name) else None
    return wanted and f"{name} is {quoted(text)}, but should {wanted}"


def _unmet_text(expected: str | TextMatch | None, text: str) -> str | None:
    if not isinstance(expected, TextMatch):
        return None if text.strip() == (expected or "").strip() else f"be {quoted(expected)}"
    if expected.contains is not None and expected.contains not in text:
        return f"contain {quoted(expected.contains)}"
    if expected.excludes is not None and expected.excludes in text:
        return f"not contain {quoted(expected.excludes)}"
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
