"""What a request asks for, in the same terms for every endpoint."""

import json
from dataclasses import dataclass
from typing import Any

_KINDS = ("json", "regex", "choice", "grammar", "structural_tag")
_FORMAT_TYPES = ("text", "json_object", "json_schema", "structural_tag")
CONSTRAINT_KEYS = ("response_format", "structured_outputs", "structural_tag", *(f"guided_{kind}" for kind in _KINDS))


@dataclass(frozen=True)
class Constraint:
    kind: str  # json, regex, choice, grammar or structural_tag
    value: Any

    @property
    def name(self) -> str:
        return {"json": "JSON schema", "structural_tag": "structural tag", "choice": "list of choices"}.get(
            self.kind, self.kind
        )


@dataclass(frozen=True)
class Tool:
    input: Constraint | None  # what its arguments must fit; None for a custom tool that takes any text
    description: str = ""
    is_custom: bool = False  # it takes raw text, not a JSON object
    namespace: str = ""


@dataclass(frozen=True)
class Demands:
    tools: dict[str, Tool]  # by the name that the model writes
    tool_choice: str  # auto, none, required or named
    allowed_tools: list[str] | None  # those that `tool_choice` leaves, if it names any
    single_call: bool
    constraints: list[Constraint]
    max_tokens: int | None
    stops: list[str]
    choices: int
    thinking: bool
    not_judged: list[str]  # the request's fields whose effect no check looks at

    @property
    def constraint(self) -> Constraint | None:
        return self.constraints[0] if self.constraints else None

    @property
    def named_tool(self) -> str | None:
        return self.allowed_tools[0] if self.allowed_tools and self.tool_choice == "named" else None


def as_mapping(value: Any) -> dict[str, Any]:
    """A case may send a malformed request on purpose; that is the server's to refuse."""
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def written_name(namespace: str | None, name: str) -> str:
    """How vLLM shows the model a function that lies in a namespace."""
    return f"{namespace}__{name}" if namespace else name


def _described(tool: Any) -> dict[str, Any]:
    """Chat nests a tool's keys under its type, and the other endpoints do not."""
    keys = as_mapping(tool)
    return keys | as_mapping(keys.get("function") or keys.get("custom"))


def tools_of(offered: Any, unread: list[str], namespace: str = "") -> dict[str, Tool]:
    """Tools that the server runs itself, such as a web search, are added to `unread`."""
    tools: dict[str, Tool] = {}
    for tool in map(_described, as_list(offered)):
        kind, name = tool.get("type") or "function", written_name(namespace, str(tool.get("name")))
        description = str(tool.get("description") or "")
        if kind == "namespace":
            tools |= tools_of(tool.get("tools"), unread, name)
        elif kind == "function" or "input_schema" in tool:
            schema = tool.get("parameters") or tool.get("input_schema") or {"type": "object"}
            tools[name] = Tool(Constraint("json", schema), description, namespace=namespace)
        elif kind == "custom":
            format_ = as_mapping(tool.get("format"))
            grammar = as_mapping(format_.get("grammar", format_))
            syntax = "regex" if grammar.get("syntax") == "regex" else "grammar"
            fits = Constraint(syntax, grammar["definition"]) if "definition" in grammar else None
            tools[name] = Tool(fits, description, is_custom=True, namespace=namespace)
        else:
            unread.append(f"tools.{kind}")
    return tools


def tool_choice_of(choice: Any) -> tuple[str, list[str] | None]:
    """The mode, and the tools that it leaves."""
    if not isinstance(choice, dict):
        return str(choice or "auto"), None
    if choice.get("type") == "allowed_tools":
        allowed = as_mapping(choice.get("allowed_tools", choice))
        return str(allowed.get("mode", "auto")), list(tools_of(allowed.get("tools"), []))
    if name := _described(choice).get("name"):
        return "named", [written_name(choice.get("namespace"), str(name))]
    return {"any": "required", "none": "none"}.get(str(choice.get("type")), "auto"), None


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


def constraints_of(request: dict[str, Any], format_: dict[str, Any], unread: list[str]) -> list[Constraint]:
    """From the endpoint's response format, vLLM's `structured_outputs`, and its older `guided_` fields."""
    found = []
    kind = format_.get("type", "json_schema" if "schema" in format_ else "text")
    if kind == "json_schema":
        schema = as_mapping(format_.get("json_schema", format_)).get("schema")
        found.append(Constraint("json", {} if schema is None else schema))
    elif kind == "structural_tag":
        found.append(Constraint(kind, format_))
    elif kind not in _FORMAT_TYPES:
        unread.append(f"format.{kind}")
    structured = as_mapping(request.get("structured_outputs"))
    if kind == "json_object" or structured.get("json_object"):
        found.append(Constraint("json", {"type": "object"}))
    unread += [f"structured_outputs.{key}" for key in structured if key not in (*_KINDS, "json_object")]
    for kind in _KINDS:
        for value in (structured.get(kind), request.get(kind if kind == "structural_tag" else f"guided_{kind}")):
            if value is not None:
                found.append(Constraint(kind, _parsed(value) if kind in ("json", "structural_tag") else value))
    return found
