from evalkit.checks.check import Evidence, check
from evalkit.endpoints.rules import API_RULES
from evalkit.endpoints.rules.clients import SDK_LOCK
from evalkit.endpoints.rules.frames import frames_of


@check(90, "the reply breaks the API's protocol", "answer")
def protocol(evidence: Evidence) -> list[str] | None:
    """A reply or an event does not fit the API's published types, or a stream's events are out of order or contradict
    each other.
    """
    exchange = evidence.exchange
    if not exchange.has_reply:
        return None
    rules = API_RULES[exchange.api.name]
    with SDK_LOCK:
        if exchange.request.get("stream"):
            return rules.stream_problems(exchange.request, frames_of(exchange.raw))
        return rules.plain_problems(exchange.request, exchange.body)
