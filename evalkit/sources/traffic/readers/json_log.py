"""Any other JSON log, by the names of its fields. Those that the user does not name are suggested from the record.

Only the envelope is searched. What lies inside a request or a reply is never taken for a field of the log.
"""

import json
import re
from typing import Any

from evalkit.core import InputError, listed
from evalkit.protocol.endpoints import Reply, as_mapping
from evalkit.protocol.endpoints.fields import ALL_FIELDS
from evalkit.sources.traffic.bodies import is_reply, is_request, unpacked
from evalkit.sources.traffic.entries import Format, Found

Keys = tuple[str, ...]  # from the record down to a value; with none, the record itself
Fields = dict[str, Keys]
_USUAL_NAMES = {
    "request": ("request", "request_body", "body"),
    "response": ("response", "response_body", "reply", "completion", "output"),
    "raw_text": ("raw_text", "raw_output"),
    "id": ("custom_id", "request_id", "requestId", "req_id", "id", "uuid"),
    "thread": ("correlation_id", "trace_id"),
    "path": ("path", "url", "endpoint", "uri", "route", "request_path", "request_uri"),
    "method": ("method",),
    "status": ("status", "status_code", "statusCode", "http_status", "response_status", "error_code"),
}
_OF_THE_ENVELOPE = {name for names in _USUAL_NAMES.values() for name in names}
_ABOUT_HTTP = ("http", "request", "req", "response", "res", "resp")
_ANSWERS = (*_USUAL_NAMES["response"], *_USUAL_NAMES["raw_text"])
_CUT_BODY = re.compile(r'\s*\{.{0,200}"(?:chatcmpl-|cmpl-|resp_|chat\.completion|choices": ?\[ ?\{)', re.DOTALL)
_DEEPEST = 3


def named_fields(given: dict[str, str]) -> Fields:
    for name in given.keys() - _USUAL_NAMES.keys():
        raise InputError(f"--field: there is no {name!r}; a log's fields are {listed(list(_USUAL_NAMES), 9)}")
    return {name: tuple(filter(None, str(keys).split("."))) for name, keys in given.items()}


def read(record: dict[str, Any], named: Fields) -> Found | None:
    """None if the record holds neither a request nor a reply. Raises ValueError if it could be read in two ways."""
    fields = _suggested(record, named) | named
    values = {name: _value_at(record, keys) for name, keys in fields.items()}
    if all(values.get(name) is None for name in ("request", "response", "raw_text", "path", "status")):
        return None
    taken = [f"{name}={'.'.join(fields[name]) or '.'}" for name in _USUAL_NAMES if values.get(name) is not None]
    request, reply, text = unpacked(values.get("request")), values.get("response"), values.get("raw_text")
    if request is record:
        request = {key: value for key, value in record.items() if (key,) not in fields.values()}
    if isinstance(reply, str) and not is_reply(unpacked(reply)):
        is_cut = unpacked(reply) is reply and _CUT_BODY.match(reply)
        reply = reply if is_cut else (Reply(content=reply, finish_reason="stop"),)
    return Found(
        Format(f"JSON records, with {', '.join(taken)}"),
        values.get("id"),
        values.get("thread"),
        path=str(values.get("path") or ""),
        method=str(values.get("method") or "POST"),
        status=values.get("status"),
        request=request,
        reply=reply,
        text=text if isinstance(text, str) else None,
    )


def _value_at(value: Any, keys: Keys) -> Any:
    """A key may itself hold dots, as `http.status` does."""
    if not keys:
        return value
    holder = as_mapping(unpacked(value))
    ends = (end for end in range(1, len(keys) + 1) if ".".join(keys[:end]) in holder)
    return _value_at(holder[".".join(keys[:end])], keys[end:]) if (end := next(ends, 0)) else None


def _suggested(record: dict[str, Any], named: Fields) -> Fields:
    requests, replies, holders = _bodies(record)
    fields: Fields = {}
    for name, bodies in {"request": requests, "response": replies}.items():
        if name not in named and len(bodies) > 1 and len(set(map(json.dumps, bodies.values()))) > 1:
            choices = " or ".join(f"--field {name}={'.'.join(keys)}" for keys in bodies)
            raise ValueError(f"it holds more than one {name}; choose with {choices}")
        fields |= {name: next(iter(bodies))} if bodies else {}
    bodies_at = list((fields | named).values())
    around = [keys for keys in holders if any(keys == body[: len(keys)] != body for body in bodies_at)]
    envelope = list(dict.fromkeys([(), *around, *(keys for keys in holders if _is_about_http(keys, holders[keys]))]))
    for name, usual in _USUAL_NAMES.items():
        places = envelope if name in ("path", "method", "status", "raw_text") else envelope[:1]
        candidates = ((*at, key) for at in places for key in usual if _can_be(name, holders[at].get(key)))
        if name not in fields and (keys := next(candidates, None)):
            fields[name] = keys
    return fields


def _bodies(record: dict[str, Any]) -> tuple[dict[Keys, Any], dict[Keys, Any], dict[Keys, dict[str, Any]]]:
    """The requests, the replies, and the mappings around them, the shallowest first."""
    requests, replies, holders = dict[Keys, Any](), dict[Keys, Any](), dict[Keys, Any]({(): record})
    if is_reply(record) and not is_request(record):
        return {}, {(): record}, {(): {key: record[key] for key in ("custom_id", "request_id") if key in record}}
    pending: list[Keys] = [()]
    for at in pending:
        for key, given in holders[at].items():
            keys, value = (*at, key), given if key in ALL_FIELDS or key == "headers" else unpacked(given)
            is_an_answer = any(each in _ANSWERS for each in keys)
            if key in ALL_FIELDS and (key != "input" or not isinstance(unpacked(given), dict)):
                continue
            if is_reply(value) and key not in _USUAL_NAMES["raw_text"]:
                replies[keys] = value
            elif is_request(value := unpacked(value)) and not is_an_answer:
                requests[keys] = value
            elif isinstance(value, dict) and len(keys) < _DEEPEST and not (is_an_answer and isinstance(given, str)):
                holders[keys] = value
                pending.append(keys)
    # A bare `input` or `prompt` is as likely to be an application's own column.
    is_a_body = "messages" in record or "model" in record or record.keys() <= ALL_FIELDS | _OF_THE_ENVELOPE
    return requests or ({(): record} if is_a_body and is_request(record) else {}), replies, holders


def _is_about_http(keys: Keys, holder: dict[str, Any]) -> bool:
    is_an_answer = any(each in _ANSWERS for each in keys)
    return bool(keys) and keys[-1] in _ABOUT_HTTP and (not is_an_answer or bool(holder.keys() & {"body", "headers"}))


def _can_be(name: str, value: Any) -> bool:
    if name == "status":
        return bool(re.fullmatch(r"[1-5]\d\d", str(value), re.ASCII))
    if name == "method":
        return str(value).upper() in ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
    if name == "request":  # one that is cut short or wrong, and that the reason should name
        return isinstance(value, str) and value.startswith("{") and unpacked(value) is value
    kinds = {"response": (str, dict, list), "id": (str, int), "thread": (str, int)}.get(name, (str,))
    return type(value) in kinds and value not in ("", {}, [])
