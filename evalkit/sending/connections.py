"""Carries many requests at once to our own server, for less CPU than httpx's own transport and a connection each."""

import contextlib
import http.client
from collections import deque
from collections.abc import Iterator

import httpx2

_Idle = deque[http.client.HTTPConnection]


class KeptConnections(httpx2.BaseTransport):
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._idle: _Idle = deque()

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        with _as_httpx_errors():
            # vLLM may close an idle connection with our request unread. Only a drop on a new one is its fault.
            with contextlib.suppress(IndexError, ConnectionError):
                return self._ask(self._idle.pop(), request)
            return self._ask(http.client.HTTPConnection(request.url.host, request.url.port, self._timeout), request)

    def _ask(self, connection: http.client.HTTPConnection, request: httpx2.Request) -> httpx2.Response:
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(connection.close)
            connection.request(request.method, request.url.path, request.read(), dict(request.headers))
            reply = connection.getresponse()
            on_failure.pop_all()
        return httpx2.Response(reply.status, headers=reply.getheaders(), stream=_Body(reply, connection, self._idle))

    def close(self) -> None:
        for connection in self._idle.copy():
            connection.close()


class _Body(httpx2.SyncByteStream):
    def __init__(self, reply: http.client.HTTPResponse, connection: http.client.HTTPConnection, idle: _Idle) -> None:
        self._reply, self._connection, self._idle = reply, connection, idle
        self._is_reusable = False

    def __iter__(self) -> Iterator[bytes]:
        with _as_httpx_errors():
            yield from iter(self._reply.read1, b"")
        if self._reply.length:
            raise httpx2.ReadError("the body ended early")
        self._is_reusable = self._reply.status == 200  # vLLM closes the connection after a status 500

    def close(self) -> None:
        self._reply.close()
        if self._is_reusable:
            self._idle.append(self._connection)
        else:
            self._connection.close()


@contextlib.contextmanager
def _as_httpx_errors() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise httpx2.ReadTimeout(str(error)) from error
    except ConnectionRefusedError as error:
        raise httpx2.ConnectError(str(error)) from error
    except (OSError, http.client.HTTPException) as error:
        raise httpx2.ReadError(str(error)) from error
