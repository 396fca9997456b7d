"""HTTP archives, as browsers and proxies export them."""

import base64
from typing import Any

from evalkit.protocol.endpoints import as_mapping
from evalkit.sources.traffic.entries import Format, Found

FORMAT = Format("a HAR file")


def read_entry(entry: dict[str, Any]) -> Found:
    request, response = as_mapping(entry.get("request")), as_mapping(entry.get("response"))
    return Found(
        FORMAT,
        path=str(request.get("url") or ""),
        method=str(request.get("method")),
        status=response.get("status"),
        request=_text(as_mapping(request.get("postData"))) or "",
        reply=_text(as_mapping(response.get("content"))),
    )


def _text(content: dict[str, Any]) -> str | None:
    text = str(content.get("text") or "")
    return (base64.b64decode(text).decode(errors="replace") if content.get("encoding") == "base64" else text) or None
