"""Arguments that fit a tool's schema, and that parsers get wrong."""

import copy
import json
from collections.abc import Iterator
from typing import Any

from evalkit.protocol.validation.examples import example_of
from evalkit.protocol.validation.judge import Judge
from evalkit.sources.turns.improvising import fits
from evalkit.sources.turns.twists import CODE, KINDS, TEXTS

_MOST_PLACES = 16
_Place = tuple[str | int, ...]
_INSIDE = ("inner-space", "unicode", "quote", "backslash", "bracket", "punctuation", "tag")
# Each job that cannot afford a request for each twist tries them all in one text.
AWKWARD_TEXT = " ".join(["Say", *(piece for name in _INSIDE for piece in TEXTS[name][2][:3]), "now"])
_NEGATIVE_FIRST = sorted([*KINDS["fraction"].values[:3], *KINDS["integer"].values[:3]])
# For each way to be awkward: what may replace a value of each type, the most awkward first.
_REPLACEMENTS: dict[str, dict[type, list[Any]]] = {
    "quotes, markup and signed numbers": {
        str: [AWKWARD_TEXT],
        int: _NEGATIVE_FIRST,
        float: _NEGATIVE_FIRST,
        bool: [False],
    },
    "indented source code": {str: [f"    {CODE}"]},
    **{f"the text {text}": {str: [text]} for text in KINDS["literal-string"].values[: KINDS["literal-string"].usual]},
    "null and empty values": {str: [None, ""], int: [None], float: [None], bool: [None], list: [None, []]},
}


def other_readings(value: Any) -> list[Any]:
    """The values that a family which writes strings bare would spell as it spells this one."""
    if not isinstance(value, str):
        return [json.dumps(value, ensure_ascii=False)]
    if value.strip() in ("", "None", "none", "True"):  # how templates that print Python's values write these
        return [True if value.strip() == "True" else None]
    try:
        return [int(value) if value.strip().isdecimal() else json.loads(value)]
    except ValueError:
        return []


def awkward_arguments(plain: dict[str, Any], schema: Any, marker: str | None, judge: Judge) -> dict[str, Any]:
    """Each by its description, and each different."""
    ways = dict(_REPLACEMENTS)
    if marker:
        ways[f"{marker} in a text"] = {str: [f"Split it at {marker} first."]}
    found = {"ordinary arguments": plain}
    if fits(least := example_of(schema, optional=False), schema, judge):
        found["only what is required"] = least
    for way, replacements in ways.items():
        value = plain
        for place, kind in list(_places(plain))[:_MOST_PLACES]:
            tries = (_tried(value, place, new, schema, judge) for new in replacements.get(kind, []))
            value = next(filter(None, tries), value)
        found[way] = value
    names = {json.dumps(value): way for way, value in reversed(found.items())}
    return {way: value for way, value in found.items() if way in names.values()}


def _places(value: Any, place: _Place = ()) -> Iterator[tuple[_Place, type]]:
    """Inner ones first, so that a list is replaced only after what it holds."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield from _places(item, (*place, key))
        yield (*place, key), type(item)


def _tried(value: dict[str, Any], place: _Place, new: Any, schema: Any, judge: Judge) -> dict[str, Any] | None:
    rivals = other_readings(new) if isinstance(new, str) else []  # the schema must allow only the text
    is_ambiguous = any(fits(_with(value, place, rival), schema, judge) for rival in rivals)
    changed = _with(value, place, new)
    return changed if not is_ambiguous and fits(changed, schema, judge) else None


def _with(value: dict[str, Any], place: _Place, new: Any) -> dict[str, Any]:
    changed = copy.deepcopy(value)
    holder: Any = changed
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = new
    return changed
