"""A recorded stream as server-sent events, and as a response for a maker's client to read."""

import codecs
import functools
from typing import Any

from evalkit.protocol.events import Frame, frames_in

DONE_DATA = "[DONE]"


def recorded_response(raw: bytes) -> Any:
    import httpx2

    return httpx2.Response(
        200, headers={"content-type": "text/event-stream"}, content=raw, request=httpx2.Request("POST", "/")
    )


@functools.lru_cache(maxsize=8)  # two checks read each stream
def _every_frame(raw: bytes) -> list[Frame]:
    return list(frames_in([raw]))


def frames_of(raw: bytes) -> list[Frame]:
    """Without the events that hold no data, which only keep a connection open."""
    return [frame for frame in _every_frame(raw) if frame.data]


def bytes_for_sdk(raw: bytes) -> bytes:
    """The bytes as they came, less a BOM and empty events: those are legal, but the makers' clients trip on them."""
    frames = frames_of(raw)
    if len(frames) == len(_every_frame(raw)):
        return raw.removeprefix(codecs.BOM_UTF8)
    lines = [f"event: {frame.name}\ndata: " + frame.data.replace("\n", "\ndata: ") for frame in frames]
    return "".join(f"{line}\n\n" for line in lines).encode()
