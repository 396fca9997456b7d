"""Sends a case's requests with `http.client`, which follows no redirect and uses no proxy."""

import contextlib
import http.client
import json
import os
import uuid
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from evalkit.backends.url import KEY_VARIABLES
from evalkit.endpoints.reply import Reply, error_text, read_reply
from evalkit.sending.client import PATHS, _is_last
from evalkit.worker.settings import ABOUT_PATH, REQUEST_KEY


class Server:
    def __init__(self, base_url: str, timeout: float) -> None:
        self.url, self.timeout = urlsplit(base_url.rstrip("/").removesuffix("/v1")), timeout
        if self.url.scheme not in ("http", "https"):
            raise ValueError("--base-url must start with http:// or https://")
        self.worker = self.get(ABOUT_PATH).get("backend")  # set behind `evalkit serve`
        self.model = ""

    def call(self, path: str, body: Any = None) -> tuple[int, bytes]:
        kind = http.client.HTTPSConnection if self.url.scheme == "https" else http.client.HTTPConnection
        connection = kind(self.url.hostname or "", self.url.port, timeout=self.timeout)
        key = next(filter(None, map(os.environ.get, KEY_VARIABLES)), "none").strip()
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {key}"}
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
            self.call("/v1/completions", {"model": self.model, "prompt": "a", "max_tokens": 1})
            return self.call("/health")[0] < 500
        except (ConnectionError, http.client.HTTPException):
            return False

    def send(self, case: Any, request: dict[str, Any], worker: dict[str, Any], stream: bool) -> Any:
        body, name = {**request, "model": self.model, "stream": stream}, uuid.uuid4().hex
        if stream and case.endpoint in ("chat", "completions"):
            body["stream_options"] = {"include_usage": True}
        if self.worker:
            body["vllm_xargs"] = {**body.get("vllm_xargs", {}), REQUEST_KEY: json.dumps({**worker, "trace": name})}
        exchange = SimpleNamespace(request=body, status=None, reply=Reply(), transport="dropped", trace=None)
        try:
            exchange.status, data = self.call("/v1" + PATHS[case.endpoint], body)
            exchange.transport = "malformed"
            lines = [line[5:].strip() for line in data.split(b"\n") if line.startswith(b"data:")]
            events = [json.loads(line) for line in (lines if stream else [data]) if line != b"[DONE]"]
            if exchange.status == 200:
                exchange.reply = read_reply(case.endpoint, events)
                whole = not stream or b"[DONE]" in lines or (events and _is_last(events[-1]))
                exchange.transport = None if whole else "dropped"
        except (ConnectionError, http.client.HTTPException, ValueError, LookupError):
            pass  # `transport` says how far the reply got
        if exchange.status not in (None, 200):
            exchange.transport, exchange.reply.error = None, error_text(data.decode(errors="replace")) or "no body"
        with contextlib.suppress(ConnectionError, http.client.HTTPException):  # the request may have killed it
            exchange.trace = self.trace(name, exchange.reply) if self.worker else None
        return exchange

    def trace(self, name: str, reply: Reply) -> Any:
        """What evalkit's worker did. It runs on for a moment after a stop text, and that part never counts."""
        records = self.get(f"{ABOUT_PATH}/{name}")
        steps = [record for record in records if "tokens" in record]
        ids = [token for step in steps for token in step["ids"]]
        overran = len(ids) > (reply.completion_tokens or len(ids))
        return SimpleNamespace(
            token_ids=ids[: reply.completion_tokens],
            ended=any("ended" in step for step in steps) and not overran,
            stuck=any("stuck" in step for step in steps) and not overran,
            fault=any("fault" in record for record in records) or (not steps and bool(reply.completion_tokens)),
            placed=any("placed" in record for record in records),
        )
