from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.protocol.endpoints import quoted


@check(54, "one seed gives two outputs", "pair")
def seed(evidence: Evidence) -> str | None:
    """The same logits and the same `seed` give other tokens the second time."""
    assert evidence.plain
    first, second = evidence.plain.trace, evidence.exchange.trace
    if evidence.case.request.get("seed") is None:
        return None
    if not (first and second and first.engine):
        raise NotApplicableError("the server does not show that vLLM's sampler got the same logits twice")
    if first.token_ids == second.token_ids:
        return None
    return f"one seed gave {quoted(''.join(first.written))} and then {quoted(''.join(second.written))}"
