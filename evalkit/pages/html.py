"""A page as one HTML file that works offline, and some of its blocks as a notebook's output."""

import base64
import functools
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from evalkit.core.notebook import from_the_notebook
from evalkit.core.redaction import redact
from evalkit.pages.model import Block, Page, Piece, Text, words
from evalkit.pages.style import VERDICT_TINTS
from evalkit.pages.text import visible

PAGE_FILES = Path(__file__).parent / "templates"
_IN_AN_EXPORT = {
    "p": ("<div>", "</div><div>&nbsp;</div>"),
    "h": ("<div><strong>", "</strong></div>"),
    "th": ("<td><b>", "</b></td>"),
}


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(PAGE_FILES)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters |= {
        "base64": lambda data: base64.b64encode(data).decode(),
        "visible": visible,
        "kind": lambda block: type(block).__name__,
    }
    environment.filters["longest_word"] = lambda line: max(map(len, " ".join(map(words, line)).split()), default=0)
    environment.globals |= {"tints": VERDICT_TINTS, "strong": lambda text: Piece(text, style="strong")}
    return environment


def as_html(page: Page) -> str:
    script = "\n".join((PAGE_FILES / name).read_text(encoding="utf-8") for name in page.scripts)
    return (
        _templates()
        .get_template("page.html")
        .render(
            page=page,
            style=(PAGE_FILES / "page.css").read_text(encoding="utf-8"),
            script=script,
            script_hash=hashlib.sha256(script.encode()).digest(),
            data=json.dumps(page.data, separators=(",", ":")).replace(
                "<", "\\u003c"
            ),  # so that no text ends the element
        )
    )


def as_output(blocks: Sequence[Block]) -> str:
    return _templates().get_template("output.html").render(shown=blocks)


class LinkedPath(type(Path())):  # type: ignore[misc]
    """A notebook shows it as a link."""

    def _repr_html_(self) -> str:
        return as_output([Text([Piece(redact(str(self)), quote(from_the_notebook(self)))])])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(redact(str(self)))


def for_export(html: str | bytes) -> str:
    """nbconvert's sanitizer prints the tags of paragraphs, headings and header cells as text. They get others."""
    from nbconvert.filters.strings import clean_html

    def allowed(tag: re.Match[str]) -> str:
        opening, closing = _IN_AN_EXPORT.get(tag[2][:1] if tag[2][1:].isdigit() else tag[2], ("", ""))
        return closing if tag[1] else opening

    html = re.sub(r"(?s)<style\b.*?</style>", "", html.decode() if isinstance(html, bytes) else str(html))
    return str(clean_html(re.sub(r"<(/?)(p|h[1-6]|th|thead|tbody)(?:\s[^<>]*)?>", allowed, html)))
