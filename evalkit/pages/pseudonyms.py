"""Replaces the words of a case that came from a log, and keeps what a parser can tell apart.

A key, a keyword or a number stays only where it is known to be an API's own.
"""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalkit.core import EvalkitError
from evalkit.formats import Call, Case, Turn
from evalkit.models.folder import load_tokenizer
from evalkit.models.profile import ModelProfile
from evalkit.pages.stand_ins import StandIns
from evalkit.pages.vocabulary import api_words
from evalkit.protocol.endpoints import as_mapping, parsed_or_text

CASE_ID = "from-a-log"
_WITH_TEXTS = ("request", "script", "after_forced", "expect", "steps", "loop", "cut_after")
_KEYWORDS = (
    "type", "role", "format", "$schema", "tool_choice", "mode", "reasoning_effort", "effort", "detail", "status",
    "finish_reason", "layout", "endpoint", "continues", "on_cutoff", "truncation", "service_tier", "include", "syntax",
    "summary", "verbosity", "phase", "ttl", "style", "truncation_side", "display",
)  # fmt: skip
_GRAMMARS = ("pattern", "regex", "guided_regex", "grammar", "guided_grammar", "definition", "matches")
_IN_JSON_TEXT = ("structural_tag", "json", "guided_json")
_BY_NAME = ("properties", "$defs", "definitions", "dependentRequired", "dependentSchemas", "tool_results", "mapping")
_DATA = ("arguments", "const", "enum", "default", "examples", "example", "metadata", "documents", "vllm_xargs")
# A number under one of these is a setting or a count. Any other is data.
_SETTING = re.compile(
    r"(min|max)[_A-Z]\w+|top_\w+|\w+_(penalty|tokens|budget|token_ids)|n|temperature|\w*logprobs|status|times|index"
)
_SYNTAX = "true false null True False None NaN defs definitions properties items anyOf oneOf allOf name parameters"
# What a grammar says with letters and digits: classes, ranges, counts, flags, and the names of the first rule.
_OF_A_GRAMMAR = re.compile(
    r"(\\[pP]\{\w+\}|\\x\w\w|\\[A-Za-tv-z]|\w-\w(?=[^\[\]]*\])|\{\d*,?\d*\}|\(\?[a-zP]+|\b(?:root|start)(?= *:))"
)
_WORD = re.compile(r"[^\W\d_]+|[0-9]+")


class Disguised(NamedTuple):
    case: Case
    kept: str  # what is as it was, in words
    words: set[str]  # those that were replaced, and their stand-ins

    def masked(self, reason: str) -> str:
        """The same for a reason that names a word and for one that names its stand-in."""
        return re.sub(r"[^\0-\x7f]", "_", _WORD.sub(lambda word: "_" if word[0] in self.words else word[0], reason))


def with_pseudonyms(case: Case, profile: ModelProfile) -> Iterator[Disguised]:
    """The versions to try, the most private first. A schema may bound a small number closely."""
    earlier = None
    for digits, kept in (("", ""), ("0123456789", "numbers below 10")):
        replacer = Replacer(profile, digits)
        if (replaced := Case.model_validate(replacer.case(case.as_document(), CASE_ID))) != earlier:
            words = {word for pair in replacer.stand_ins.words.items() for word in pair if pair[0] != pair[1]}
            yield Disguised(earlier := replaced, kept, words)


def _format_texts(profile: ModelProfile) -> Iterator[str]:
    """A raw script holds the family's own words, such as a channel's name."""
    yield from filter(None, [*profile.markers, *profile.stop_tokens(), profile.reasoning_end])
    for turn in (Turn(reasoning="_", content="_"), Turn(reasoning="_", calls=[Call(name="_", arguments={"_": "_"})])):
        with contextlib.suppress(EvalkitError):
            yield profile.spell(turn)


