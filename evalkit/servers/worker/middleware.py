"""Given to `vllm serve --middleware`, which makes it the part of the worker inside the API server."""

import asyncio
import contextlib
import json
import re
from contextvars import ContextVar
from typing import Any

from starlette.responses import JSONResponse

from .settings import ABOUT_PATH, PLAYER_KEY, REQUEST_KEY, engine_settings, settings, state_file, take_trace

# Before 0.29, /v1/messages drops `vllm_xargs`, so the script is carried past it. So is one that is played.
_carried: ContextVar[str | None] = ContextVar("carried", default=None)


class Middleware:
    def __init__(self, app: Any) -> None:
        from .vllm_internals import pace_deltas

        self._app, self._player = app, settings().get(PLAYER_KEY)
        self._played: dict[str, int] = {}  # for each response's id, the player's number for its answer
        pace_deltas(_carried.get)

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        path = scope.get("path", "")
        folder, _, trace = path.rpartition("/")
        if path == ABOUT_PATH:
            about = {"backend": settings()["backend"], "engine": engine_settings(state_file(""))}
            await JSONResponse(about)(scope, receive, send)
        elif folder == ABOUT_PATH and trace.isalnum():
            await JSONResponse(take_trace(state_file(""), trace))(scope, receive, send)
        elif path == "/v1/messages" or (self._player and path.startswith("/v1/") and scope.get("method") == "POST"):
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
        if told is None and self._player:
            answer = await self._ask_player(scope["path"], body)
            if "error" in answer:
                await JSONResponse(answer, status_code=501, headers={"x-should-retry": "false"})(scope, receive, send)
                return
            told = answer.get("instructions")
            send = self._noting_the_id(send, answer["number"]) if "number" in answer else send
        _carried.set(told)

        async def replay() -> Any:
            return messages.pop(0) if messages else await receive()

        await self._app(scope, replay, send)

    def _noting_the_id(self, send: Any, number: int) -> Any:
        numbers = [number]

        async def noting(message: dict[str, Any]) -> None:
            if numbers and (found := re.search(rb'"id": ?"([^"]+)"', message.get("body", b""))):
                self._played[found[1].decode()] = numbers.pop()
            await send(message)

        return noting

    async def _ask_player(self, path: str, body: bytes) -> dict[str, Any]:
        answered = None
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
            asked = json.loads(body)
            # Anthropic's tool runner sends only what is new, in a thread, although vLLM keeps none.
            answered = self._played[asked.get("previous_response_id") or asked["thread"]["previous_message_id"]]
        reader, writer = await asyncio.open_unix_connection(self._player)
        with contextlib.closing(writer):
            writer.write(json.dumps([path, answered]).encode() + b"\n" + body)
            writer.write_eof()
            return dict(json.loads(await reader.read()))
