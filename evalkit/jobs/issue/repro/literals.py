"""Writes JSON values as Python source that a person can read and edit. Text stays text, whatever it holds."""

from typing import Any

_WIDTH = 110
_LONG_TEXT = 2000


class Code(str):
    """Source of ours, written as it is."""


def literal(value: Any, indent: int = 0, used: int = 0) -> str:
    """`used` is how much of the first line is taken already, beyond the indent."""
    if isinstance(value, Code):
        return str(value)
    if isinstance(value, str):
        return _text(value, indent, used)
    if isinstance(value, dict):
        items = [f"{key!r}: {literal(item, indent + 4, len(key) + 4)}" for key, item in value.items()]
        return _bracketed("{}", items, ",", indent, used)
    if isinstance(value, list):
        return _bracketed("[]", [literal(item, indent + 4) for item in value], ",", indent, used)
    return repr(value)


def _bracketed(brackets: str, items: list[str], separator: str, indent: int, used: int) -> str:
    line = brackets[0] + f"{separator} ".join(items) + brackets[1]
    if indent + used + len(line) <= _WIDTH and "\n" not in line:
        return line
    lines = "".join(f"{' ' * (indent + 4)}{item}{separator}\n" for item in items)
    return f"{brackets[0]}\n{lines}{' ' * indent}{brackets[1]}"


def _text(text: str, indent: int, used: int) -> str:
    if len(text) > _LONG_TEXT and (repeated := _as_repetition(text)):
        return repeated
    lines = text.splitlines(keepends=True)
    if len(lines) < 2 or indent + used + len(text) < _WIDTH:
        return repr(text)
    return _bracketed("()", list(map(repr, lines)), "", indent, _WIDTH)


def _as_repetition(text: str) -> str | None:
    """A padded prompt is one passage many times over."""
    middle = len(text) // 2
    period = text.find(text[middle : middle + 100], middle + 1, middle + 600) - middle
    if period < 1:
        return None
    passage = text[middle : middle + period]
    start = end = middle
    while start >= period and text.startswith(passage, start - period):
        start -= period
    while text.startswith(passage, end):
        end += period
    if end - start < len(text) // 2:
        return None
    return f"{text[:start]!r} + {passage!r} * {(end - start) // period} + {text[end:]!r}"
