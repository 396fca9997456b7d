"""A proxy on 127.0.0.1 for one server. It passes each piece of a reply on as it comes."""

import contextlib
import http.client
import json
import re
import threading
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from evalkit.core import InputError
from evalkit.core.redaction import hide_host_of, holds_credentials, redact
from evalkit.servers.backends.url import api_url, is_loopback
from evalkit.servers.serving.launch import LOOPBACK
from evalkit.sources.traffic.bodies import MAX_RECORD_BYTES
from evalkit.sources.traffic.capture import CaptureFile, Headers, Passed, capture_file

# These are about one connection, and each side has its own.
_HOP_BY_HOP = ("connection", "keep-alive", "transfer-encoding", "te", "trailer", "upgrade", "expect", "host")
_LAST_EVENT = re.compile(
    rb"(?m)^(?:data: ?\[DONE\]|event: ?(?:message_stop|response\.(?:completed|incomplete|failed))\r?\n[^\n]*\n)"
)
_PIECE_BYTES, _CONNECT_SECONDS = 2**16, 30


class Answer(NamedTuple):
    """A reply of the proxy's own."""

    status: int
    body: Any


class Proxy(ThreadingHTTPServer):
    """`before` has a request's path and body, and gives the body to send or an answer. `after` sees all that passed.

    It stops when `after` cannot write, and `failure` then says why.
    """

    request_queue_size = 1024

    def __init__(
        self,
        url: Callable[[], str],
        port: int,
        after: Callable[[Passed], None],
        before: Callable[[str, bytes], bytes | Answer] = lambda _, body: body,
    ) -> None:
        self.url, self.after, self.before = url, after, before
        self.failure: OSError | None = None
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise InputError(f"port {port}: {error.strerror}; choose another") from None

    @property
    def base_url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}"

    @contextlib.contextmanager
    def serving(self) -> Iterator[Self]:
        with self:
            threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.1}, daemon=True).start()
            try:
                yield self
            finally:
                self.shutdown()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that hangs up is no error, and a traceback could quote a header."""


class _Capture(Proxy):
    def __init__(self, url: str, port: int, file: CaptureFile) -> None:
        super().__init__(lambda: url, port, file.add)
        self.file = file


@contextlib.contextmanager
def capture(url: str, out: str | Path, port: int = 0) -> Iterator[_Capture]:
    """For the length of a `with` block, passes requests from its `base_url` on to `url`, and adds them to `out`."""
    if not re.match(r"https?://[^/\s]", url) or holds_credentials(url):
        raise InputError("url: expected an address with no credentials in it, such as http://127.0.0.1:8000")
    upstream = api_url(url).removesuffix("/v1")
    if is_loopback(upstream) and urlsplit(upstream).port == port:
        raise InputError(f"port {port} is the server's own; choose another")
    hide_host_of(upstream)
    with capture_file(Path(out).expanduser()) as file:
        with _Capture(upstream, port, file).serving() as proxy:
            yield proxy
        if proxy.failure:
            raise proxy.failure


def _end_to_end(headers: Headers) -> Headers:
    named = [
        word.strip().lower() for name, value in headers if name.lower() == "connection" for word in value.split(",")
    ]
    return [(name, value) for name, value in headers if name.lower() not in (*_HOP_BY_HOP, *named)]


class _Handler(BaseHTTPRequestHandler):
    server: Proxy
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_: Any) -> None:
        """A request's line may hold a key."""

    def _pass_on(self) -> None:
        if self.server.failure or not self.path.startswith("/"):
            self._refuse(503 if self.server.failure else 400, "this proxy passes paths on to its one server")
            return
        upstream, body = urlsplit(self.server.url()), b"".join(self._body())
        if isinstance(sent := self.server.before(self.path.partition("?")[0], body), Answer):
            self._answer(sent)
            return
        kind = http.client.HTTPSConnection if upstream.scheme == "https" else http.client.HTTPConnection
        with contextlib.closing(kind(upstream.netloc, timeout=_CONNECT_SECONDS)) as connection:
            try:
                reply = self._send(connection, upstream.path, sent)
            except (OSError, http.client.HTTPException) as error:
                self._write(Passed(self.command, self.path, self.headers.items(), body, 502, [], b""))
                self._refuse(502, f"the server gave no reply: {error}")
                return
            self._relay(
                reply,
                Passed(self.command, self.path, self.headers.items(), body, reply.status, reply.getheaders(), b""),
            )

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = _pass_on

    def _body(self) -> Iterator[bytes]:
        if "chunked" not in self.headers.get("Transfer-Encoding", "").lower():
            yield self.rfile.read(int(self.headers.get("Content-Length") or 0))
            return
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            yield self.rfile.read(size)
            self.rfile.readline()
        while self.rfile.readline().strip():  # trailers
            pass

    def _send(self, connection: http.client.HTTPConnection, root: str, body: bytes) -> http.client.HTTPResponse:
        # A root that names its own version, such as /v2, takes the place of the client's /v1.
        path = self.path.removeprefix("/v1") if re.search(r"/v\d\w*(/|$)", root) else self.path
        connection.connect()
        connection.sock.settimeout(None)  # a reply may take as long as the client waits
        connection.putrequest(self.command, root + path, skip_accept_encoding=True)
        for name, value in _end_to_end(self.headers.items()):
            connection.putheader(name, str(len(body)) if name.lower() == "content-length" else value)
        if body and "Content-Length" not in self.headers:
            connection.putheader("Content-Length", str(len(body)))
        connection.endheaders(body)
        return connection.getresponse()

    def _relay(self, reply: http.client.HTTPResponse, passed: Passed) -> None:
        """The record is written before the client gets the piece that ends its reply."""
        whole, is_written, is_chunked = bytearray(), False, reply.length is None and self.request_version == "HTTP/1.1"
        self.close_connection |= reply.length is None and not is_chunked
        self.send_response_only(reply.status, reply.reason)
        for name, value in _end_to_end(passed.reply_headers) + [("Transfer-Encoding", "chunked")] * is_chunked:
            self.send_header(name, value)
        event_start = 0
        try:
            if is_written := reply.length == 0:
                self._write(passed)
            self.end_headers()
            while piece := reply.read1(_PIECE_BYTES):
                whole += piece if len(whole) <= MAX_RECORD_BYTES else b""
                if not is_written and (is_written := reply.length == 0 or bool(_LAST_EVENT.search(whole, event_start))):
                    self._write(passed._replace(reply=bytes(whole)))
                event_start = max(whole.rfind(b"\n\n", event_start), whole.rfind(b"\r\n\r\n", event_start), event_start)
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece) if is_chunked else piece)
            self.close_connection |= bool(reply.length)  # the server broke off, and so must the client's reply
        except (OSError, http.client.HTTPException):
            self.close_connection, is_chunked = True, False
        if not is_written:
            self._write(passed._replace(reply=bytes(whole)))
        self.wfile.write(b"0\r\n\r\n" * is_chunked)

    def _write(self, passed: Passed) -> None:
        try:
            self.server.after(passed)
        except OSError as error:
            self.server.failure = error

    def _refuse(self, status: int, why: str) -> None:
        self._answer(Answer(status, {"error": {"type": "evalkit", "message": redact(f"evalkit's proxy: {why}")}}))

    def _answer(self, answer: Answer) -> None:
        body = json.dumps(answer.body, separators=(",", ":")).encode()  # as vLLM writes it
        self.send_response_only(answer.status)
        if answer.status == HTTPStatus.NOT_IMPLEMENTED:
            self.send_header("x-should-retry", "false")
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            "Connection": "close",
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
