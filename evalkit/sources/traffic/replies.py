"""Reads a logged reply, whole or streamed, of any of the APIs."""

import json
import re
from typing import Any

from evalkit.protocol.endpoints import ENDPOINTS, Reply, as_mapping
from evalkit.protocol.events import events_in
from evalkit.sources.traffic.bodies import is_reply, unpacked

_MOST_CHOICES = 16


def read_replies(logged: Any) -> tuple[str, tuple[Reply, ...]]:
    """The endpoint that the reply's shape tells, if any, and each choice. Raises ValueError if it cannot be read."""
    if isinstance(logged := unpacked(logged), tuple):
        return "", logged
    if isinstance(logged, str) and not re.search("^data:", logged, re.MULTILINE):
        raise ValueError("its reply is neither whole JSON nor a stream; the log may have cut it short")
    if "error" in as_mapping(logged) and not is_reply(logged):
        return "", ()
    try:
        events = events_of(logged)
        endpoint = _endpoint(events[0]) if events else ""
        indexes = sorted({choice.get("index", 0) for event in events for choice in event.get("choices") or []})
        replies = tuple(ENDPOINTS[endpoint].read(events, index) for index in indexes[:_MOST_CHOICES] or [0])
    except (LookupError, TypeError, AttributeError):
        raise ValueError("its reply is not in the form of any API that vLLM serves") from None
    for reply in replies:
        # A stream that was left or broke off holds the start of a reply, as one that the limit cut does.
        reply.finish_reason = reply.finish_reason or ("length" if events[1:] else "stop")
    return endpoint, tuple(
        each for each in replies if not each.error or each.content or each.reasoning or each.tool_calls
    )


def is_stream(logged: Any) -> bool:
    """Of a reply that could be read."""
    return isinstance(value := unpacked(logged), str) or (isinstance(value, list) and len(value) > 1)


def events_of(logged: Any) -> list[Any]:
    if isinstance(logged, list) and not isinstance(logged[0], str):
        return logged
    if isinstance(logged, dict):
        is_bare_message = logged.get("role") == "assistant" and logged.get("type") != "message"
        return [{"choices": [{"message": logged}]} if is_bare_message else logged]
    text = logged if isinstance(logged, str) else "\n\n".join(logged)
    # A capture that went through grep has lost the empty lines between its events.
    lines = [line for data in events_in([text.encode(errors="replace")]) for line in _values_in(data)]
    events = []
    for number, line in enumerate(lines, start=1):
        try:
            events.append(json.loads(line))
        except ValueError:
            if number < len(lines):  # the last is [DONE], or where the capture ended
                raise ValueError(f"event {number} of its stream is not JSON") from None
    return events


def _values_in(data: str) -> list[str]:
    lines = data.strip().split("\n")
    return list(filter(None, lines)) if lines[0].endswith("}") else [data]


def _endpoint(event: dict[str, Any]) -> str:
    if "choices" in event:
        return "completions" if any("text" in choice for choice in event["choices"]) else "chat"
    return "messages" if str(event.get("type")).startswith(("message", "content_block", "ping")) else "responses"
