"""A text with the place marked at which it first differs from another."""

import re
from typing import NamedTuple

from evalkit.core import shared_start

_BEFORE, _MARKED, _AFTER = 600, 60, 600  # characters shown
NOTHING = "(nothing)"


class Marked(NamedTuple):
    before: str
    mark: str = ""
    after: str = ""


def marked(text: str, start: int | None = None, end: int | None = None) -> Marked:
    """Cut down around the mark, which is never empty: a text that stops short has its end marked."""
    if start is None:
        return Marked(_head(text, _BEFORE + _AFTER) or NOTHING)
    end = min(len(text) if end is None else end, start + _MARKED)
    before = text[:start] if start <= _BEFORE else f"…{text[start - _BEFORE : start]}"
    return Marked(before, text[start:end] or ("(ends)" if text else NOTHING), _head(text[end:], _AFTER))


def _head(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"


def marked_against(text: str, other: str) -> Marked:
    """From the first character that differs, up to an ending that the two share."""
    if text == other:
        return marked(text)
    start = shared_start(text, other)
    ending = shared_start(text[start:][::-1], other[start:][::-1])
    # Whole words are easier to read, and a pure omission marks the character that stands in its place.
    word = re.search(r"\w{1,20}\Z", text[max(start - 20, 0) : start])
    is_inside = word and (text[start : start + 1].isalnum() or other[start : start + 1].isalnum())
    end = max(len(text) - ending, start + 1)
    rest = re.match(r"\w{1,20}", text[end:]) if text[end - 1 : end].isalnum() else None
    return marked(text, start - (len(word[0]) if word and is_inside else 0), end + (len(rest[0]) if rest else 0))
