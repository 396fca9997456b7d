from evalkit.checks.check import Evidence, check


@check(10, "the request gets the wrong status", "answer")
def status(evidence: Evidence) -> str | None:
    """The status is not the expected one, or a stream breaks off with an error."""
    exchange, expected, error = evidence.exchange, evidence.case.expect.status, evidence.reply.error
    if exchange.transport:
        return f"the reply was {exchange.transport}"
    if exchange.status == 200 and error:
        # A stream has sent its status by the time that it meets the error.
        return None if expected != 200 else f"the reply broke off with an error: {error[:300]}"
    if exchange.status != expected:
        return f"status {exchange.status}, not {expected}" + (f": {error[:300]}" if error else "")
    return None
