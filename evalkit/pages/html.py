"""What evalkit's HTML pages share: the style, and a renderer in which every value stays text."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from evalkit.pages.markdown import visible
from evalkit.pages.style import VERDICT_TINTS

PAGE_FILES = Path(__file__).parent / "templates"
AUDIT_PAGE = "audit.html"


def page_style() -> str:
    tints = "".join(f".{verdict} {{ --tint: {tint}; }}\n" for verdict, tint in VERDICT_TINTS.items())
    return tints + (PAGE_FILES / "report.css").read_text(encoding="utf-8")


def rendered(template: Path, **values: Any) -> str:
    loader = jinja2.FileSystemLoader([template.parent, PAGE_FILES])
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters |= {"base64": lambda data: base64.b64encode(data).decode(), "visible": visible}
    return environment.get_template(template.name).render(**values)
