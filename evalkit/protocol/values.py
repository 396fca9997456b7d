"""How two JSON values differ, in words that hold nothing of either."""

from typing import Any

from evalkit.protocol.endpoints import same_json

_TYPES = {bool: "a boolean", str: "text", int: "a number", float: "a number", list: "a list", dict: "an object"}


def type_of(value: Any) -> str:
    return (
        "broken JSON"
        if isinstance(value, tuple)
        else next((_TYPES[kind] for kind in _TYPES if isinstance(value, kind)), "null")
    )


def value_change(before: Any, after: Any) -> str | None:
    """The first way in which a call's arguments differ."""
    if type_of(before) != type_of(after):
        return f"an argument turns from {type_of(before)} into {type_of(after)}"
    if isinstance(before, dict) and before.keys() == after.keys():
        return next(filter(None, (value_change(before[key], after[key]) for key in before)), None)
    if isinstance(before, list) and len(before) == len(after):
        return next(filter(None, map(value_change, before, after)), None)
    if same_json(before, after):
        return None
    return "an argument's text is altered" if isinstance(before, str) else "a call's arguments are altered"
