"""What the rules of every API offer, and the ways that they share.

A finding holds no id and no model output, so one fault always gives the same.
"""

import json
from collections.abc import Iterator
from typing import Any

from evalkit.core import Finding
from evalkit.protocol.endpoints.reply import Reply
from evalkit.protocol.events import Frame
from evalkit.protocol.rules.frames import DONE_DATA

Problems = Iterator[Finding]
# What reading a value of an unforeseen shape raises.
SHAPE_ERRORS = (LookupError, TypeError, AttributeError, ValueError)


class ApiRules:
    names_events = False  # each event has an `event:` line that repeats its type. If not, a stream ends in [DONE].

    def plain_problems(self, request: dict[str, Any], body: Any) -> list[Finding]:
        return _all_problems(self.body_types(body), self.body_rules(request, body))

    def stream_problems(self, request: dict[str, Any], frames: list[Frame]) -> list[Finding]:
        end = next((place for place, frame in enumerate(frames) if frame.data == DONE_DATA), len(frames))
        try:
            events = [json.loads(frame.data) for frame in frames[:end]]
        except (ValueError, RecursionError):
            return [Finding("malformed", "stream: an event's data")]
        types = (problem for event in events for problem in self.event_types(event))
        return _all_problems(self._framing(frames, events), types, self.stream_rules(request, events))

    def _framing(self, frames: list[Frame], events: list[Any]) -> Problems:
        if len(frames) > len(events) + 1:
            yield Finding("too_late", "stream: an event", "[DONE]")
        if len(frames) == len(events) and not self.names_events:
            yield Finding("missing", "stream: [DONE]")
        for frame, event in zip(frames, events, strict=False):
            if self.names_events and frame.name != event["type"]:
                yield Finding("wrong_value", f"{event['type']}: the event's name", frame.name)
            elif not self.names_events and frame.name != "message":
                yield Finding("wrong_value", "chunk: the event's name", frame.name)

    def body_types(self, body: Any) -> Problems:
        raise NotImplementedError

    def body_rules(self, request: dict[str, Any], body: Any) -> Problems:
        """What must hold of a plain reply, beyond its types."""
        raise NotImplementedError

    def event_types(self, event: Any) -> Problems:
        raise NotImplementedError

    def stream_rules(self, request: dict[str, Any], events: list[Any]) -> Problems:
        """What must hold of the events together."""
        raise NotImplementedError

    def sdk_replies(self, raw: bytes) -> list[Reply]:
        """What the maker's client assembles from a stream's bytes, one reply for each choice. Raises what it raises."""
        raise NotImplementedError


def _all_problems(*sources: Problems) -> list[Finding]:
    """Each once. A wrong type does not stop the other rules, or a known fault would hide every fault behind it."""
    found: dict[Finding, None] = {}
    for source in sources:
        try:
            for problem in source:
                found[problem] = None
        except SHAPE_ERRORS:
            found[Finding("malformed", "reply: it")] = None
    return list(found)
