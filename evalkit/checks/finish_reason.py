from evalkit.checks.check import Evidence, check
from evalkit.endpoints import quoted


@check(60, "finish_reason disagrees with the reply")
def finish_reason(evidence: Evidence) -> str | None:
    """It disagrees with the calls, the token limit or the trace."""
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
    if trace and evidence.exchange.was_cut and reason != "length" and not evidence.demands.has_stop_text:
        return f"finish_reason is {reason}, but the token limit cut the output"
    return None
