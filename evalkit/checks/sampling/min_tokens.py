from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding, as_count

_KINDS = {"short": "the output ended after {got} tokens, and min_tokens is {wanted}"}


@check(62, "the output ends before min_tokens", _KINDS)
def min_tokens(evidence: Evidence) -> Finding | None:
    """The model stopped, or wrote a stop token, before `min_tokens`."""
    exchange, trace = evidence.exchange, evidence.exchange.trace
    if not (least := as_count(evidence.asked_of_sampler("min_tokens"))) or exchange.was_cut:
        return None
    if evidence.demands.constraints or evidence.demands.tool_choice in ("required", "named"):
        raise NotApplicableError("a grammar may allow nothing but the end")
    written = len(trace.written) if trace else evidence.reply.completion_tokens
    if written is None or (not trace and evidence.demands.choices > 1):
        raise NotApplicableError("the server does not show how many tokens each choice has")
    return Finding("short", wanted=least, got=written) if written < least else None
