import re

from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import Exchange
from evalkit.protocol.rules import API_RULES
from evalkit.protocol.rules.api_rules import ApiRules
from evalkit.protocol.rules.clients import SDK_LOCK
from evalkit.protocol.rules.frames import frames_of
from evalkit.protocol.rules.kinds import KINDS
from evalkit.protocol.rules.reference import false_findings


def rules_for(exchange: Exchange) -> ApiRules:
    if exchange.api.name not in API_RULES:
        raise NotApplicableError("this endpoint has no published rules")
    return API_RULES[exchange.api.name]


@check(90, "the reply breaks the API's protocol", KINDS, "answer", "broken stream")
def protocol(evidence: Evidence) -> list[Finding] | None:
    """A reply or an event does not fit the API's published types, or a stream's events are out of order or contradict
    each other.
    """
    exchange = evidence.exchange
    if not exchange.has_reply:
        return None
    rules = rules_for(exchange)
    with SDK_LOCK:
        if exchange.request.get("stream"):
            found = rules.stream_problems(exchange.request, frames_of(exchange.raw))
        else:
            found = rules.plain_problems(exchange.request, exchange.body)
        false = {(each.kind, _field(each)) for each in false_findings(exchange.api.name)} if found else set()
    return [each for each in found if (each.kind, _field(each)) not in false]


def _field(finding: Finding) -> str:
    """Several events hold the whole response, and a right stream has only some of them."""
    return re.sub(r"^response\.\w+(?=: response\.)", "", finding.place)
