"""JSON access logs of nginx and Envoy, whose keys are named after their variables; and `evalkit capture`'s file."""

import re
from collections.abc import Iterator
from typing import Any

from evalkit.sources.traffic.bodies import is_reply, is_request, unpacked
from evalkit.sources.traffic.entries import Format, Found

NGINX, ENVOY, CAPTURE = Format("an nginx access log"), Format("an Envoy access log"), Format("an evalkit capture")
CAPTURE_KEY = "evalkit_capture"  # its value is the version of the format
_REQUEST_LINE = re.compile(r"([A-Z]+) (\S+) HTTP/[\d.]+")
_NO_BODY = {
    NGINX: "the log holds no body; log $request_body, and raise client_body_buffer_size above your largest request",
    ENVOY: "the log holds no body; have a filter put it in the dynamic metadata, and log that as request_body",
}


def read(record: dict[str, Any]) -> Iterator[Found]:
    def first(*keys: str) -> Any:
        return next((record[key] for key in keys if record.get(key) not in (None, "", "-")), None)

    if CAPTURE_KEY in record:
        found = Found(CAPTURE, record["id"], path=record["path"], method=record["method"], status=record["status"])
        found.request, found.reply, found.problem = first("request") or "", first("response"), first("problem") or ""
        yield found
        return
    line = _REQUEST_LINE.fullmatch(record["request"]) if isinstance(record.get("request"), str) else None
    if line or ("request_method" in record and record.keys() & {"request_uri", "uri"}):
        method, path = line.groups() if line else (record["request_method"], first("request_uri", "uri"))
        found = Found(NGINX, first("request_id"), path=str(path), method=str(method), status=first("status"))
    elif {"response_code", "method", "path"} <= record.keys():
        found = Found(ENVOY, first("request_id", "x_request_id", "x-request-id"), status=first("response_code"))
        found.path, found.method = str(record["path"]), str(record["method"])
    else:
        return
    # Whoever writes the log's format names these two.
    others = [value for key, value in record.items() if not re.search("resp|reply|upstream", key)]
    found.request = first("request_body") or next(filter(is_request, map(unpacked, others)), None)
    found.reply = first("response_body", "resp_body") or next(filter(is_reply, map(unpacked, record.values())), None)
    found.problem = "" if found.request else _NO_BODY[found.format]
    yield found
