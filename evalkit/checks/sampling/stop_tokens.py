from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding, as_count
from evalkit.protocol.endpoints import as_list

_KINDS = {"passed": "the stop token {wanted} is followed by {got} more"}


@check(63, "a stop token does not end the output", _KINDS)
def stop_tokens(evidence: Evidence) -> Finding | None:
    """The output goes on after one of the request's `stop_token_ids`."""
    request, trace = evidence.exchange.request, evidence.exchange.trace
    if not (stops := as_list(request.get("stop_token_ids"))):
        return None
    tokens = (trace or evidence.reply).token_ids
    if not tokens:
        raise NotApplicableError("the server does not show the tokens")
    # A trace ends at the stop token, so there only the count shows what vLLM took beyond it.
    counted = evidence.reply.completion_tokens if evidence.demands.choices == 1 else None
    for at in range(as_count(request.get("min_tokens")) or 0, len(tokens)):
        if tokens[at] in stops and (beyond := max(len(tokens), counted or 0) - at - 1):
            return Finding("passed", wanted=tokens[at], got=beyond)
    return None
