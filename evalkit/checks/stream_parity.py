from evalkit.checks.check import Evidence, check
from evalkit.protocol.endpoints import call_values, quoted, quoted_calls, same_json


@check(55, "the streamed reply differs from the plain one", "pair")
def stream_parity(evidence: Evidence) -> str | None:
    """The two modes differ, apart from white space around text. On real weights, only if both wrote the same."""
    # Parsers trim white space in one mode only, and clients do not care.
    assert evidence.plain
    streamed, whole = evidence.reply, evidence.plain.reply
    for name in ("content", "reasoning"):
        first, second = getattr(streamed, name), getattr(whole, name)
        if (first or "").strip() != (second or "").strip():
            return f"{name} is {quoted(first)} when streamed and {quoted(second)} when not"
    if streamed.finish_reason != whole.finish_reason:
        return f"finish_reason is {streamed.finish_reason} when streamed and {whole.finish_reason} when not"
    complete = max(len(streamed.tool_calls), len(whole.tool_calls))
    if (
        evidence.plain.was_cut or evidence.plain.met_stop
    ):  # a stream cannot take back the start of a call that the limit then cut
        complete -= 1
    if not same_json(call_values(streamed.tool_calls[:complete]), call_values(whole.tool_calls[:complete])):
        return f"{quoted_calls(streamed.tool_calls)} when streamed, and {quoted_calls(whole.tool_calls)} when not"
    return None
