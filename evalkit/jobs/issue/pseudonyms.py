"""Replaces the words of a case that came from a log, and keeps what a parser can tell apart.

A word's stand-in has its length, its capitals and its digits' places, and is the same wherever the word stands. It is
drawn in the order in which words appear, so it holds nothing else of the word.
"""

import contextlib
import json
import random
import re
import string
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalkit.core import EvalkitError
from evalkit.formats import Call, Case, Turn
from evalkit.models.profile import ModelProfile

CASE_ID = "from-a-log"
_WITH_TEXTS = ("request", "script", "after_forced", "expect", "steps", "loop", "cut_after")
# Their values come from an API's own vocabulary.
_KEYWORDS = (
    "type", "role", "format", "$schema", "tool_choice", "mode", "reasoning_effort", "effort", "detail", "status",
    "finish_reason", "layout", "endpoint", "continues", "on_cutoff", "truncation", "service_tier", "include", "syntax",
)  # fmt: skip
_GRAMMARS = ("pattern", "regex", "guided_regex", "grammar", "guided_grammar", "structural_tag", "matches")
_BY_NAME = ("properties", "$defs", "definitions", "dependentRequired", "dependentSchemas", "tool_results", "mapping")
_DATA = ("arguments", "const", "enum", "default", "examples", "example", "metadata", "documents")
_SYNTAX = "true false null True False None NaN defs definitions properties items anyOf oneOf allOf name parameters"
_WORD = re.compile(r"[A-Za-z]+|[0-9]+")
_PIECE = re.compile(rf"(\\+)u([0-9a-fA-F]{{4}})|\\+[nrtbf]|(?<=[0-9])[eE](?=[-+]?[0-9])|({_WORD.pattern})|([^\0-\x7f])")
_OF_EACH_SIZE = {2: "é", 3: "語", 4: "🙂"}  # in UTF-8
_MOST_DRAWS = 200


class Disguised(NamedTuple):
    case: Case
    kept: str  # what is as it was, in words
    words: set[str]  # those that were replaced, and their stand-ins

    def masked(self, reason: str) -> str:
        """The same for a reason that names a word and for one that names its stand-in."""
        return re.sub(r"[^\0-\x7f]", "_", _WORD.sub(lambda word: "_" if word[0] in self.words else word[0], reason))


def with_pseudonyms(case: Case, profile: ModelProfile) -> Iterator[Disguised]:
    """The versions to try, the most private first."""
    kept = set(_WORD.findall(" ".join([_SYNTAX, *_format_texts(profile)])))
    first = _Replacer(kept)
    first.case(case)  # only to find the numbers and grammars
    kept |= {word for text in first.grammars for word in _WORD.findall(text) if word[1:]}
    grammars = ["regular expressions and grammars"] if first.grammars else []
    yield _Replacer(kept).disguised(case, grammars)
    if first.numbers:  # a schema may bound them, or the fault may lie in one
        yield _Replacer(kept | first.numbers).disguised(case, ["numbers in JSON values", *grammars])


def _format_texts(profile: ModelProfile) -> Iterator[str]:
    """A raw script holds the family's own words, such as a channel's name."""
    yield from filter(None, [*profile.markers, *profile.stop_tokens(), profile.reasoning_end])
    for turn in (Turn(reasoning="_", content="_"), Turn(reasoning="_", calls=[Call(name="_", arguments={"_": "_"})])):
        with contextlib.suppress(EvalkitError):
            yield profile.spell(turn)


class _Replacer:
    def __init__(self, kept: set[str]) -> None:
        self._words, self._taken, self._random = {word: word for word in kept}, set(kept), random.Random(0)
        self.numbers, self.grammars = set[str](), set[str]()

    def disguised(self, case: Case, kept: list[str]) -> Disguised:
        replaced = self.case(case)
        words = {word for pair in self._words.items() for word in pair if pair[0] != pair[1]}
        return Disguised(replaced, " and ".join(kept), words)

    def case(self, case: Case, id_: str = CASE_ID) -> Case:
        document = {k: v for k, v in case.as_document().items() if k not in ("title", "notes", "tags", "headers")}
        document |= {key: self._value(document[key], key) for key in _WITH_TEXTS if key in document}
        controls = [self.case(each, f"{id_}-control-{n}") for n, each in enumerate(case.control_cases, start=1)]
        return Case.model_validate(document | {"id": id_, "controls": controls})

    def _value(self, value: Any, key: str, parent: str = "") -> Any:
        """A part whose keys belong to an API, to JSON Schema or to evalkit."""
        is_called_with = key == "input" and parent == "content"  # in Messages
        if key in _DATA or is_called_with or (key == "json" and parent != "structured_outputs"):
            return self._data(value)
        if isinstance(value, list):
            return [self._value(item, key, parent) for item in value]
        if isinstance(value, dict) and key in _BY_NAME:
            return {self._text(name): self._value(item, "") for name, item in value.items()}
        if isinstance(value, dict):
            return {name: self._value(item, name, key) for name, item in value.items()}
        if isinstance(value, str) and key in _GRAMMARS:
            self.grammars.add(value)
        elif isinstance(value, str) and key not in _KEYWORDS:
            return self._text(value)
        return 100 if type(value) is int and key in ("prompt", "tokens") else value  # token ids spell a text too

    def _data(self, value: Any) -> Any:
        """A part that is the user's own throughout."""
        if isinstance(value, dict):
            return {self._text(name): self._data(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self._data, value))
        if type(value) in (int, float):
            self.numbers.update(re.findall(r"[0-9]+", json.dumps(value)))
            return json.loads(self._text(json.dumps(value)))
        return self._text(value) if isinstance(value, str) else value

    def _text(self, text: str) -> str:
        return _PIECE.sub(self._piece, text)

    def _piece(self, found: re.Match[str]) -> str:
        slashes, code, word, other = found.groups()
        if code:
            return f"{slashes}u{_escaped_stand_in(int(code, 16)):04x}"
        if word:
            return self._words.get(word) or self._words.setdefault(word, self._drawn(word))
        return _OF_EACH_SIZE[len(other.encode(errors="surrogatepass"))] if other and not other.isspace() else found[0]

    def _drawn(self, word: str) -> str:
        """Zeros stay, so that a number keeps its form."""
        for _ in range(_MOST_DRAWS):
            drawn = "".join(self._random.choice(_alphabet(character)) for character in word)
            if drawn != word and drawn not in self._taken:
                break
        self._taken.add(drawn)
        return drawn


def _alphabet(character: str) -> str:
    if character.isdigit():
        return "0" if character == "0" else "123456789"
    return string.ascii_uppercase if character.isupper() else string.ascii_lowercase


def _escaped_stand_in(code: int) -> int:
    if 0xD800 <= code < 0xE000:
        return 0xD83D if code < 0xDC00 else 0xDE42  # the two halves of 🙂
    if code < 0x80 or chr(code).isspace():
        return ord("x") if chr(code).isalnum() else code
    return ord(_OF_EACH_SIZE[len(chr(code).encode())])
