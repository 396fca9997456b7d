"""Splits a file into records: JSON Lines as a stream, and anything else as pasted or saved text."""

import base64
import gzip
import itertools
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from evalkit.core import InputError
from evalkit.formats import MAX_DEPTH
from evalkit.formats.yaml_dialect import MAX_FILE_BYTES
from evalkit.protocol.endpoints import as_list, as_mapping
from evalkit.sources.traffic.curl import read_curl
from evalkit.sources.traffic.entries import LeftOut, Place

LINES_SUFFIXES = (".jsonl", ".ndjson")
MAX_DOCUMENT_BYTES = 256 * 2**20
Record = tuple[Place, Any]
_GZIP_MAGIC = b"\x1f\x8b"
_JSON_LINE = re.compile(rb"(?!\s)[^{]*\{.*\}\s*")  # a logger may put a time or a level in front
_PASTED_LINE = re.compile(rb"(data|event):|[^{]*\bcurl |\[\s*(\{|$)")
_START = re.compile(
    r"(?P<curl>(?:^|[$>%#] )[ \t]*curl(?:\.exe)?\s)|^(?P<events>data|event):|(?:^|\A\s+)(?=\{|\[\s*\{)", re.MULTILINE
)
_EVENTS = re.compile(r"(?:(?:(?:data|event|id|retry)?:.*)?(?:\n|\Z))*")


def records_in(path: Path) -> Iterator[Record | LeftOut]:
    try:
        with _opened(path) as file:
            if _holds_lines(path, file):
                yield from _lines(path, file)
                return
            data = file.read(MAX_DOCUMENT_BYTES + 1)
        if len(data) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{path}: past the limit of {MAX_DOCUMENT_BYTES // 2**20} MiB; JSON Lines have no limit")
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    yield from _pasted(path, text.replace("\r\n", "\n"))


def _opened(path: Path) -> IO[bytes] | gzip.GzipFile:
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: not a file; save the log to one, since it may be read twice")
    with path.open("rb") as file:
        is_packed = file.read(2) == _GZIP_MAGIC
    return gzip.open(path) if is_packed else path.open("rb")


def _holds_lines(path: Path, file: IO[bytes] | gzip.GzipFile) -> bool:
    if set(LINES_SUFFIXES) & set(map(str.lower, path.suffixes)):
        return True
    first = list(itertools.islice(filter(bytes.strip, iter(lambda: file.readline(MAX_FILE_BYTES), b"")), 5))
    file.seek(0)
    return sum(bool(_JSON_LINE.fullmatch(line)) for line in first) > 1 and not any(map(_PASTED_LINE.match, first))


def _lines(path: Path, file: IO[bytes] | gzip.GzipFile) -> Iterator[Record | LeftOut]:
    number = 0
    try:
        for number, line in enumerate(iter(lambda: file.readline(MAX_FILE_BYTES + 1), b""), start=1):
            if len(line) > MAX_FILE_BYTES:
                while line and not line.endswith(b"\n"):
                    line = file.readline(MAX_FILE_BYTES)
                yield LeftOut(Place(path, number), None, f"longer than the limit of {MAX_FILE_BYTES // 2**20} MiB")
            elif line.strip():
                yield _line(Place(path, number), line)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield LeftOut(Place(path, number + 1), None, "the packed file breaks off here, and the rest is lost")


def _line(place: Place, line: bytes) -> Record | LeftOut:
    try:
        text = line.decode("utf-8-sig")
        return place, json.loads(text if text.startswith("[{") else text[max(text.find("{"), 0) :])
    except (ValueError, RecursionError) as error:
        return LeftOut(place, None, _worded(error))


def _worded(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}: not one whole JSON value"
    if isinstance(error, UnicodeDecodeError):
        return "not UTF-8 text"
    return f"nested deeper than the limit of {MAX_DEPTH}" if isinstance(error, RecursionError) else str(error)


def _pasted(path: Path, text: str) -> Iterator[Record | LeftOut]:
    """Curl commands, JSON values and event streams, in any order. Prose and HTTP headers between them are passed."""
    position, counted, number = 0, 0, 1
    while found := _START.search(text, position):
        start = found.start() if found["events"] else found.end()
        number, counted = number + text.count("\n", counted, start), start
        place = Place(path, number)
        try:
            if found["events"]:
                events = re.split(r"(?<=\[DONE\])$", _EVENTS.match(text, start)[0], flags=re.MULTILINE)[0]  # type: ignore[index]
                position = start + len(events)
                yield place, {"response": events}
            elif found["curl"]:
                record, position = read_curl(text, start, path.parent)
                yield place, record
            else:
                value, position = json.JSONDecoder().raw_decode(text, start)
                yield from _entries(place, value)
        except (ValueError, RecursionError) as error:
            position = start + 1
            where = place._replace(number=error.lineno) if getattr(error, "doc", None) is text else place  # type: ignore[union-attr]
            yield LeftOut(where, None, _worded(error))


def _entries(place: Place, value: Any) -> Iterator[Record]:
    archived = as_mapping(as_mapping(value).get("log")).get("entries")
    if not isinstance(archived, list) and not isinstance(value, list):
        yield place, value
        return
    for number, entry in enumerate(as_list(value if archived is None else archived), start=1):
        yield Place(place.file, number, "entry"), entry if archived is None else _from_har(as_mapping(entry))


def _from_har(entry: dict[str, Any]) -> dict[str, Any]:
    request, response = as_mapping(entry.get("request")), as_mapping(entry.get("response"))
    content = as_mapping(response.get("content"))
    text = str(content.get("text") or "")
    return {
        "method": request.get("method"),
        "url": request.get("url"),
        "body": as_mapping(request.get("postData")).get("text"),
        "status": response.get("status"),
        "response": base64.b64decode(text).decode(errors="replace") if content.get("encoding") == "base64" else text,
    }
