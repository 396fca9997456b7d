"""Given to `vllm serve --middleware`, which makes it the part of the worker inside the API server."""

import contextlib
import json
from contextvars import ContextVar
from typing import Any

from starlette.responses import JSONResponse

from .costs import allow_profiling
from .settings import ABOUT_PATH, REQUEST_KEY, engine_settings, settings, state_file, take_trace

# Before 0.29, /v1/messages drops `vllm_xargs`, so the script is carried past it.
_carried: ContextVar[str | None] = ContextVar("carried", default=None)


class Middleware:
    def __init__(self, app: Any) -> None:
        from .vllm_internals import pace_deltas

        self._app = app
        pace_deltas(_carried.get)
        allow_profiling()

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        path = scope.get("path", "")
        folder, _, trace = path.rpartition("/")
        if path == ABOUT_PATH:
            about = {"backend": settings()["backend"], "engine": engine_settings(state_file(""))}
            await JSONResponse(about)(scope, receive, send)
        elif folder == ABOUT_PATH and trace.isalnum():
            await JSONResponse(take_trace(state_file(""), trace))(scope, receive, send)
        elif path == "/v1/messages":
            await self._carry_instructions(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _carry_instructions(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        messages = [await receive()]
        while messages[-1].get("more_body"):
            messages.append(await receive())
        body, told = b"".join(message.get("body", b"") for message in messages), None
        with contextlib.suppress(ValueError, LookupError, TypeError):  # vLLM answers a bad body itself
            told = json.loads(body)["vllm_xargs"][REQUEST_KEY]
        _carried.set(told)

        async def replay() -> Any:
            return messages.pop(0) if messages else await receive()

        await self._app(scope, replay, send)
