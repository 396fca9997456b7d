"""Small pieces of wording that messages and reports share."""

import difflib
import itertools
import operator
import unicodedata
from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: list[str], most: int = 5) -> str:
    shown = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(unicodedata.normalize("NFKC", word).lower(), list(known), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def shared_start(first: str, second: str) -> int:
    """How many characters the two begin with alike."""
    return sum(itertools.takewhile(bool, map(operator.eq, first, second)))
