"""Arguments that fit a tool's schema, and that parsers get wrong."""

import copy
import json
from collections.abc import Iterator
from typing import Any

from evalkit.protocol.validation.examples import example_of
from evalkit.protocol.validation.judge import Judge
from evalkit.sources.turns.improvising import fits

_MOST_PLACES = 16
_Place = tuple[str | int, ...]
# For each way to be awkward: what may replace a value of each type, the most awkward first.
_REPLACEMENTS: dict[str, dict[type, list[Any]]] = {
    "quotes, markup and signed numbers": {
        str: ['Say "a < b && c", C:\\new {x} <div>é 語 🙂</div>\nnext line'],
        int: [-108.25, -12, 12.5, 0],
        float: [-108.25, 0.5],
        bool: [False],
    },
    "indented text": {str: ["    if x:\n        y = 1"]},
    "the text None": {str: ["None"]},
    "digits as text": {str: ["007"]},
    "null and empty values": {str: [None, ""], int: [None], float: [None], bool: [None], list: [None, []]},
}
# A family that writes strings bare leaves it to the schema to tell these apart, so it must allow only the text.
_RIVALS = {"None": None, "007": 7, "": None}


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
    is_ambiguous = isinstance(new, str) and new in _RIVALS and fits(_with(value, place, _RIVALS[new]), schema, judge)
    changed = _with(value, place, new)
    return changed if not is_ambiguous and fits(changed, schema, judge) else None


def _with(value: dict[str, Any], place: _Place, new: Any) -> dict[str, Any]:
    changed = copy.deepcopy(value)
    holder: Any = changed
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = new
    return changed
