"""Sends a case's requests with `http.client`, which follows no redirect and uses no proxy."""

import contextlib
import http.client
import itertools
import json
import os
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from evalkit.backends.url import KEY_VARIABLES
from evalkit.endpoints import Exchange, error_text
from evalkit.formats import KEY_PLACEHOLDER
from evalkit.worker.settings import ABOUT_PATH


class Server:
    """Stands for evalkit's server and for its client."""

    is_ours, is_vllm, groups_deltas = True, False, False

    def __init__(self, base_url: str, timeout: float, scripted_backends: dict[str, bool]) -> None:
        """`scripted_backends` says of each whether vLLM's own sampler runs."""
        self.url, self.timeout = urlsplit(base_url.rstrip("/").removesuffix("/v1")), timeout
        if self.url.scheme not in ("http", "https"):
            raise ValueError("--base-url must start with http:// or https://")
        self.api_key = next(filter(None, map(os.environ.get, KEY_VARIABLES)), KEY_PLACEHOLDER).strip()
        worker = self.get(ABOUT_PATH).get("backend")  # set behind `evalkit serve`
        self.token_source = SimpleNamespace(
            has_own_worker=bool(worker),
            follows_scripts=worker in scripted_backends,
            has_vllms_sampler=scripted_backends.get(worker),
        )
        self.model_name = ""

    def call(self, path: str, body: Any = None, own_headers: Any = None) -> tuple[int, bytes]:
        kind = http.client.HTTPSConnection if self.url.scheme == "https" else http.client.HTTPConnection
        connection = kind(self.url.hostname or "", self.url.port, timeout=self.timeout)
        given = {"Content-Type": "application/json", "Authorization": f"Bearer {self.api_key}", **(own_headers or {})}
        headers = {name: value for name, value in given.items() if value is not None}
        try:
            connection.request("POST" if body else "GET", self.url.path + path, body and json.dumps(body), headers)
            response = connection.getresponse()
            try:
                return response.status, response.read()
            except http.client.IncompleteRead as broken:
                return response.status, broken.partial
        finally:
            connection.close()

    def get(self, path: str) -> Any:
        status, data = self.call(path)
        return json.loads(data) if status == 200 and data[:1] in (b"{", b"[") else {}

    def is_alive(self) -> bool:
        try:  # /health alone can answer in the moment before the engine dies
            self.call("/v1/completions", {"model": self.model_name, "prompt": "a", "max_tokens": 1})
            return self.call("/health")[0] < 500
        except (ConnectionError, http.client.HTTPException):
            return False

    def send(self, api: Any, body: dict[str, Any], headers: Any) -> Exchange:
        exchange, stream = Exchange(api, body, transport="dropped"), body["stream"]
        try:
            exchange.status, data = self.call("/v1" + api.path, body, headers)
            exchange.transport = "malformed"
            lines = [line[5:].strip() for line in data.splitlines() if line.startswith(b"data:")]
            if stream and exchange.status == 200:
                exchange.deltas = [json.loads(line) for line in itertools.takewhile(b"[DONE]".__ne__, lines) if line]
            else:
                exchange.body = json.loads(data)
            if exchange.status == 200:
                whole = not stream or b"[DONE]" in lines or any(map(api.ends_stream, exchange.deltas))
                exchange.raw, exchange.transport = data, None if whole else "dropped"
                exchange.read()
        except (LookupError, TypeError, AttributeError):
            exchange.transport = "malformed"
        except (ConnectionError, http.client.HTTPException, ValueError):
            pass  # `transport` says how far the reply got
        if exchange.status not in (None, 200):
            exchange.transport, exchange.reply.error = None, error_text(data.decode(errors="replace")) or "no body"
        return exchange

    def detokenize(self, tokens: list[int]) -> Any:
        status, data = self.call("/detokenize", {"model": self.model_name, "tokens": tokens})
        return json.loads(data)["prompt"] if status == 200 else None

    def take_trace(self, name: str) -> Any:
        with contextlib.suppress(ConnectionError, http.client.HTTPException):  # the request may have killed it
            return self.get(f"{ABOUT_PATH}/{name}")
