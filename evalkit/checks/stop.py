from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding

_KINDS = {"kept": "the content holds the stop text {wanted!q}: {got!q}"}


@check(53, "a stop text is left in the content", _KINDS)
def stop(evidence: Evidence) -> Finding | None:
    """The content holds one of the request's stop texts, and the request did not ask to keep it."""
    exchange, content = evidence.exchange, evidence.exchange.content
    if not evidence.demands.stops or (exchange.met_stop is False and exchange.trace):
        return None  # the model never wrote one, though a parser may have joined pieces that spell it
    if exchange.request.get("min_tokens"):
        raise NotApplicableError("stop texts do not count before min_tokens")
    for text in evidence.demands.stops:
        if text in (content[:-1] if exchange.request.get("include_stop_str_in_output") else content):
            return Finding("kept", "content", wanted=text, got=content)
    return None
