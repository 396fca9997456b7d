"""Writes the requests that pass the proxy, and their replies, as JSON Lines. No header and no query is kept."""

import contextlib
import json
import os
import re
import secrets
import stat
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.core import InputError
from evalkit.core.paths import writing
from evalkit.core.redaction import Redactor, redactor
from evalkit.protocol.endpoints import ENDPOINTS, as_mapping
from evalkit.protocol.endpoints.fields import ALL_FIELDS, PERSONAL
from evalkit.sources.traffic.bodies import body_text, endpoint_of_path, other_api, unpacked
from evalkit.sources.traffic.readers.access_logs import CAPTURE_KEY
from evalkit.sources.traffic.replies import events_of

Headers = list[tuple[str, str]]
_VERSION = 1
_CREDENTIAL = re.compile("auth|key|token|secret|cookie|signature|password", re.IGNORECASE)
_VALUE = re.compile(r"[^\s;=&,]{8,}")


class Passed(NamedTuple):
    method: str
    target: str  # the path, with its query
    headers: Headers
    body: bytes
    status: int
    reply_headers: Headers
    reply: bytes


class CaptureFile:
    """Each record is one write to the end of the file, so a kill loses none that was written."""

    def __init__(self, path: Path, descriptor: int) -> None:
        self.path, self.count, self._descriptor, self._lock = path, 0, descriptor, threading.Lock()

    def add(self, passed: Passed) -> None:
        record = _record(passed)
        line = memoryview(json.dumps(record).encode() + b"\n")
        with self._lock, writing(self.path):
            while line:
                line = line[os.write(self._descriptor, line) :]
            self.count += "request" in record


@contextlib.contextmanager
def capture_file(path: Path) -> Iterator[CaptureFile]:
    """An earlier capture is added to."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
    try:
        if stat.S_ISREG((facts := os.fstat(descriptor)).st_mode):
            if not f'{{"{CAPTURE_KEY}"'.encode().startswith(os.pread(descriptor, len(CAPTURE_KEY) + 3, 0)):
                raise InputError(f"{path} holds something other than a capture; choose another file")
            os.fchmod(descriptor, 0o600)
            if facts.st_size and os.pread(descriptor, 1, facts.st_size - 1) != b"\n":
                os.write(descriptor, b"\n")  # the last write was cut short
        yield CaptureFile(path, descriptor)
    finally:
        os.close(descriptor)


def _record(passed: Passed) -> dict[str, Any]:
    path, _, query = passed.target.partition("?")
    endpoint = endpoint_of_path(path) if passed.method == "POST" else None
    record: dict[str, Any] = {
        CAPTURE_KEY: _VERSION,
        "id": f"captured-{secrets.token_hex(5)}",
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "method": passed.method,
        # A gateway may take its key in the path.
        "path": f"/v1{ENDPOINTS[endpoint].path}" if endpoint else f"/{other_api(path)}",
        "status": passed.status,
    }
    if not endpoint:
        return record
    clean = _redactor_for(passed.headers + passed.reply_headers, query)
    try:
        if not isinstance(body := unpacked(body_text(passed.body, passed.headers)), dict):
            raise ValueError("its request is no JSON object")
        kept = {key: value if key in ALL_FIELDS - PERSONAL else None for key, value in body.items()}
        record["request"] = clean.value(kept, "request")
        if passed.status == 200 and passed.reply:
            reply = unpacked(body_text(passed.reply, passed.reply_headers))
            events = _without_personal(events_of(reply))
            record["response"] = (
                clean.value(events, "deltas") if isinstance(reply, str) else clean.value(events[0], "body")
            )
    except (ValueError, LookupError, RecursionError) as error:
        record["problem"] = str(error) if type(error) is ValueError else "a body could not be read"
    return record


def _without_personal(events: list[Any]) -> list[Any]:
    """A Responses reply repeats the request's fields."""
    for holder in (each for event in map(as_mapping, events) for each in (event, as_mapping(event.get("response")))):
        for key in PERSONAL & holder.keys():
            del holder[key]
    return events


def _redactor_for(headers: Headers, query: str) -> Redactor:
    """An agent may read its own key from a file, and so put it in a prompt."""
    sent = [value for name, value in headers if _CREDENTIAL.search(name) and "tokens" not in name.lower()]
    sent += [pair.partition("=")[2] for pair in query.split("&") if _CREDENTIAL.search(pair.partition("=")[0])]
    values = (word for value in sent for word in _VALUE.findall(value))
    return redactor(frozenset(word for word in values if len(word) >= 16 or re.search(r"\d", word)))
