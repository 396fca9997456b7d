"""The templates of the Python files that go with an issue. Every value reaches them as a literal."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def rendered(name: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{name}.py.jinja").render(values)


def modules_in(expression: str) -> list[str]:
    return [name for name in ("jsonschema", "re") if f"{name}." in expression]
