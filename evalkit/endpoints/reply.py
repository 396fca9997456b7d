"""A reply, whole or streamed, in the same terms for every endpoint."""

import json
from dataclasses import dataclass, field
from typing import Any

from evalkit.core import as_count


@dataclass
class ToolCall:
    name: str = ""
    arguments: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not isinstance(self.arguments, str):
            raise TypeError("a call's name and arguments must be text")


@dataclass
class Reply:
    content: str | None = None
    reasoning: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)
    finish_reason: str | None = None  # in the chat endpoint's words
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None  # as /v1/responses counts them
    token_ids: list[int] = field(default_factory=list)
    bad_counts: list[str] = field(default_factory=list)  # the keys of its usage that hold no count
    speculation: dict[str, Any] | None = None
    error: str | None = None  # the server's words, from an error body or an error event

    def add(self, content: str | None = None, reasoning: str | None = None) -> None:
        if content is not None:
            self.content = (self.content or "") + content
        if reasoning is not None:
            self.reasoning = (self.reasoning or "") + reasoning

    def count(self, usage: dict[str, Any] | None) -> None:
        counts = {key: value for key, value in (usage or {}).items() if key.endswith("_tokens") and value is not None}
        self.bad_counts += [key for key in counts if as_count(counts[key]) is None]
        counts = {key: as_count(value) for key, value in counts.items()}
        self.prompt_tokens = counts.get("prompt_tokens", counts.get("input_tokens")) or self.prompt_tokens
        self.completion_tokens = counts.get("completion_tokens", counts.get("output_tokens", self.completion_tokens))
        self.reasoning_tokens = ((usage or {}).get("output_tokens_details") or {}).get("reasoning_tokens")


def error_text(body: Any) -> str:
    error = body.get("error") or body if isinstance(body, dict) else body
    return str(error.get("message") or error.get("detail") or error if isinstance(error, dict) else error)


def same_json(first: Any, second: Any) -> bool:
    """Equality of JSON values: 1 equals 1.0, but unlike in Python it does not equal true."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_json(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_json, first, second))
    return isinstance(first, bool) == isinstance(second, bool) and bool(first == second)


def parsed_or_text(text: str) -> Any:
    """The JSON value that `text` holds. Broken JSON comes back wrapped, so it equals no value."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return (text,)


def call_values(calls: list[ToolCall]) -> list[Any]:
    return [[call.name, parsed_or_text(call.arguments)] for call in calls]


def quoted(value: Any, limit: int = 160) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= limit else f"{text[:limit]}…"


def quoted_calls(calls: list[ToolCall]) -> str:
    shown = [f"{call.name}({call.arguments[:120]})" for call in calls[:3]]
    return (", ".join(shown) or "no call") + (f", and {len(calls) - 3} more" if len(calls) > 3 else "")
