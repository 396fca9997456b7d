"""Reads JSON text that may stop anywhere."""

import json
import re
from typing import Any

from evalkit.protocol.validation.json_values import EXACT_JSON, gathered_members
from evalkit.protocol.validation.open_values import (
    BROKEN_CHARACTER,
    OpenArray,
    OpenNumber,
    OpenObject,
    OpenString,
    OpenValue,
)

_SPACE = re.compile(r"[ \t\n\r]*")
_OPEN_STRING = re.compile(
    r"""
    " (?P<text> (?: [^"\\\x00-\x1f] | \\["\\/bfnrt] | \\u[0-9a-fA-F]{4} )*? )
    (?: (?P<broken> \ufffd+ ) | (?P<escape> (?:\\u[dD][89abAB][0-9a-fA-F]{2})? (?:\\(?:u[0-9a-fA-F]{0,3})?)? ) ) \Z
    """,
    re.VERBOSE,
)
_OPEN_NUMBER = re.compile(r"-\Z|-?(?P<digits>(?:0|[1-9]\d*)(?:\.\Z|\.\d+)?)(?:[eE][-+]?\d*)?\Z", re.ASCII)
_WORDS = {"true": True, "false": False, "null": None}


def read_start(text: str) -> Any:
    """The value so far, with an `OpenValue` for each unfinished part. Raises ValueError if no JSON starts so."""
    reader = _Reader(text)
    value = reader.value()
    if reader.upcoming():
        raise reader.error("Extra data")
    return value


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def error(self, message: str) -> ValueError:
        return json.JSONDecodeError(message, self._text, self._at)

    def upcoming(self) -> str:
        """The next character after white space; empty at the end."""
        if space := _SPACE.match(self._text, self._at):
            self._at = space.end()
        return self._text[self._at : self._at + 1]

    def _takes(self, mark: str) -> bool:
        if self.upcoming() != mark:
            return False
        self._at += 1
        return True

    def _pass_over(self, mark: str) -> None:
        if self.upcoming() and not self._takes(mark):
            raise self.error(f"Expecting {mark!r}")

    def value(self) -> Any:
        if self._takes("["):
            return self._array()
        if self._takes("{"):
            return self._object()
        return self._scalar() if self.upcoming() else OpenValue()

    def _array(self) -> list[Any]:
        items: list[Any] = []
        while not self._takes("]"):
            if not self.upcoming():
                return OpenArray(items)
            if items:
                self._pass_over(",")
            items.append(self.value())
        return items

    def _object(self) -> dict[Any, Any]:
        pairs: list[tuple[Any, Any]] = []
        while not self._takes("}"):
            if not self.upcoming():
                return OpenObject(gathered_members(pairs))
            if pairs:
                self._pass_over(",")
            if self.upcoming() not in ('"', ""):
                raise self.error("Expecting a key in double quotes")
            key = self._scalar() if self.upcoming() else OpenString()
            self._pass_over(":")
            pairs.append((key, self.value()))
        return gathered_members(pairs)

    def _scalar(self) -> Any:
        text, start = self._text, self._at
        self._at = len(text)
        if string := _OPEN_STRING.match(text, start):
            half_character = BROKEN_CHARACTER if string["broken"] else string["escape"]
            return OpenString(json.loads(f'"{string["text"]}"'), half_character)
        if number := _OPEN_NUMBER.match(text, start):
            return OpenNumber(text[start] == "-", (number["digits"] or "").replace(".", "").lstrip("0"))
        for word, meaning in _WORDS.items():
            if word.startswith(text[start : start + len(word) + 1]):
                return meaning  # its first letter settles it
        value, self._at = EXACT_JSON.raw_decode(text, start)
        return value
