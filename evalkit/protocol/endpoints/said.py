"""The texts of a request that must reach the model."""

from dataclasses import dataclass
from typing import Any

from evalkit.protocol.endpoints.demands import as_list, as_mapping
from evalkit.protocol.endpoints.reply import parsed_or_text


@dataclass(frozen=True)
class Said:
    what: str  # such as "a user message"
    text: str
    kind: str = "message"  # or system, result, argument, reasoning, or `aside` for prose beside a call


def texts_in(content: Any) -> list[str]:
    """Of a message's content, which is text or a list of parts."""
    parts = [part if isinstance(part, str) else as_mapping(part).get("text") for part in as_list(content)]
    return [part for part in parts if isinstance(part, str)]


def said_by(role: Any, content: Any, beside_calls: bool = False) -> list[Said]:
    if role in ("system", "developer"):
        return [Said(f"a {role} message", text, "system") for text in texts_in(content)]
    if role == "tool":
        return [Said("a tool's result", text, "result") for text in texts_in(content)]
    what = "an assistant message" if role == "assistant" else f"a {role} message"
    return [Said(what, text, "aside" if beside_calls else "message") for text in texts_in(content)]


def said_in_call(arguments: Any) -> list[Said]:
    """Each key and each string. How numbers and the like are spelled is the template's choice."""
    pending = [parsed_or_text(arguments) if isinstance(arguments, str) else arguments]
    for value in pending:
        pending += [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
    return [Said("an earlier call's argument", value, "argument") for value in pending if isinstance(value, str)]


def reasoned(content: Any) -> list[Said]:
    return [Said("earlier reasoning", text, "reasoning") for text in texts_in(content)]
