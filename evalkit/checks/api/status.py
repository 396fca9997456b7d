from evalkit.checks.check import Evidence, check
from evalkit.protocol.validation.judge import UnjudgedError


@check(10, "the request gets the wrong status", "answer")
def status(evidence: Evidence) -> str | None:
    """The status is not the expected one, or a stream breaks off with an error."""
    exchange, expected, error = evidence.exchange, evidence.case.expect.status, evidence.reply.error
    if exchange.meant_status == expected != 200:
        return None
    if exchange.transport and exchange.status in (None, 200):
        return f"the reply was {exchange.transport}"
    if exchange.status == 200 and error:
        if expected != 200 and exchange.meant_status is None:
            raise UnjudgedError(f"the stream's error names no status: {error[:200]}")
        meant = "an error" if expected == 200 else f"status {exchange.meant_status}, not {expected}"
        return f"the reply broke off with {meant}: {error[:300]}"
    if exchange.status != expected:
        return f"status {exchange.status}, not {expected}" + (f": {error[:300]}" if error else "")
    return None
