"""From files to requests with their replies, as a stream. A record that cannot be read is named, and the rest go on."""

import contextlib
import dataclasses
import pickle
import re
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evalkit.core import InputError
from evalkit.core.redaction.rules import SECRET_KEY
from evalkit.formats import MAX_DEPTH, SET_BY_EVALKIT
from evalkit.formats.steps import as_sent
from evalkit.models.templates.prompt import function_tool
from evalkit.protocol.endpoints import ENDPOINTS, Reply, as_list, as_mapping, parsed_or_text
from evalkit.sources.traffic.entries import Entry, LeftOut, Logged, Place
from evalkit.sources.traffic.files import records_in
from evalkit.sources.traffic.layouts import Parts, endpoint_of_body, endpoint_of_path, parts_of
from evalkit.sources.traffic.replies import read_replies

Logs = str | Path | Iterable[str | Path]
_Half = tuple[Place, Parts]
# A gateway's own additions, which hold its callers' keys and names, and change no reply.
_OF_A_GATEWAY = re.compile(r"(extra_)?headers|metadata|litellm_\w+|proxy_server_request|secret_fields|api_base")
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}
_NO_REQUEST = "The stream came with no request, so this one is made up from its calls."
NO_HISTORY = "The turns that the server had kept for previous_response_id are left out."


def log_paths(logs: Logs) -> list[Path]:
    """A folder stands for the files in it."""
    paths = [Path(log).expanduser() for log in ([logs] if isinstance(logs, str | Path) else logs)]
    inside = (sorted(path.glob("[!.]*")) if path.is_dir() else [path] for path in paths)
    return list(dict.fromkeys(file for files in inside for file in files if not file.is_dir()))


def read_logs(paths: list[Path]) -> Iterator[Entry]:
    """Requests that wait for a reply in another record come last."""
    with contextlib.closing(_Pairing()) as pairing:
        for record in (record for path in paths for record in records_in(path)):
            if isinstance(record, LeftOut):
                yield record
                continue
            place, value = record
            try:
                parts = parts_of(as_mapping(value))
            except (ValueError, RecursionError) as error:
                yield _unreadable(place, Parts(), error)
                continue
            is_answered = parts.reply is not None or parts.text is not None or parts.status is not None
            if left_out := _left_out(place, parts, isinstance(value, dict), is_answered):
                yield left_out
                pairing.forget(parts)
            elif parts.request is not None and is_answered:
                yield _entry(place, parts)
            else:
                yield from pairing.add((place, parts))
        yield from pairing.unpaired()


def no_requests(paths: list[Path], left_out: list[LeftOut]) -> InputError:
    if unreadable := [each for each in left_out if each.kind == "unreadable"]:
        return InputError(f"no request could be read: {unreadable[0].place}: {unreadable[0].why}")
    return InputError(f"{', '.join(map(str, paths)) or 'the log'}: holds no request for {', '.join(ENDPOINTS)}")


def _left_out(place: Place, parts: Parts, is_mapping: bool, is_answered: bool) -> LeftOut | None:
    is_ours = endpoint_of_path(parts.path)
    if parts.method != "POST" or (
        parts.path and parts.request is None and not is_ours and not parts.is_for_another_api
    ):
        return LeftOut(place, parts.own_id, "no request to a model", "noise")
    if parts.is_for_another_api or (parts.endpoint and parts.endpoint not in ENDPOINTS):
        return LeftOut(place, parts.own_id, f"for {parts.path or parts.endpoint}", "other")
    if not is_mapping:
        return LeftOut(place, None, "expected a request body, or a record that holds one")
    if parts.request is None and not is_answered:
        return LeftOut(place, parts.own_id, "not a request: it has none of the keys messages, prompt, input")
    return None


