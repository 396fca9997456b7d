import json
import math
from typing import Any

from evalkit.checks.check import Evidence, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import Exchange, as_mapping, parsed_or_text, written_name

_LONG_TEXT = 120  # characters; a parser may well hold back a shorter one
_SMALL_DELTA = 8  # tokens
_KINDS = {"held_back": "the {got} characters of {detail} came in one delta, once all were written"}


@check(75, "a long argument is not streamed", _KINDS, harm="cosmetic")
def streaming(evidence: Evidence) -> Finding | None:
    """A string argument of 120 characters or more comes in one delta, though the parser got it in small pieces."""
    exchange, trace = evidence.exchange, evidence.exchange.trace
    if not exchange.deltas or not trace or max(trace.deltas, default=math.inf) > _SMALL_DELTA or exchange.reply.index:
        return None
    for call in evidence.reply.tool_calls:
        tool = evidence.demands.tools.get(written_name(call.namespace, call.name))
        properties = as_mapping(as_mapping(tool and tool.input and tool.input.value).get("properties"))
        for key, value in as_mapping(parsed_or_text(call.arguments)).items():
            # For any other schema, a parser may need the whole value to know its type.
            if isinstance(value, str) and len(value) >= _LONG_TEXT and _is_only_text(properties.get(key)):
                spellings = [json.dumps(value, ensure_ascii=escaped)[1:-1] for escaped in (False, True)]
                if any(spelling in piece for piece in _pieces(exchange) for spelling in spellings):
                    return Finding("held_back", "stream", got=len(value), detail=f"{call.name}'s {key}")
    return None


def _is_only_text(schema: Any) -> bool:
    return as_mapping(schema).get("type") == "string"


def _pieces(exchange: Exchange) -> list[str]:
    """The arguments' text by delta. An event that only repeats a finished call adds none."""
    added = (
        exchange.api.read_alone(event) for event in exchange.deltas if not str(event.get("type")).endswith(".done")
    )
    return [call.arguments for reply in added for call in reply.tool_calls]
