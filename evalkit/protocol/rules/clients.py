"""The makers' clients, for reading recorded bytes. They have no way to send a request."""

import functools
import threading
from typing import Any

from evalkit.protocol.rules.frames import recorded_response

# The packages build each model at its first use, and a thread that uses it meanwhile can get a half-built one.
SDK_LOCK = threading.Lock()


def openai_stream(raw: bytes, event_type: Any) -> Any:
    import openai

    return openai.Stream(cast_to=event_type, response=recorded_response(raw), client=_offline_client(openai.OpenAI))


def anthropic_stream(raw: bytes, event_type: Any) -> Any:
    import anthropic

    client = _offline_client(anthropic.Anthropic)
    return anthropic.Stream(cast_to=event_type, response=recorded_response(raw), client=client)


@functools.cache
def _offline_client(maker: Any) -> Any:
    import httpx2

    return maker(api_key="unused", http_client=httpx2.Client(transport=httpx2.BaseTransport(), trust_env=False))
