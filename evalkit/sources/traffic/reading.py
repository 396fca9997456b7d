"""From files to requests with their replies, as a stream. A record that cannot be read is named, and the rest go on."""

import contextlib
import re
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from evalkit.core import EvalkitError, InputError, counted, listed
from evalkit.formats import SET_BY_EVALKIT
from evalkit.formats.steps import as_sent
from evalkit.protocol.endpoints import ENDPOINTS, as_mapping
from evalkit.protocol.endpoints.fields import defined_fields
from evalkit.sources.traffic.bodies import endpoint_of_body, endpoint_of_path, is_request, other_api, unpacked
from evalkit.sources.traffic.decoding import Decoder
from evalkit.sources.traffic.entries import Entry, Format, Found, LeftOut, Logged, Place
from evalkit.sources.traffic.files import Logs, log_paths, records_in, why_unreadable
from evalkit.sources.traffic.history import Histories, answers_a_call
from evalkit.sources.traffic.pairing import ById, ByOrder, Half
from evalkit.sources.traffic.readers import READERS, json_log
from evalkit.sources.traffic.replies import is_stream, read_replies

_MALFORMED = (ValueError, RecursionError, LookupError, TypeError, AttributeError)
_FIELD_NAME = re.compile(r"[@_]?[A-Za-z][A-Za-z_.-]{0,38}\d{0,3}")  # any other key may be somebody's data
_MOST_JUNK, _MOST_NAMES = 1000, 200
_HOW_TO_GO_ON = (
    "If it is JSON, name its fields, as in --field request=KEY --field response=KEY. "
    "Or record your traffic with `evalkit capture`"
)
_NO_REQUEST = f"not a request in any format that evalkit reads. {_HOW_TO_GO_ON}"
_NO_HISTORY = "the turns that the server had kept for previous_response_id"


