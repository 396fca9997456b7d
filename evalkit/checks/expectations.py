"""The checks that a case asks for in `expect`."""

from collections.abc import Iterator

import regex

from evalkit.endpoints.reply import Reply, ToolCall
from evalkit.endpoints.values import parsed_or_text, quoted, quoted_calls, same_json
from evalkit.formats.expect import Expect, ExpectedCall, TextMatch
from evalkit.validation.accepted_calls import unaccepted
from evalkit.validation.judge import VALIDATION_SECONDS, UnjudgedError


def unmet_expectations(expect: Expect, reply: Reply) -> Iterator[tuple[str, str]]:
    """Each check that failed, by name, with what was wrong."""
    if expect.states("finish_reason") and reply.finish_reason != expect.finish_reason:
        yield "expect.finish_reason", f"finish_reason is {reply.finish_reason}, not {expect.finish_reason}"
    for name in ("content", "reasoning"):
        text = getattr(reply, name)
        if expect.states(name) and (wanted := _unmet_text(getattr(expect, name), text or "")):
            yield f"expect.{name}", f"{name} is {quoted(text)}, but should {wanted}"
    if expect.accepted_calls is not None and (problem := unaccepted(expect.accepted_calls, reply.tool_calls)):
        yield "expect.accepted_calls", problem
    if expect.states("tool_calls") and not _calls_match(expect.tool_calls or [], reply.tool_calls):
        expected = [
            ToolCall(call.name, quoted(call.arguments) if call.states("arguments") else "…")
            for call in expect.tool_calls or []
        ]
        yield (
            "expect.tool_calls",
            f"the reply has {quoted_calls(reply.tool_calls)}, but should have {quoted_calls(expected)}",
        )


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
