"""What a request asks for, in the same terms for all four endpoints."""

import json
from dataclasses import dataclass
from typing import Any

from evalkit.formats.case import Endpoint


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


def _mapping(value: Any) -> dict[str, Any]:
    """A case may send a malformed request on purpose; that is the server's to refuse."""
    return value if isinstance(value, dict) else {}


def demands_of(endpoint: Endpoint, request: dict[str, Any]) -> Demands:
    listed = request.get("tools")
    functions = [_mapping(_mapping(tool).get("function", tool)) for tool in listed] if isinstance(listed, list) else []
    choice = request.get("tool_choice") or "auto"
    named = _mapping(_mapping(choice).get("function", choice)).get("name")
    if isinstance(choice, dict):
        choice = "named" if named else {"any": "required", "none": "none"}.get(str(choice.get("type")), "auto")
    limits = (request.get(key) for key in ("max_completion_tokens", "max_output_tokens", "max_tokens"))
    template_settings = _mapping(request.get("chat_template_kwargs"))
    return Demands(
        tools={str(f["name"]): f.get("parameters", f.get("input_schema")) for f in functions if "name" in f},
        tool_choice=str(choice),
        named_tool=named,
        constraint=_constraint(request),
        max_tokens=next((limit for limit in limits if isinstance(limit, int)), None),
        has_stop_text=bool(request.get("stop") or request.get("stop_sequences")),
        thinking=endpoint != "completions" and template_settings.get("enable_thinking") is not False,
    )


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _constraint(request: dict[str, Any]) -> Constraint | None:
    format_ = _mapping(
        request.get("response_format")
        or _mapping(request.get("text")).get("format")
        or _mapping(request.get("output_config")).get("format")
    )
    match format_.get("type", "json_schema" if "schema" in format_ else None):
        case "json_object":
            return Constraint("json", {"type": "object"})
        case "json_schema":
            schema = _mapping(format_.get("json_schema", format_)).get("schema")
            return Constraint("json", {} if schema is None else schema)
        case "structural_tag":
            return Constraint("structural_tag", format_)
    structured = _mapping(request.get("structured_outputs"))
    if structured.get("json_object"):
        return Constraint("json", {"type": "object"})
    for kind in ("json", "regex", "choice", "grammar", "structural_tag"):
        if (value := structured.get(kind)) is not None:
            return Constraint(kind, _parsed(value) if kind in ("json", "structural_tag") else value)
    return None