class Log:
    """One or more files of traffic. It may be read more than once, and its counts are those of the last reading."""

    def __init__(self, logs: Logs, model: str, fields: dict[str, str] | None = None) -> None:
        self.paths, self._named, self._decoder = log_paths(logs), json_log.named_fields(fields or {}), Decoder(model)
        self.formats, self.lacks = Counter[Format](), Counter[str]()
        self.dropped = Counter[str]()  # fields of requests

    def __iter__(self) -> Iterator[Entry]:
        """Requests that wait for a reply in another record come last."""
        for counts in (self.formats, self.lacks, self.dropped):
            counts.clear()
        try:
            # A temporary file that no other process can open, and that goes with this one.
            with contextlib.closing(sqlite3.connect("")) as database:
                by_id, histories = ById(database), Histories(database)
                for path in self.paths:
                    for half in self._halves(path, by_id):
                        yield half if isinstance(half, LeftOut) else self._entry(*half, histories)
                yield from (self._entry(*half, histories) for half in by_id.rest())
        except sqlite3.OperationalError as error:
            raise EvalkitError(f"{tempfile.gettempdir()}: {error}") from None

    def notes(self) -> list[str]:
        """Which readers were used, and what did not reach the cases."""
        names = [f"{each.name} ({counted(count, 'record')})" for each, count in self.formats.most_common()]
        notes = [f"Read as {name}." for name in names[:5]] + [f"And in {len(names) - 5} more ways."] * (len(names) > 5)
        notes += [
            f"{counted(n, 'request')} cannot be fully judged: the log lacks {what}." for what, n in self.lacks.items()
        ]
        if self.dropped:
            dropped = listed([name for name, _ in self.dropped.most_common()], 30)
            notes.append(f"Dropped from the requests, as personal or not defined by the endpoint: {dropped}.")
        return notes

    def without_requests(self, left_out: list[LeftOut]) -> InputError:
        if unreadable := [each for each in left_out if each.kind == "unreadable"]:
            return InputError(f"no request could be read: {unreadable[0].place}: {unreadable[0].why}")
        return InputError(
            f"{listed(list(map(str, self.paths))) or 'the log'}: holds no request for {', '.join(ENDPOINTS)}"
        )

    def _halves(self, path: Path, by_id: ById) -> Iterator[Half | LeftOut]:
        by_order, read, junk = ByOrder(), 0, 0
        for half in (half for record in records_in(path) for half in self._found(record)):
            if isinstance(half, LeftOut):
                yield half
                if (junk := junk + 1) > _MOST_JUNK + read:
                    why = f"most records up to here cannot be read, so the rest of the file was not. {_HOW_TO_GO_ON}"
                    yield LeftOut(half.place._replace(number=half.place.number + 1), None, why)
                    break
                continue
            read, found = read + 1, half[1]
            if (found.is_answered and (found.request is not None or found.problem or found.other)) or (
                found.request is None and not found.is_answered
            ):
                yield half
            else:
                yield from (by_order if found.own_id is None and found.thread is None else by_id).add(half)
        yield from by_order.rest()
        if not read and not junk and path.stat().st_size > 100:  # smaller, it is an empty log, packed or not
            yield LeftOut(Place(path, 1), None, f"the file holds {_NO_REQUEST.replace('not a', 'no')}")

    def _found(self, record: tuple[Place, Any] | LeftOut) -> Iterator[Half | LeftOut]:
        if isinstance(record, LeftOut):
            yield record
            return
        place, value = record
        try:
            if not isinstance(value, Found | dict):
                raise ValueError("expected a request body, or a record that holds one")
            if not (all_found := [value] if isinstance(value, Found) else self._read(value)):
                raise ValueError(_NO_REQUEST)
            yield from [(place, _tidied(found)) for found in all_found]
        except _MALFORMED as error:
            yield LeftOut(place, None, why_unreadable(error))

    def _read(self, record: dict[str, Any]) -> list[Found]:
        for reader in () if self._named else READERS:
            if found := list(reader(record)):
                return found
        return list(filter(None, [json_log.read(record, self._named)]))

    def _entry(self, place: Place, found: Found, histories: Histories) -> Entry:
        if len(self.formats) < _MOST_NAMES or found.format in self.formats:
            self.formats[found.format] += 1
        if found.other:
            return LeftOut(place, found.own_id, found.other, "other")
        try:
            return self._logged(place, found, histories)
        except _MALFORMED as error:
            return LeftOut(place, found.own_id, why_unreadable(error))

    def _logged(self, place: Place, found: Found, histories: Histories) -> Logged:
        if found.problem or not isinstance(found.request, dict):
            raise ValueError(found.problem or _why_no_request(found))
        is_answer = found.reply is not None and found.status in (None, 200)
        by_reply, replies = read_replies(found.reply) if is_answer else ("", ())
        body = as_sent({"request": found.request})["request"]
        endpoint = endpoint_of_path(found.path) or found.endpoint or endpoint_of_body(body)
        if by_reply == "messages" and endpoint == "chat" and not found.path:
            endpoint = by_reply
        request = defined_fields(endpoint, body)
        dropped = [name if _FIELD_NAME.fullmatch(name) else "(an odd key)" for name in body if name not in request]
        self.dropped.update(name for name in dropped if len(self.dropped) < _MOST_NAMES or name in self.dropped)
        is_garbled = found.skips_special_tokens and self._decoder.answers_with_special_tokens
        text = self._decoder.text(found.tokens) or (None if is_garbled else found.text)
        lacks = [found.format.lacks, found.lacks, "" if text else found.needs_tokens]
        if endpoint == "responses":
            if replies and replies[0].id:
                histories.add(body, replies[0])
            if request.get("previous_response_id") and (whole := histories.whole_input(body)):
                request["input"] = whole
            elif request.get("previous_response_id") or request.get("conversation"):
                if answers_a_call(body):
                    raise ValueError(f"it answers a call, and the log lacks {_NO_HISTORY}")
                lacks.append(_NO_HISTORY)
        if found.format.lacks and not request.get("tools") and any(reply.tool_calls for reply in replies):
            replies = ()  # without its tools, the call would be taken for a fault of vLLM's
        self.lacks.update(filter(None, lacks))
        for key in (*SET_BY_EVALKIT, "background", "previous_response_id", "conversation"):
            request.pop(key, None)
        model, was_streamed = str(body.get("model") or ""), None if body.get("stream") is None else bool(body["stream"])
        was_streamed = True if replies and is_stream(found.reply) else was_streamed
        came = found.status, replies, text, found.is_cut
        return Logged(place, found.own_id, endpoint, request, *came, model, tuple(filter(None, lacks)), was_streamed)


def _tidied(found: Found) -> Found:
    """With plain values, and marked if it is for another endpoint. A path may hold a key, so it is never quoted."""
    found.own_id, found.thread = (
        each if type(each) in (str, int) and each != "" else None for each in (found.own_id, found.thread)
    )
    found.status = int(str(found.status)) if re.fullmatch(r"[0-5]\d{0,2}", str(found.status), re.ASCII) else None
    found.path, found.request = urlsplit(found.path).path, unpacked(found.request)
    body = as_mapping(found.request)
    if found.method.upper() != "POST":
        found.other = "not a POST"
    elif found.path and not endpoint_of_path(found.path):
        is_a_reply = found.request is None and found.reply is not None
        if word := other_api(found.path):
            found.other = f"for {word}"
        elif not is_request(body) and not is_a_reply:
            found.other = found.other or "for another endpoint"
    elif not found.path and "input" in body and _is_for_embeddings(body, as_mapping(unpacked(found.reply))):
        found.other = "for embedding"
    return found


def _is_for_embeddings(body: dict[str, Any], reply: dict[str, Any]) -> bool:
    return bool(body.keys() & {"encoding_format", "dimensions"}) or reply.get("object") == "list"


def _why_no_request(found: Found) -> str:
    if found.request:
        return "its request is not one whole JSON object; the log may have cut it short"
    if found.request is None and (found.reply is not None or found.text is not None):
        return "a reply whose request is not in the log, or is one of several; a batch needs its input file too"
    return f"the record holds no request body. {_HOW_TO_GO_ON}"
