"""Sends one request, once, and keeps all that came back."""

import contextlib
import json
import math
import os
import time
from collections.abc import Iterator
from typing import Any

import httpx2
import openai

from evalkit.core.redaction.rules import SECRET
from evalkit.formats import MAX_DEPTH, check_shape
from evalkit.protocol.endpoints import Endpoint, Exchange, Reply, TransportFault, as_mapping, error_text
from evalkit.protocol.events import events_in
from evalkit.servers.backends.protocol import Server
from evalkit.servers.backends.url import NO_KEY, is_loopback

_UNHANDLED_ERROR = "Internal Server Error"  # what vLLM's web framework answers to an exception
_FAULT_OF_STATUS: dict[int, TransportFault] = {
    **dict.fromkeys((401, 402, 403, 407), "unauthorized"),
    **dict.fromkeys((408, 504, 524), "timeout"),
    **dict.fromkeys((*range(300, 400), 502, 503, 520, 521, 522, 523, 525, 526, 530), "gateway"),
    **dict.fromkeys((429, 529), "rate_limited"),
}


def _without_openais_own() -> dict[str, Any]:
    """The client would send what the environment holds for OpenAI to any server."""
    custom = (line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n"))
    names = ["OpenAI-Organization", "OpenAI-Project", *custom]
    return {name: openai.omit for name in names if name.lower() not in ("", "authorization")}


class Client:
    def __init__(self, server: Server, timeout: float) -> None:
        self._timeout, self._is_ours = timeout, server.is_ours
        self._openai = openai.OpenAI(
            base_url=server.api_url,
            api_key=server.api_key,
            default_headers=_without_openais_own() | {"Authorization": f"Bearer {server.api_key}"},
            max_retries=0,  # a retry would hide the very faults that are measured
            timeout=timeout,
            http_client=httpx2.Client(
                trust_env=not is_loopback(server.base_url),
                verify=not server.is_ours,  # ours is plain HTTP, and certificates are slow to load
                # vLLM closes a connection after 5 idle seconds; reusing one just then looks like a drop.
                limits=httpx2.Limits(max_connections=None, keepalive_expiry=2),
                # It also closes one just after a status 500, and a drop by our own server counts against it.
                headers={"Connection": "close"} if server.is_ours else {},
            ),
        )

    def close(self) -> None:
        self._openai.close()

    def send(
        self, endpoint: Endpoint, request: dict[str, Any], headers: dict[str, str | None] | None = None
    ) -> Exchange:
        """A header whose value is None is left out, also if the client would send it."""
        exchange = Exchange(endpoint, request)
        options = openai.RequestOptions(
            headers={k: openai.omit if v is None else v for k, v in (headers or {}).items()}
        )
        start = time.monotonic()
        try:
            # Both modes are read piece by piece, so that the time-out bounds the whole reply and not each read.
            response = self._openai.post(
                endpoint.path, body=request, options=options, cast_to=httpx2.Response, stream=True
            )
            exchange.status = response.status_code
            with contextlib.closing(response):
                if request.get("stream"):
                    self._read_stream(response, exchange, start)
                else:
                    exchange.body = b"".join(self._chunks(response, exchange, start)).decode("utf-8-sig", "replace")
                    exchange.body = _json_value(exchange.body)
        except openai.APIStatusError as error:
            self._read_refusal(error.response, exchange)
        except (openai.APITimeoutError, httpx2.TimeoutException):
            exchange.transport = "timeout"
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            exchange.transport = "unreachable" if isinstance(error.__cause__, httpx2.ConnectError) else "dropped"
        except (ValueError, RecursionError):
            exchange.transport = "malformed"
        exchange.seconds = time.monotonic() - start
        if exchange.status == 200:
            _read(exchange)
        return exchange

    def _read_refusal(self, response: httpx2.Response, exchange: Exchange) -> None:
        exchange.status, exchange.body = response.status_code, response.text
        exchange.transport = _FAULT_OF_STATUS.get(response.status_code)
        if exchange.transport == "unauthorized" and self._openai.api_key != NO_KEY:
            # A refusal may quote the key, which can be too short for redaction to know it.
            exchange.body = exchange.body.replace(self._openai.api_key, SECRET)
        try:
            exchange.body = _json_value(exchange.body)
        except (ValueError, RecursionError):
            if not self._is_ours and exchange.body != _UNHANDLED_ERROR:  # vLLM words every other refusal in JSON
                exchange.transport = exchange.transport or "gateway"
        exchange.reply.error = error_text(exchange.body)

    def _chunks(self, response: httpx2.Response, exchange: Exchange, start: float) -> Iterator[bytes]:
        chunks = []
        try:
            for chunk in response.iter_bytes():
                chunks.append(chunk)
                yield chunk
                if time.monotonic() - start > self._timeout:
                    raise httpx2.ReadTimeout("the reply took too long")
        finally:
            exchange.raw = b"".join(chunks)

    def _read_stream(self, response: httpx2.Response, exchange: Exchange, start: float) -> None:
        closed = False
        for data in events_in(self._chunks(response, exchange, start)):
            closed |= data.strip() == "[DONE]"
            if not closed:  # clients never see what follows [DONE]
                exchange.deltas.append(_json_value(data))
                if exchange.first_token_seconds is None and _holds_output(exchange.api.read_alone(exchange.deltas[-1])):
                    exchange.first_token_seconds = time.monotonic() - start
        if not exchange.deltas and "event-stream" not in response.headers.get("content-type", ""):
            exchange.transport = "malformed"
        elif not exchange.deltas or not (
            closed or any(map(exchange.api.ends_stream, map(as_mapping, exchange.deltas)))
        ):
            exchange.transport = "dropped"


def _json_value(text: str) -> Any:
    """Only what can be stored again: numbers that JSON lacks stay text, and deep nesting is refused."""
    value = json.loads(
        text, parse_constant=str, parse_float=lambda typed: typed if math.isinf(float(typed)) else float(typed)
    )
    if text.count("[") + text.count("{") > MAX_DEPTH:
        check_shape(value)
    return value


def _holds_output(reply: Reply) -> bool:
    return bool(reply.content or reply.reasoning or reply.tool_calls or reply.finish_reason)


def _read(exchange: Exchange) -> None:
    try:
        exchange.read()
        # A gateway that has sent its status already can only put its own fault in the body.
        exchange.transport = exchange.transport or _FAULT_OF_STATUS.get(exchange.reply.error_status or 0)
    except (LookupError, TypeError, AttributeError):
        exchange.transport = exchange.transport or "malformed"
