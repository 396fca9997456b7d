"""Tells what a logged value is: a request or a reply, and for which endpoint."""

import contextlib
import json
import re
from collections.abc import Iterable
from typing import Any

from evalkit.protocol.endpoints import ENDPOINTS, as_list, as_mapping

MAX_RECORD_BYTES = 32 * 2**20
_BY_PATH = {each.path: each.name for each in sorted(ENDPOINTS.values(), key=lambda each: -len(each.path))}
_OTHER_APIS = re.compile(
    r"embedding|rerank|score|classify|pooling|transcription|translation|moderation|speech|image|tokenize"
    r"|count_tokens|input_tokens|render|compact|batch"
)
_ONLY_IN_MESSAGES = ("system", "stop_sequences", "output_config")
_FIRST_EVENTS = ("message_start", "response.created")
_STREAM = re.compile(r'^data: ?\{.*"(?:choices"|message_start"|response\.created"|chat\.completion)', re.MULTILINE)


def unpacked(value: Any) -> Any:
    """The object or list that a log holds as JSON text, or else the value itself."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with contextlib.suppress(ValueError):
            return json.loads(value)
    return value


def body_text(content: bytes, headers: Iterable[tuple[Any, Any]]) -> str:
    """An HTTP body as it was before it was packed for the wire. Raises ValueError if it cannot be had."""
    import httpx2

    # Small pieces, so that a body which unpacks to gigabytes is stopped early.
    pieces, whole = (content[at : at + 4096] for at in range(0, len(content), 4096)), bytearray()
    try:
        for piece in httpx2.Response(200, headers=list(headers), content=pieces).iter_bytes():
            whole += piece
            if len(whole) > MAX_RECORD_BYTES:
                raise ValueError(f"a body is larger than the limit of {MAX_RECORD_BYTES // 2**20} MiB")
    except httpx2.DecodingError:
        raise ValueError("a body does not fit its Content-Encoding") from None
    return whole.decode("utf-8-sig", "replace")


def is_request(value: Any) -> bool:
    body = as_mapping(value)
    if isinstance(messages := body.get("messages"), list):
        return all(isinstance(each, dict) for each in messages)
    prompts = (body.get("prompt"), body.get("input"))
    return any(isinstance(each, str | list) and not is_request(unpacked(each)) for each in prompts)


def is_reply(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_STREAM.search(value[:4000]))
    if isinstance(value, list):
        return bool(value) and (is_reply(value[0]) or as_mapping(value[0]).get("type") in _FIRST_EVENTS)
    keys = as_mapping(value)
    if isinstance(choices := keys.get("choices"), list):
        first = as_mapping(next(iter(choices), None))
        return "object" in keys or bool(first.keys() & {"message", "delta", "finish_reason", "index"})
    is_response = keys.get("object") == "response" or ({"status", "id", "output"} <= keys.keys() and "model" in keys)
    return is_response or (keys.get("role") == "assistant" and bool(keys.keys() & {"content", "tool_calls"}))


def other_api(name: str) -> str:
    """The word by which a path or a kind of call is known to be for another API, if any."""
    return next(iter(_OTHER_APIS.findall(name.lower())), "")


def endpoint_of_path(path: str) -> str | None:
    route = "/" + path.rstrip("/")
    return next((endpoint for end, endpoint in _BY_PATH.items() if route.endswith(end)), None)


def endpoint_of_body(body: dict[str, Any]) -> str:
    if "messages" not in body:
        return "completions" if "prompt" in body and "input" not in body else "responses"
    blocks = (block for message in as_list(body["messages"]) for block in as_list(as_mapping(message).get("content")))
    is_anthropic = (
        any(key in body for key in _ONLY_IN_MESSAGES)
        or any("input_schema" in as_mapping(tool) for tool in as_list(body.get("tools")))
        or any(as_mapping(block).get("type") in ("tool_use", "tool_result") for block in blocks)
    )
    return "messages" if is_anthropic else "chat"
