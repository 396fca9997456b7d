"""Reads server-sent events, from a live reply or from a log."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_EVENT_STREAM = {"content-type": "text/event-stream; charset=utf-8-sig"}  # always UTF-8, and a BOM may lead it


class Frame(NamedTuple):
    name: str  # `message` unless an `event:` line gives another
    data: str


def frames_in(chunks: Iterable[bytes]) -> Iterator[Frame]:
    import httpx2

    content = itertools.chain(chunks, [b"\n\n"])  # ends a last event
    stream = httpx2.Response(200, headers=_EVENT_STREAM, content=content, request=httpx2.Request("POST", "/"))
    return (Frame(event.event, event.data.strip()) for event in httpx2.EventSource(stream, max_event_size=None))


def events_in(chunks: Iterable[bytes]) -> Iterator[str]:
    """The data of each event that has any."""
    return (frame.data for frame in frames_in(chunks) if frame.data)
