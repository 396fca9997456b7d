from evalkit.checks.check import Evidence, Kind, check
from evalkit.core import Finding
from evalkit.protocol.validation.judge import UnjudgedError

_KINDS: dict[str, str | Kind] = {
    **dict.fromkeys(
        ("refused", "wrong"), Kind("status {got}, not {wanted}: {error}", "the request gets status {subject}")
    ),
    "error_event": Kind("the reply broke off with {subject}: {error}", "the reply breaks off"),
    "broken_off": Kind("the reply was {subject}", "the reply breaks off"),
}


@check(10, "the request gets the wrong status", _KINDS, "answer", "crash")
def status(evidence: Evidence) -> Finding | None:
    """The status is not the expected one, or a stream breaks off with an error."""
    exchange, expected, error = evidence.exchange, evidence.case.expect.status, evidence.reply.error
    if exchange.meant_status == expected != 200:
        return None
    if exchange.transport and exchange.status in (None, 200):
        return Finding("broken_off", "status", exchange.transport, expected)
    if exchange.status == 200 and error:
        if expected != 200 and exchange.meant_status is None:
            raise UnjudgedError(f"the stream's error names no status: {error[:200]}")
        meant = "an error" if expected == 200 else f"status {exchange.meant_status}, not {expected}"
        return Finding("error_event", "status", meant, expected, exchange.meant_status, error=error[:300])
    if exchange.status != expected:
        subject = f"{exchange.status}, not {expected}"
        kind = "refused" if 400 <= (exchange.status or 0) < 500 else "wrong"
        return Finding(kind, "status", subject, expected, exchange.status, error=(error or "")[:300])
    return None
