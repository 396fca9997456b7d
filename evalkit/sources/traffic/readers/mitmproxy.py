"""mitmproxy's own file: one flow after another, each a typed netstring of the form LENGTH:DATA and a letter of type."""

import re
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from evalkit.protocol.endpoints import as_mapping
from evalkit.sources.traffic.bodies import MAX_RECORD_BYTES, body_text, endpoint_of_path
from evalkit.sources.traffic.entries import Format, Found, Place

FORMAT = Format("mitmproxy's flows")
_LENGTH = re.compile(rb"(\d{1,12}):")
_DAMAGED = "the file is damaged or breaks off here, and the rest is lost"


def opens(head: bytes) -> bool:
    return bool(re.match(rb"\d+:\d+:[a-z_]+[;,]", head))


def read(path: Path, file: BufferedIOBase) -> Iterator[tuple[Place, Found]]:
    number = 0
    while length := _length(file):
        place = Place(path, number := number + 1, "flow")
        if not length.isdigit():
            yield place, Found(FORMAT, problem=_DAMAGED)
            return
        if int(length) > 2 * MAX_RECORD_BYTES:
            file.seek(int(length) + 1, 1)
            yield place, Found(FORMAT, problem=f"larger than the limit of {MAX_RECORD_BYTES // 2**19} MiB")
            continue
        data = length + b":" + file.read(int(length) + 1)
        try:
            yield place, _found(as_mapping(next(_values(memoryview(data)))))
        except (ValueError, TypeError, RecursionError):
            yield place, Found(FORMAT, problem=_DAMAGED)
            return


def _length(file: BufferedIOBase) -> bytes:
    digits = b""
    while len(digits) < 13 and (byte := file.read(1)) not in (b":", b""):
        digits += byte
    return digits


def _values(data: memoryview) -> Iterator[Any]:
    """Only whole numbers, lists and mappings are read. All else stays bytes."""
    at = 0
    while at < len(data):
        if not (found := _LENGTH.match(data, at)) or (end := found.end() + int(found[1])) >= len(data):
            raise ValueError
        inner, kind, at = data[found.end() : end], chr(data[end]), end + 1
        if kind == "}":
            pairs = _values(inner)
            yield {str(key, "ascii", "replace"): value for key, value in zip(pairs, pairs, strict=True)}
        else:
            yield list(_values(inner)) if kind == "]" else int(bytes(inner)) if kind == "#" else bytes(inner)


def _found(flow: dict[str, Any]) -> Found:
    request, response = as_mapping(flow.get("request")), as_mapping(flow.get("response"))
    path, method = (str(request.get(key, b""), errors="replace") for key in ("path", "method"))
    found = Found(FORMAT, path=path, method=method, status=response.get("status_code"))
    try:
        found.request = body_text(request.get("content", b""), request.get("headers", []))
        if endpoint_of_path(path.partition("?")[0]) or found.request.startswith("{"):
            found.reply = body_text(response.get("content", b""), response.get("headers", [])) or None
    except ValueError as error:
        found.problem = str(error)
    return found
