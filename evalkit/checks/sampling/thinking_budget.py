from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding, as_count

_KINDS = {
    "no_end_text": "the server took a thinking budget, and has no end text with which to keep it",
    "other_text": "after a budget of {detail} tokens the server wrote {got!q}, not {wanted!q}",
}


@check(25, "the thinking budget is not kept as configured", _KINDS)
def thinking_budget(evidence: Evidence) -> Finding | None:
    """Reasoning runs past `thinking_token_budget`, or the server does not write the whole of its end text there."""
    trace = evidence.exchange.trace
    if (budget := as_count(evidence.asked_of_sampler("thinking_token_budget"))) is None:
        return None
    if not trace:
        raise NotApplicableError("the server does not show the tokens")
    if not (thinking := trace.engine.get("thinking")):
        return Finding("no_end_text", "reasoning")
    tokens, end = trace.token_ids, thinking["end"]
    opened = 0 if thinking["in_prompt"] is not None else _after(thinking["start"], tokens)
    if opened is None:
        return None
    due = opened + max(budget - (thinking["in_prompt"] or 0), 0)
    if _after(thinking["natural_end"], tokens[opened:due]) is not None:
        return None
    if (call_start := evidence.profile.call_start) and call_start in "".join(trace.written[opened:due]):
        raise NotApplicableError("a call began first, which a parser may take for the end of reasoning")
    there = tokens[due : due + len(end)]
    if there == end[: len(there)]:
        return None
    written = "".join(trace.written[due : due + len(end)])
    return Finding("other_text", "reasoning", wanted=thinking["end_text"], got=written, detail=budget)


def _after(marker: list[int], tokens: list[int]) -> int | None:
    return next((at + len(marker) for at in range(len(tokens)) if tokens[at : at + len(marker)] == marker), None)
