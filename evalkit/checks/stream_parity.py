from evalkit.checks.check import Evidence, calls_as_data, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import call_values, same_json

_KINDS = {
    "text": "{place} is {got!q} when streamed and {wanted!q} when not",
    "ending": "finish_reason is {got} when streamed and {wanted} when not",
    "calls": "{got!c} when streamed, and {wanted!c} when not",
}


@check(55, "the streamed reply differs from the plain one", _KINDS, "pair", "broken stream")
def stream_parity(evidence: Evidence) -> Finding | None:
    """The two modes differ, apart from white space around text. On real weights, only if both wrote the same."""
    # Parsers trim white space in one mode only, and clients do not care.
    assert evidence.plain
    streamed, whole = evidence.reply, evidence.plain.reply
    for name in ("content", "reasoning"):
        first, second = getattr(streamed, name), getattr(whole, name)
        if (first or "").strip() != (second or "").strip():
            return Finding("text", name, wanted=second, got=first)
    if streamed.finish_reason != whole.finish_reason:
        return Finding("ending", "finish_reason", wanted=whole.finish_reason, got=streamed.finish_reason)
    complete = max(len(streamed.tool_calls), len(whole.tool_calls))
    if evidence.plain.was_cut or evidence.plain.met_stop:
        complete -= 1  # a stream cannot take back the start of a call that the limit then cut
    if not same_json(call_values(streamed.tool_calls[:complete]), call_values(whole.tool_calls[:complete])):
        return Finding("calls", "calls", wanted=calls_as_data(whole.tool_calls), got=calls_as_data(streamed.tool_calls))
    return None