class _Pairing:
    """Joins requests and replies that were logged apart, as in a batch's two files. They wait on disk."""

    def __init__(self) -> None:
        self._waiting = sqlite3.connect("")  # a temporary file that no other process can open
        self._waiting.execute("create table halves (id text, is_request, half)")
        self._waiting.execute("create index by_id on halves (id)")
        self._nameless: _Half | None = None
        self._unanswered = 0
        self._is_first = True

    def close(self) -> None:
        self._waiting.close()

    def forget(self, parts: Parts) -> None:
        """The reply to a request that was left out is not a further fault."""
        if parts.own_id is not None and parts.reply is None:
            self._waiting.execute("insert into halves values (?, true, null)", (repr(parts.own_id),))

    def add(self, half: _Half) -> Iterator[Entry]:
        parts, is_request = half[1], half[1].request is not None
        if parts.own_id is None:
            yield from self._add_nameless(half)
            return
        query = "select rowid, half from halves where id = ? and is_request = ?"
        if mate := self._waiting.execute(query, (repr(parts.own_id), not is_request)).fetchone():
            self._waiting.execute("delete from halves where rowid = ?", mate[:1])
            if mate[1]:
                yield _joined(half, pickle.loads(mate[1])) if is_request else _joined(pickle.loads(mate[1]), half)
        else:
            row = (repr(parts.own_id), is_request, pickle.dumps(half))
            self._waiting.execute("insert into halves values (?, ?, ?)", row)

    def _add_nameless(self, half: _Half) -> Iterator[Entry]:
        """A reply with no id belongs to the request before it, if no other is waiting."""
        before, self._nameless = self._nameless, None
        if half[1].request is not None:
            self._nameless, self._unanswered, self._is_first = half, self._unanswered + 1, False
        elif before and self._unanswered == 1:
            yield _joined(before, half)
            before, self._unanswered = None, 0
        elif self._is_first and half[1].reply is not None and not half[1].path:
            yield _entry(*half)
        else:
            self._unanswered = max(self._unanswered - 1, 0)
            yield LeftOut(half[0], None, "a reply with no request, and no id to find one by")
        if before:
            yield _entry(*before)

    def unpaired(self) -> Iterator[Entry]:
        if self._nameless:
            yield _entry(*self._nameless)
        for is_request, stored in self._waiting.execute("select is_request, half from halves where half is not null"):
            place, parts = pickle.loads(stored)
            why = "a reply whose request is not in the log; for a batch, give its input file too"
            yield _entry(place, parts) if is_request else LeftOut(place, parts.own_id, why)


def _joined(request: _Half, answer: _Half) -> Entry:
    came = {key: getattr(answer[1], key) for key in ("status", "reply", "text")}
    return _entry(request[0], dataclasses.replace(request[1], **came))


def _unreadable(place: Place, parts: Parts, error: Exception) -> LeftOut:
    too_deep = isinstance(error, RecursionError)
    return LeftOut(place, parts.own_id, f"nested deeper than the limit of {MAX_DEPTH}" if too_deep else str(error))


def _entry(place: Place, parts: Parts) -> Entry:
    try:
        is_answer = parts.reply is not None and parts.status in (None, 200)
        by_reply, replies = read_replies(parts.reply) if is_answer else ("", ())
        if parts.request is None and not replies:
            raise ValueError("a reply with no request, and nothing that the model wrote")
        if parts.request is None:
            return Logged(place, None, "chat", _request_for(replies[0]), replies=replies, note=_NO_REQUEST)
        body = as_sent({"request": parts.request})["request"]
    except (ValueError, RecursionError) as error:
        return _unreadable(place, parts, error)
    endpoint = endpoint_of_path(parts.path) or parts.endpoint or endpoint_of_body(body)
    if by_reply == "messages" and endpoint == "chat" and not parts.path:
        endpoint = by_reply
    if "redacted-by-litellm" in [as_mapping(each).get("content") for each in as_list(body.get("messages"))[:1]]:
        return LeftOut(place, parts.own_id, "LiteLLM left its messages out (turn_off_message_logging)")
    request = {
        key: value
        for key, value in body.items()
        if key not in (*SET_BY_EVALKIT, "background")
        and not (_OF_A_GATEWAY.fullmatch(key) or SECRET_KEY.fullmatch(key))
    }
    note = ""
    if request.pop("previous_response_id", None):
        request["input"], note = _standing_alone(request), NO_HISTORY
    model = str(body.get("model") or "")
    return Logged(
        place,
        parts.own_id,
        endpoint,
        request,
        parts.status,
        replies,
        parts.text,
        model,
        note,
        body.get("stream") is True,
    )


def _request_for(reply: Reply) -> dict[str, Any]:
    tools: dict[str, dict[str, Any]] = {}
    for call in reply.tool_calls:
        for key, value in as_mapping(parsed_or_text(call.arguments)).items():
            tools.setdefault(call.name, {})[key] = {"type": _JSON_TYPES.get(type(value), "null")}
        tools.setdefault(call.name, {})
    offered = [function_tool(name, {"type": "object", "properties": keys}) for name, keys in tools.items()]
    return {"messages": [{"role": "user", "content": "Go on."}]} | ({"tools": offered} if offered else {})


def _standing_alone(request: dict[str, Any]) -> Any:
    """A server that never saw the earlier turns takes a result only after a call."""
    items = as_list(request.get("input"))
    results = [item for item in map(as_mapping, items) if item.get("type") == "function_call_output"]
    name = next(iter(ENDPOINTS["responses"].demands(request).tools), "look")
    calls = [{"type": "function_call", "call_id": r.get("call_id"), "name": name, "arguments": "{}"} for r in results]
    return [{"role": "user", "content": "Go on."}, *calls, *items] if calls else request.get("input")
