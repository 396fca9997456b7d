"""Stands between evalkit and a real server: it records a case's replies and traces, then plays them back over HTTP."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self

import httpx2

from evalkit import Case
from evalkit.servers.backends.protocol import Server


class Slot(NamedTuple):
    """Which of a case's requests."""

    stream: bool
    is_follow_up: bool = False  # it sends a reply back as history


@dataclass
class Recording:
    status: int
    content_type: str
    body: bytes
    trace: list[dict[str, Any]] = field(default_factory=list)


Tape = dict[Slot, Recording]


class Relay:
    """To evalkit it is the real server, but for its address. A request that `tape` lacks is passed on and recorded."""

    def __init__(self, real: Server) -> None:
        self._real = real
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self.api_url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self._tape: Tape = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.shutdown()
        self._http.server_close()

    def load(self, case: Case, tape: Tape) -> None:
        self._case, self._tape = case, tape

    def is_alive(self) -> bool:
        return True

    def answer(self, path: str, request: dict[str, Any]) -> Recording:
        key = self._case.prompt_key
        slot = Slot(bool(request.get("stream")), request[key] != self._case.request[key])
        self._is_live = slot not in self._tape
        if self._is_live:
            response = httpx2.post(self._real.base_url + path, json=request, trust_env=False, timeout=60)
            self._tape[slot] = Recording(response.status_code, response.headers["content-type"], response.content)
        self._last = self._tape[slot]
        return self._last

    def take_trace(self, name: str) -> list[dict[str, Any]]:
        if self._is_live:
            self._last.trace = self._real.take_trace(name)
        return self._last.trace


def _handler_for(relay: Relay) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            recording = relay.answer(self.path, json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(recording.status)
            self.send_header("content-type", recording.content_type)
            self.send_header("content-length", str(len(recording.body)))
            self.end_headers()
            self.wfile.write(recording.body)

        def log_message(self, *arguments: Any) -> None:
            pass

    return Handler
