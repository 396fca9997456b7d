import json

from evalkit.checks.check import Evidence, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import as_mapping

_KINDS = {"miscounted": "the request asks for {wanted} choices, but the reply has the indexes [{got}]"}


@check(15, "the reply has the wrong choices", _KINDS, "answer")
def choices(evidence: Evidence) -> Finding | None:
    """The reply lacks a choice that the request asked for, or has one more."""
    exchange, wanted = evidence.exchange, evidence.demands.choices
    events = [event for event in [exchange.body, *exchange.deltas] if "choices" in as_mapping(event)]
    if not exchange.has_reply or not events:
        return None
    found = [json.dumps(choice.get("index", 0)) for event in events for choice in event["choices"]]
    found = sorted(set(found) if exchange.deltas else found)
    if found != sorted(map(str, range(wanted))):
        return Finding("miscounted", "choices", wanted=wanted, got=", ".join(found[:20]))
    return None
