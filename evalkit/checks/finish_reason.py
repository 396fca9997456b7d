from evalkit.checks.check import Evidence, check
from evalkit.protocol.endpoints import quoted


@check(60, "finish_reason disagrees with the reply")
def finish_reason(evidence: Evidence) -> str | None:
    """It disagrees with the calls, the token limit, a stop text or the trace."""
    exchange, reply, trace = evidence.exchange, evidence.reply, evidence.exchange.trace
    reason = reply.finish_reason
    if reason not in ("stop", "length", "tool_calls", "content_filter", "repetition"):
        return f"finish_reason is {quoted(reason)}"
    if reason == "tool_calls" and not reply.tool_calls:
        return "finish_reason is tool_calls, but the reply has no call"
    may_stop = exchange.met_stop or (evidence.demands.tool_choice == "named" and exchange.api.stops_after_named_call)
    if reason == "stop" and reply.tool_calls and not may_stop:
        return "finish_reason is stop, but the reply has a call"
    if trace and trace.ended and reason not in ("stop", "tool_calls"):
        return f"finish_reason is {reason}, but the model ended by itself"
    if trace and exchange.was_cut and reason != "length":
        return f"finish_reason is {reason}, but the token limit cut the output"
    if reply.stop_text and (reply.stop_text not in evidence.demands.stops or exchange.met_stop is False):
        return f"the reply says that the stop text {quoted(reply.stop_text)} ended it, but that one did not"
    if trace and trace.met_stop and (reason == "length" or (exchange.api.must_name_stop and not reply.stop_text)):
        return None if reply.tool_calls else "a stop text ended the output, but the reply does not say so"
    return None
