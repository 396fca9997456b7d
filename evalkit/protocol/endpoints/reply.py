"""A reply, whole or streamed, in the same terms for every endpoint."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from evalkit.core import as_count

NO_RESULT = "ok"  # what a tool returns if the case does not say
# The Messages API leaves these out of `input_tokens`.
_BESIDE_THE_INPUT = ("cache_read_input_tokens", "cache_creation_input_tokens")
_STATUS_OF_ERROR = {
    "rate_?limit|too_?many|quota": 429,
    "overloaded|unavailable": 503,
    "timeout": 504,
    "auth": 401,
    "permission": 403,
    "not_?found": 404,
    "invalid|bad_?request": 400,
    "server_?error|api_?error|internal": 500,
}


@dataclass
class ToolCall:
    name: str = ""
    arguments: str = ""
    id: str = ""
    namespace: str = ""

    def __post_init__(self) -> None:
        if not all(isinstance(value, str) for value in vars(self).values()):
            raise TypeError("a call's name, arguments and id must be text")

    def result(self, results: dict[str, str]) -> str:
        return results.get(self.name, NO_RESULT)


@dataclass
class Logprob:
    token: str
    value: Any
    alternatives: int


@dataclass
class Reply:
    content: str | None = None
    reasoning: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)
    finish_reason: str | None = None  # in the chat endpoint's words
    prompt_tokens: int | None = None
    completion_tokens: int | None = None  # of all the choices together
    usage: dict[str, Any] = field(default_factory=dict)  # each count as it was sent, with those of the details
    index: int = 0  # which choice
    stop_text: str | None = None  # the one that ended it; empty if the server says none did, None if it does not say
    refused: bool = False
    token_ids: list[int] = field(default_factory=list)
    prompt_token_ids: list[int] = field(default_factory=list)
    logprobs: list[Logprob] = field(default_factory=list)
    speculation: dict[str, Any] | None = None
    error: str | None = None  # the server's words, from an error body or an error event
    error_status: int | None = None  # the status that an error event stands for
    # What only one endpoint needs, to send the reply back as history.
    id: str | None = None
    items: list[Any] = field(default_factory=list)
    signature: str = ""

    def add(self, content: str | None = None, reasoning: str | None = None) -> None:
        if content is not None:
            self.content = (self.content or "") + content
        if reasoning is not None:
            self.reasoning = (self.reasoning or "") + reasoning

    def count(self, usage: dict[str, Any] | None) -> None:
        counts = usage or {}
        for key, value in counts.items():
            if isinstance(value, dict) and not key.endswith("_tokens"):
                self.count({name: value[name] for name in ("reasoning_tokens", "cached_tokens") if name in value})
            elif key.endswith("_tokens") and value is not None:
                name = {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens"}.get(key, key)
                # A later event may leave the input at 0, which is true only beside a count of cached tokens.
                is_blank = name == "prompt_tokens" and value == 0 and not any(map(counts.get, _BESIDE_THE_INPUT))
                if not is_blank or name not in self.usage:
                    self.usage[name] = value
        uncached = as_count(self.usage.get("prompt_tokens"))
        cached = sum(as_count(self.usage.get(key)) or 0 for key in _BESIDE_THE_INPUT)
        self.prompt_tokens = None if uncached is None else uncached + cached
        self.completion_tokens = as_count(self.usage.get("completion_tokens"))

    def break_off(self, event: dict[str, Any]) -> None:
        """A stream has sent its status by the time that it meets an error, so the error's code or type tells it."""
        self.error = error_text(event)
        error = event["error"] if isinstance(event.get("error"), dict) else event
        kind = f"{error.get('code')} {error.get('type')}"
        by_name = (status for words, status in _STATUS_OF_ERROR.items() if re.search(words, kind, re.IGNORECASE))
        self.error_status = int(kind[:3]) if re.match(r"[45][0-9]{2} ", kind) else next(by_name, None)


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


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs) and not all(same_json(value, mapping[key]) for key, value in pairs):
        raise ValueError("a key has two values, and readers differ in which they keep")
    return mapping


def parsed_or_text(text: str) -> Any:
    """The JSON value that `text` holds. Broken or ambiguous JSON comes back wrapped, so it equals no value."""
    try:
        return json.loads(text, object_pairs_hook=_unambiguous, parse_constant=int)  # `int` refuses NaN
    except (ValueError, RecursionError):
        return (text,)


def call_values(calls: list[ToolCall]) -> list[Any]:
    return [[call.namespace, call.name, parsed_or_text(call.arguments)] for call in calls]


def quoted(value: Any, limit: int = 160) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= limit else f"{text[:limit]}…"


def quoted_calls(calls: list[ToolCall]) -> str:
    shown = [f"{call.name}({call.arguments[:120]})" for call in calls[:3]]
    return (", ".join(shown) or "no call") + (f", and {len(calls) - 3} more" if len(calls) > 3 else "")
