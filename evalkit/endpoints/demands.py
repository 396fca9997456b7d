"""What a request asks for, in the same terms for every endpoint."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Constraint:
    kind: str  # json, regex, choice, grammar or structural_tag
    value: Any


@dataclass(frozen=True)
class Demands:
    tools: dict[str, Any]  # each function's parameter schema, by name
    tool_choice: str  # auto, none, required or named
    named_tool: str | None
    constraint: Constraint | None
    max_tokens: int | None
    has_stop_text: bool
    thinking: bool


def as_mapping(value: Any) -> dict[str, Any]:
    """A case may send a malformed request on purpose; that is the server's to refuse."""
    return value if isinstance(value, dict) else {}


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


def constraint_of(format_: dict[str, Any], structured: dict[str, Any]) -> Constraint | None:
    """From an endpoint's response format, or else from vLLM's own `structured_outputs`."""
    match format_.get("type", "json_schema" if "schema" in format_ else None):
        case "json_object":
            return Constraint("json", {"type": "object"})
        case "json_schema":
            schema = as_mapping(format_.get("json_schema", format_)).get("schema")
            return Constraint("json", {} if schema is None else schema)
        case "structural_tag":
            return Constraint("structural_tag", format_)
    if structured.get("json_object"):
        return Constraint("json", {"type": "object"})
    for kind in ("json", "regex", "choice", "grammar", "structural_tag"):
        if (value := structured.get(kind)) is not None:
            return Constraint(kind, _parsed(value) if kind in ("json", "structural_tag") else value)
    return None
