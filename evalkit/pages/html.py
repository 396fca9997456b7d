"""A page as one HTML file that works offline, and some of its blocks as a notebook's output."""

import base64
import functools
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import jinja2

from evalkit.pages.model import Block, Page
from evalkit.pages.style import VERDICT_TINTS
from evalkit.pages.text import visible

PAGE_FILES = Path(__file__).parent / "templates"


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
    environment.globals["tints"] = VERDICT_TINTS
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
    """With its styles inline, since a notebook that is not trusted drops a style sheet."""
    return _templates().get_template("output.html").render(shown=blocks)
