from evalkit.checks.check import Evidence, check
from evalkit.core import Finding

_KINDS = {
    "unknown": "finish_reason is {got!q}",
    "no_call": "finish_reason is tool_calls, but the reply has no call",
    "has_call": "finish_reason is stop, but the reply has a call",
    "ended": "finish_reason is {got}, but the model ended by itself",
    "cut": "finish_reason is {got}, but the token limit cut the output",
    "other_stop_text": "the reply says that the stop text {got!q} ended it, but that one did not",
    "silent_stop": "a stop text ended the output, but the reply does not say so",
}


@check(60, "finish_reason disagrees with the reply", _KINDS)
def finish_reason(evidence: Evidence) -> Finding | None:
    """It disagrees with the calls, the token limit, a stop text or the trace."""
    exchange, reply, trace = evidence.exchange, evidence.reply, evidence.exchange.trace
    reason = reply.finish_reason
    if reason not in ("stop", "length", "tool_calls", "content_filter", "repetition"):
        return Finding("unknown", "finish_reason", got=reason)
    if reason == "tool_calls" and not reply.tool_calls:
        return Finding("no_call", "finish_reason", got=reason)
    may_stop = exchange.met_stop or (evidence.demands.tool_choice == "named" and exchange.api.stops_after_named_call)
    if reason == "stop" and reply.tool_calls and not may_stop:
        return Finding("has_call", "finish_reason", got=reason)
    if trace and trace.ended and reason not in ("stop", "tool_calls"):
        return Finding("ended", "finish_reason", got=reason)
    if trace and exchange.was_cut and reason != "length":
        return Finding("cut", "finish_reason", wanted="length", got=reason)
    if reply.stop_text and (reply.stop_text not in evidence.demands.stops or exchange.met_stop is False):
        return Finding("other_stop_text", "finish_reason", got=reply.stop_text)
    if trace and trace.met_stop and (reason == "length" or (exchange.api.must_name_stop and not reply.stop_text)):
        return None if reply.tool_calls else Finding("silent_stop", "finish_reason", got=reason)
    return None
