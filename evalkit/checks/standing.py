"""The standing checks, which hold for every case unless it waives them. Each returns what is wrong, or None."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from evalkit.endpoints.demands import Demands
from evalkit.endpoints.reply import Reply
from evalkit.endpoints.values import call_values, parsed_or_text, quoted, quoted_calls, same_json
from evalkit.formats.case import Case
from evalkit.models.profile import ModelProfile
from evalkit.sending.client import Exchange
from evalkit.sending.conversation import was_cut
from evalkit.validation.judge import Judge
from evalkit.validation.structural_tags import structural_tag_problem


@dataclass(frozen=True)
class Evidence:
    case: Case
    profile: ModelProfile
    demands: Demands
    exchange: Exchange
    judge: Judge

    @property
    def reply(self) -> Reply:
        return self.exchange.reply

    @property
    def hit_limit(self) -> bool:
        return was_cut(self.exchange, self.case)


def status(evidence: Evidence) -> str | None:
    exchange, expected = evidence.exchange, evidence.case.expect.status
    if exchange.transport:
        return f"the reply was {exchange.transport}"
    if exchange.status == 200 and exchange.reply.error:
        # A stream has sent its status by the time that it meets the error.
        return None if expected != 200 else f"the reply broke off with an error: {exchange.reply.error[:300]}"
    if exchange.status != expected:
        return f"status {exchange.status}, not {expected}" + f": {exchange.reply.error}"[:300] * bool(
            exchange.reply.error
        )
    return None


def constraint(evidence: Evidence) -> str | None:
    wanted, reply = evidence.demands.constraint, evidence.reply
    content = reply.content or ""
    if wanted is None or (not content.strip() and evidence.hit_limit):
        return None
    if reply.tool_calls and evidence.demands.tools and not content.strip():
        return None  # whether a call may stand in for the schema is policy, which a case states in `expect`
    if evidence.case.request.get("echo") and isinstance(prompt := evidence.case.request.get("prompt"), str):
        content = content.removeprefix(prompt)
    trace = evidence.exchange.trace
    cut = evidence.hit_limit or (evidence.demands.has_stop_text and not (trace and trace.ended))
    if wanted.kind == "structural_tag":
        problem = structural_tag_problem(wanted.value, content, cut, evidence.profile.markers, evidence.judge)
    else:
        problem = evidence.judge.problem(wanted.kind, wanted.value, content, cut)
    return problem and f"content {quoted(reply.content, 100)} breaks the {wanted.kind} constraint: {problem}"


def markers(evidence: Evidence) -> str | None:
    if evidence.case.endpoint == "completions":
        return None  # its text is raw: no parser is meant to take markers out
    reply = evidence.reply
    for place, text in [("content", reply.content or ""), *(("a tool's name", call.name) for call in reply.tool_calls)]:
        for marker in evidence.profile.markers:
            if marker in text:
                return f"{marker} leaked into {place}: {quoted(text)}"
    return _marker_in_arguments(evidence)


def _marker_in_arguments(evidence: Evidence) -> str | None:
    """An argument may hold any text, so a marker is let pass where the request or the case's `expect` has it too."""
    for call in evidence.reply.tool_calls:
        value = parsed_or_text(call.arguments)
        text = call.arguments if isinstance(value, tuple) else _json(value)
        for marker in evidence.profile.markers:
            escaped = _json(marker)[1:-1]
            if marker in text or escaped in text:
                expected = [each.arguments for each in evidence.case.expect.tool_calls or []]
                if escaped not in _json([evidence.case.request, expected]):
                    return f"{marker} leaked into the arguments of {call.name}: {quoted(call.arguments)}"
    return None


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def arguments(evidence: Evidence) -> str | None:
    calls, tools = evidence.reply.tool_calls, evidence.demands.tools
    for call in calls[:-1] if evidence.hit_limit else calls:
        if call.name not in tools:
            return f"the call names {quoted(call.name)}, which is not one of the tools"
        schema = tools[call.name] or {"type": "object"}
        if problem := evidence.judge.problem("json", schema, call.arguments):
            return f"the arguments {quoted(call.arguments, 100)} of {call.name} do not fit: {problem}"
    return None


def tool_choice(evidence: Evidence) -> str | None:
    demands, calls = evidence.demands, evidence.reply.tool_calls
    if demands.tool_choice == "none" and calls:
        return f"tool_choice is none, but the reply has {quoted_calls(calls)}"
    if demands.tool_choice in ("required", "named") and not calls and not evidence.hit_limit:
        return "tool_choice demands a call, but the reply has none"
    if demands.named_tool and any(call.name != demands.named_tool for call in calls):
        return f"tool_choice names {demands.named_tool}, but the reply has {quoted_calls(calls)}"
    return None


def finish_reason(evidence: Evidence) -> str | None:
    reply, trace = evidence.reply, evidence.exchange.trace
    reason = reply.finish_reason
    if reason not in ("stop", "length", "tool_calls", "content_filter", "repetition"):
        return f"finish_reason is {quoted(reason)}"
    if reason == "tool_calls" and not reply.tool_calls:
        return "finish_reason is tool_calls, but the reply has no call"
    if reason == "stop" and reply.tool_calls and evidence.demands.tool_choice != "named":  # as OpenAI does
        return "finish_reason is stop, but the reply has a call"
    if trace and trace.ended and reason == "length":
        return "finish_reason is length, but the model ended by itself"
    if trace and evidence.hit_limit and reason != "length" and not evidence.demands.has_stop_text:
        return f"finish_reason is {reason}, but the token limit cut the output"
    return None


def usage(evidence: Evidence) -> str | None:
    reply = evidence.reply
    if reply.reasoning_tokens == 0 and (reply.reasoning or "").strip():
        return f"usage counts no reasoning tokens, but the reasoning is {quoted(reply.reasoning, 100)}"
    return None


def stream_parity(streamed: Reply, whole: Reply) -> str | None:
    """White space around text is let pass: parsers trim it in one mode only, and clients do not care."""
    for name in ("content", "reasoning"):
        first, second = getattr(streamed, name), getattr(whole, name)
        if (first or "").strip() != (second or "").strip():
            return f"{name} is {quoted(first)} when streamed and {quoted(second)} when not"
    if streamed.finish_reason != whole.finish_reason:
        return f"finish_reason is {streamed.finish_reason} when streamed and {whole.finish_reason} when not"
    # A stream cannot take back the start of a call that the limit then cut.
    complete = max(len(streamed.tool_calls), len(whole.tool_calls)) - (whole.finish_reason == "length")
    if not same_json(call_values(streamed.tool_calls[:complete]), call_values(whole.tool_calls[:complete])):
        return f"{quoted_calls(streamed.tool_calls)} when streamed, and {quoted_calls(whole.tool_calls)} when not"
    return None


# In the order in which they are reported. They are skipped when `status` finds no reply to check.
REPLY_CHECKS: tuple[Callable[[Evidence], str | None], ...] = (
    constraint,
    markers,
    arguments,
    tool_choice,
    finish_reason,
    usage,
)
