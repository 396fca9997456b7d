"""Reads server-sent events, from a live reply or from a log."""

import itertools
from collections.abc import Iterable, Iterator

import httpx2

_EVENT_STREAM = {"content-type": "text/event-stream; charset=utf-8-sig"}  # always UTF-8, and a BOM may lead it


def events_in(chunks: Iterable[bytes]) -> Iterator[str]:
    """The data of each server-sent event that has any."""
    content = itertools.chain(chunks, [b"\n\n"])  # ends a last event
    stream = httpx2.Response(200, headers=_EVENT_STREAM, content=content, request=httpx2.Request("POST", "/"))
    return (event.data for event in httpx2.EventSource(stream, max_event_size=None) if event.data.strip())
