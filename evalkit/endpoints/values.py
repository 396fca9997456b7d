"""Compares and quotes what a server sent."""

import json
from typing import Any

from evalkit.endpoints.reply import ToolCall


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
    return ", ".join(shown + [f"and {len(calls) - 3} more"] * (len(calls) > 3)) or "no call"
