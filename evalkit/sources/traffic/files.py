"""Finds a log's files, and splits each into records. Only pasted text and whole JSON documents are held in memory."""

import csv
import gzip
import io
import itertools
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evalkit.core import InputError
from evalkit.core.store.folder import MANIFEST
from evalkit.formats import MAX_DEPTH
from evalkit.protocol.endpoints import as_list, as_mapping
from evalkit.sources.traffic.bodies import MAX_RECORD_BYTES
from evalkit.sources.traffic.entries import Found, LeftOut, Place
from evalkit.sources.traffic.readers import har, mitmproxy, vllm_log
from evalkit.sources.traffic.readers.curl import FORMAT as CURL
from evalkit.sources.traffic.readers.curl import read_curl

Logs = str | Path | Iterable[str | Path]
Record = tuple[Place, Any]  # a JSON value, or a `Found` if the file's kind has told its reader
LINES_SUFFIXES = (".jsonl", ".ndjson")
MAX_DOCUMENT_BYTES = 256 * 2**20
_HEAD_BYTES = 2**20  # a file's kind is told from these
_GZIP_MAGIC = b"\x1f\x8b"
_JSON_LINE = re.compile(rb"(?!\s)[^{]*\{.*\}\s*")  # a logger may put a time or a level in front
_INDENTED_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?\s*[\[{]\r?\n")
_PASTED_LINE = re.compile(rb"(data|event):|[^{]*\bcurl |\[\s*(\{|$)")
_START = re.compile(
    r"(?P<curl>(?:^|[$>%#] )[ \t]*curl(?:\.exe)?\s)|^(?P<events>data|event):|(?:^|\A\s+)(?=\{|\[\s*\{)", re.MULTILINE
)
_EVENTS = re.compile(r"(?:data: ?(?!\[DONE\]).*\n?|(?:event|id|retry)?:.*\n?|\n)*+(?:data: ?\[DONE\])?")
_LIST_SIGN = re.compile(r"\s*([,\]]?)\s*")
_LIST_KEYS = ("data", "requests")  # under which an API gives or takes a list of records


def log_paths(logs: Logs) -> list[Path]:
    """A folder stands for the files in it and in the folders below, but for hidden ones and evalkit's results."""
    files: dict[Path, Path] = {}
    for log in [logs] if isinstance(logs, str | Path) else logs:
        if not (path := Path(log).expanduser()).exists():
            raise InputError(f"{path}: No such file")
        for file in _files_in(path, set()) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def _files_in(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() not in seen:  # a link may lead back up
        seen.add(folder.resolve())
        for path in sorted(path for path in folder.iterdir() if not path.name.startswith(".")):
            if not path.is_dir():
                yield path
            elif not os.path.exists(path / MANIFEST):  # noqa: PTH110 (a closed folder is named by the next call)
                yield from _files_in(path, seen)


def records_in(path: Path) -> Iterator[Record | LeftOut]:
    number = 0
    try:
        with _opened(path) as file:
            for record in _records(path, file):
                number = (record.place if isinstance(record, LeftOut) else record[0]).number
                yield record
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield LeftOut(Place(path, number + 1), None, "the packed file breaks off here, and the rest is lost")
    except csv.Error as error:
        yield LeftOut(Place(path, number + 1, "row"), None, f"{error}; the rest is lost")
    except UnicodeDecodeError:
        yield LeftOut(Place(path, number + 1), None, "not UTF-8 text; save it as UTF-8")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def _opened(path: Path) -> io.BufferedIOBase:
    if not path.is_file():
        raise InputError(f"{path}: not a file; save the log to one, since it may be read twice")
    with path.open("rb") as file:
        is_packed = file.read(2) == _GZIP_MAGIC
    return gzip.open(path) if is_packed else path.open("rb")


def _records(path: Path, file: io.BufferedIOBase) -> Iterator[Record | LeftOut]:
    head, suffixes = _head(file), set(map(str.lower, path.suffixes))
    first = list(itertools.islice(filter(bytes.strip, io.BytesIO(head)), 5))
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head.decode()
    if mitmproxy.opens(head):
        yield from mitmproxy.read(path, file)
    elif vllm_log.opens(head):
        yield from vllm_log.read((place, line.decode("utf-8-sig", "replace")) for place, line in _lines(path, file))
    elif ".csv" in suffixes:
        csv.field_size_limit(MAX_RECORD_BYTES)
        rows = csv.DictReader(io.TextIOWrapper(file, "utf-8-sig", newline=""), restkey="")  # type: ignore[type-var]
        yield from ((Place(path, number, "row"), row) for number, row in enumerate(rows, start=2))
    elif (suffixes & set(LINES_SUFFIXES) and not _INDENTED_DOCUMENT.match(head)) or (
        sum(bool(_JSON_LINE.fullmatch(line)) for line in first) > 1 and not any(map(_PASTED_LINE.match, first))
    ):
        yield from itertools.starmap(_line, _lines(path, file))
    elif _START.search(head.decode("utf-8-sig", "replace")):
        if len(data := file.read(MAX_DOCUMENT_BYTES + 1)) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{path}: past the limit of {MAX_DOCUMENT_BYTES // 2**20} MiB; JSON Lines have no limit")
        text = data.decode("utf-8-sig").replace("\r\n", "\n")
        del data
        yield from _pasted(path, text)
    elif len(first) == 1 and _JSON_LINE.fullmatch(first[0]):
        yield from itertools.starmap(_line, _lines(path, file))


def _head(file: io.BufferedIOBase) -> bytes:
    head = b""
    try:
        while len(head) < _HEAD_BYTES and (more := file.read1(_HEAD_BYTES)):
            head += more
    except EOFError:  # met again, and named, when the reading gets there
        pass
    file.seek(0)
    return head


def _lines(path: Path, file: io.BufferedIOBase) -> Iterator[tuple[Place, bytes]]:
    """A line past the limit is cut just after it."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_BYTES + 1), b""), start=1):
        rest = line
        while len(line) > MAX_RECORD_BYTES and rest and not rest.endswith(b"\n"):
            rest = file.readline(MAX_RECORD_BYTES)
        if line.strip():
            yield Place(path, number), line


def _line(place: Place, line: bytes) -> Record | LeftOut:
    if len(line) > MAX_RECORD_BYTES:
        return LeftOut(place, None, f"longer than the limit of {MAX_RECORD_BYTES // 2**20} MiB")
    try:
        text = line.decode("utf-8-sig")
        return place, json.loads(text if text.startswith("[{") else text[max(text.find("{"), 0) :])
    except (ValueError, RecursionError) as error:
        hint = "; in nginx, give log_format the option escape=json" if rb"\x22" in line else ""
        return LeftOut(place, None, why_unreadable(error) + hint)


def why_unreadable(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}: not one whole JSON value"
    if isinstance(error, UnicodeDecodeError):
        return "not UTF-8 text"
    if isinstance(error, RecursionError):
        return f"nested deeper than the limit of {MAX_DEPTH}"
    return str(error) if isinstance(error, ValueError) else "a field does not have the form that its format gives it"


def _pasted(path: Path, text: str) -> Iterator[Record | LeftOut]:
    """Curl commands, JSON values and event streams, in any order. Prose and HTTP headers between them are passed."""
    position, counted, number = 0, 0, 1
    while found := _START.search(text, position):
        start = found.start() if found["events"] else found.end()
        number, counted = number + text.count("\n", counted, start), start
        place, position = Place(path, number), start + 1
        try:
            if found["events"]:
                position = _EVENTS.match(text, start).end()  # type: ignore[union-attr]
                yield place, Found(CURL, reply=text[start:position])
            elif found["curl"]:
                command, position = read_curl(text, start, path.parent)
                yield place, command
            elif text[start] == "[":  # one entry at a time, so that a long list is never held whole
                for entry in itertools.count(1):
                    value, position = json.JSONDecoder().raw_decode(text, _LIST_SIGN.match(text, position).end())  # type: ignore[union-attr]
                    yield Place(path, entry, "entry"), value
                    if _LIST_SIGN.match(text, position)[1] == "]":  # type: ignore[index]
                        break
            else:
                value, position = json.JSONDecoder().raw_decode(text, start)
                yield from _entries(place, value)
        except (ValueError, RecursionError) as error:
            where = place._replace(number=error.lineno) if getattr(error, "doc", None) is text else place  # type: ignore[union-attr]
            yield LeftOut(where, None, why_unreadable(error))


def _entries(place: Place, document: dict[str, Any]) -> Iterator[Record]:
    archived = as_mapping(document.get("log")).get("entries")
    lists = (document.get(key) for key in _LIST_KEYS if not document.keys() & {"model", "messages"})
    entries = next((each for each in (archived, *lists) if isinstance(each, list)), None)
    if entries is None:
        yield place, document
    for number, entry in enumerate(as_list(entries), start=1):
        yield Place(place.file, number, "entry"), har.read_entry(as_mapping(entry)) if entries is archived else entry
