"""Finds the request and the reply in a record, under whatever keys its writer chose."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from evalkit.protocol.endpoints import ENDPOINTS, as_list, as_mapping
from evalkit.sources.traffic.entries import OwnId

_DEEPEST = 3
_ID_KEYS = ("custom_id", "request_id", "requestId", "req_id", "id", "uuid", "correlation_id", "trace_id")
_PATH_KEYS = ("path", "url", "endpoint", "uri", "route", "request_path", "request_uri")
_STATUS_KEYS = ("status", "status_code", "statusCode", "http_status", "response_status", "error_code")
_TEXT_KEYS = ("raw_text", "raw_output")
_REPLY_KEYS = ("response", "response_body", "reply", "completion", "output")
_PROMPT_KEYS = ("messages", "prompt", "input")
# What lies under these is a request's own, however much it looks like a request or a reply.
_OPAQUE = {"messages", "tools", "metadata", "response_format", "model_parameters", "extra_body", "headers", "choices"}
_EVENTS = re.compile(r"^(data|event):", re.MULTILINE)
_OTHER_APIS = re.compile(r"/v\d/|embedding|rerank|score|classify|pooling|transcription|translation|moderation")
_BY_PATH = {each.path: each.name for each in sorted(ENDPOINTS.values(), key=lambda each: -len(each.path))}
_BY_LITELLM_CALL = {"responses": "responses", "text_completion": "completions", "anthropic_messages": "messages"}
_ONLY_IN_MESSAGES = ("system", "stop_sequences", "output_config")


@dataclass
class Parts:
    own_id: OwnId = None
    path: str = ""
    method: str = "POST"
    status: int | None = None
    request: dict[str, Any] | None = None
    reply: Any = None  # a body, a list of events, or the text of a stream or of the content
    text: str | None = None
    endpoint: str = ""  # where the layout tells it

    @property
    def is_for_another_api(self) -> bool:
        return bool(self.path) and not endpoint_of_path(self.path) and bool(_OTHER_APIS.search(self.path))


def parts_of(record: dict[str, Any]) -> Parts:
    parts, holders = Parts(), list[dict[str, Any]]()
    requests, taken = [], {*_TEXT_KEYS, "custom_id", "request_id"}
    for key, value in _values(record):
        if is_reply(value):
            parts.reply = parts.reply or value
            taken.add(key)
        elif isinstance(value, dict):
            is_body = _is_request(value)
            requests += [value] if is_body else []
            holders += [value] if value is record or not is_body else []
    parts.request = max(requests, key=lambda body: ("messages" in body, body is not record), default=None)
    if parts.request is record and "model_parameters" in record:
        _from_litellm(record, parts)
    elif parts.request is record:
        own = {*taken, *_ID_KEYS, *_PATH_KEYS, *_STATUS_KEYS, *_REPLY_KEYS}
        parts.request = {key: value for key, value in record.items() if key not in own}
    parts.own_id = _first(holders[:1], _ID_KEYS, (str, int))
    parts.path = urlsplit(str(_first(holders, _PATH_KEYS, (str,)) or "")).path
    parts.method = str(_first(holders, ("method",), (str,)) or "POST").upper()
    statuses = (str(holder.get(key)) for holder in holders for key in _STATUS_KEYS)
    parts.status = next((int(each) for each in statuses if re.fullmatch(r"[1-5]\d\d", each, re.ASCII)), None)
    parts.text = _first(holders, _TEXT_KEYS, (str,))
    parts.endpoint = parts.endpoint or ("messages" if "params" in record else "")  # Anthropic's batch file
    if parts.reply is None and parts.status in (None, 200):
        parts.reply = _first(holders[:1], _REPLY_KEYS, (str, dict, list))
    return parts


def _values(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The record and what it holds, the shallowest first. JSON that was logged as text is read."""
    pending: list[tuple[str, Any, int]] = [("", record, 0)]
    for key, value, depth in pending:
        if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
            with contextlib.suppress(ValueError):
                value = json.loads(value)
        yield key, value
        is_whole = depth and isinstance(value, dict) and _is_request(value)
        if isinstance(value, dict) and depth < _DEEPEST and not is_whole and not is_reply(value):
            own = _PROMPT_KEYS if _is_request(value) else ()
            pending += [(k, inner, depth + 1) for k, inner in value.items() if k not in _OPAQUE and k not in own]


def _first(holders: list[dict[str, Any]], keys: tuple[str, ...], kinds: tuple[type, ...]) -> Any:
    values = (holder.get(key) for holder in holders for key in keys)
    return next((value for value in values if type(value) in kinds and value not in ("", {}, [])), None)


def _is_request(value: dict[str, Any]) -> bool:
    prompts = (value.get(key) for key in _PROMPT_KEYS)
    is_litellm = "model_parameters" in value and bool(value.get("messages"))
    return is_litellm or any(
        isinstance(each, list) or (isinstance(each, str) and not re.match(r'\s*\{.*"messages":', each, re.DOTALL))
        for each in prompts
    )


def is_reply(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_EVENTS.search(value[:2000]))
    if isinstance(value, list):
        return bool(value) and (is_reply(value[0]) or as_mapping(value[0]).get("type") in _FIRST_EVENTS)
    keys = as_mapping(value)
    is_response = keys.get("object") == "response" or ("status" in keys and isinstance(keys.get("output"), list))
    return isinstance(keys.get("choices"), list) or keys.get("role") == "assistant" or is_response


_FIRST_EVENTS = ("message_start", "response.created")


def _from_litellm(record: dict[str, Any], parts: Parts) -> None:
    """Its standard payload keeps the prompt under `messages` for every API, apart from the other parameters."""
    call = str(record.get("call_type"))
    if _OTHER_APIS.search(call):
        parts.endpoint = call
    else:
        parts.endpoint = _BY_LITELLM_CALL.get(call) or _BY_LITELLM_CALL.get(call.removeprefix("a"), "chat")
    prompt = record["messages"]
    if parts.endpoint == "completions" and isinstance(prompt, list):
        prompt = [as_mapping(each).get("content", each) for each in prompt]
    key = ENDPOINTS[parts.endpoint].prompt_key if parts.endpoint in ENDPOINTS else "input"
    model = {"model": record.get("model_group") or record.get("model")}
    parts.request = as_mapping(record["model_parameters"]) | model | {key: prompt}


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
