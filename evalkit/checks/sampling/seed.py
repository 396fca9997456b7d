from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding

_KINDS = {"differs": "one seed gave {wanted!q} and then {got!q}"}


@check(54, "one seed gives two outputs", _KINDS, "pair")
def seed(evidence: Evidence) -> Finding | None:
    """The same logits and the same `seed` give other tokens the second time."""
    assert evidence.plain
    first, second = evidence.plain.trace, evidence.exchange.trace
    if evidence.case.request.get("seed") is None:
        return None
    if not (first and second and first.engine):
        raise NotApplicableError("the server does not show that vLLM's sampler got the same logits twice")
    if first.token_ids == second.token_ids:
        return None
    return Finding("differs", wanted="".join(first.written), got="".join(second.written))