class Replacer:
    def __init__(self, profile: ModelProfile | None, kept_digits: str = "") -> None:
        kept = _WORD.findall(" ".join([_SYNTAX, *(_format_texts(profile) if profile else ())]))
        self._profile, self.stand_ins = profile, StandIns([*kept, *kept_digits])

    def case(self, document: dict[str, Any], id_: str) -> dict[str, Any]:
        self.stand_ins.reserve(_WORD.findall(json.dumps(document, ensure_ascii=False)))
        new = {
            key: value
            for key, value in document.items()
            if key not in ("title", "notes", "rust_notes", "tags", "headers")
        }
        new |= {key: self.value(new[key], key) for key in _WITH_TEXTS if key in new}
        controls = [self.case(each, f"{id_}-control-{n}") for n, each in enumerate(new.get("controls", []), start=1)]
        return new | {"id": id_, "controls": controls}

    def value(self, value: Any, key: str, parent: str = "") -> Any:
        """A part whose keys belong to an API, to JSON Schema or to evalkit."""
        text = self.stand_ins.text
        is_called_with = key == "input" and parent == "content"  # in Messages
        if key in _DATA or is_called_with or (key == "json" and parent != "structured_outputs"):
            return self._data(value)
        if isinstance(value, list):
            is_script = key in ("script", "after_forced")
            return [self._parts(e) if is_script and isinstance(e, list) else self.value(e, key, parent) for e in value]
        if isinstance(value, dict) and key in _BY_NAME:
            return {text(name): self.value(item, "") for name, item in value.items()}
        if isinstance(value, dict):
            known = [name for name in value if name in api_words() or self._is_for_the_template(name, key)]
            pairs = (
                (n, self.value(v, n, key)) if n in known else (text(n), self.value(v, "")) for n, v in value.items()
            )
            return dict(pairs)
        if isinstance(value, str):
            return self._string(value, key)
        if type(value) is int and key in ("prompt", "tokens"):
            return 100  # token ids spell a text too
        return value if _SETTING.fullmatch(key) else self._data(value)

    def _is_for_the_template(self, name: str, key: str) -> bool:
        template = self._profile.jinja() if self._profile and key == "chat_template_kwargs" else None
        return name in re.findall(r"\w+", template or "")

    def _string(self, value: str, key: str) -> str:
        if key in _KEYWORDS and value in api_words():
            return value
        if key in _IN_JSON_TEXT and isinstance(inner := parsed_or_text(value), dict):
            return json.dumps(self.value(inner, ""))
        pieces = _OF_A_GRAMMAR.split(value) if key in _GRAMMARS else [value]
        return "".join(piece if number % 2 else self.stand_ins.text(piece) for number, piece in enumerate(pieces))

    def _parts(self, parts: list[Any]) -> list[Any]:
        """A word may lie across several parts of a line, as it does in a recording."""
        if self._profile and any("tokens" in as_mapping(part) for part in parts):
            parts = list(self._decoded(parts, self._profile))
        replaced = []
        for is_text, group in itertools.groupby(parts, lambda part: isinstance(part, str)):
            run = list(group)
            whole = iter(self.stand_ins.text("".join(run)) if is_text else "")
            replaced += ["".join(itertools.islice(whole, len(e))) if is_text else self.value(e, "") for e in run]
        return replaced

    def _decoded(self, parts: list[Any], profile: ModelProfile) -> Iterator[Any]:
        tokenizer, pending = load_tokenizer(profile), list[int]()
        for part in parts:
            pending += as_mapping(part).get("tokens", [])
            if not pending:
                yield part
            elif not (text := tokenizer.decode_str(pending)).endswith("\ufffd") or part is parts[-1]:
                pending = []  # half a character has waited for its other half
                yield text

    def _data(self, value: Any) -> Any:
        """A part that is the user's own throughout."""
        if isinstance(value, dict):
            return {self.stand_ins.text(name): self._data(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self._data, value))
        if type(value) in (int, float):
            return json.loads(self.stand_ins.text(json.dumps(value)))
        return self.stand_ins.text(value) if isinstance(value, str) else value
