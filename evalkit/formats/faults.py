"""Words what is wrong with a document in one line, with the key as the user typed it."""

from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from evalkit.core import InputError, suggestion

DocumentT = TypeVar("DocumentT", bound=BaseModel)
_Place = tuple[int | str, ...]


def dotted(place: Iterable[Any]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")


def validated(kind: type[DocumentT], value: Any, source: object) -> DocumentT:
    """`value` as a `kind`, or an error that names `source` and the key."""
    if not isinstance(value, dict):
        raise InputError(f"{source}: expected keys and values, such as `{next(iter(kind.model_fields))}: ...`")
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        fault, place = _telling(error.errors(), value, 0)
    if fault["type"] == "extra_forbidden":
        schema = kind.model_json_schema()
        hint = suggestion(str(place[-1]), _keys_at(place[:-1], schema, schema) - {place[-1]})
        raise InputError(f"{source}: unknown key {dotted(place)!r}{hint}")
    if fault["type"] == "missing":
        raise InputError(f"{source}: the key {dotted(place)!r} is missing")
    message = fault["msg"].removeprefix("Value error, ")
    raise InputError(f"{source}: {dotted(place)}: {message}" if place else f"{source}: {message}")


def _telling(faults: list[ErrorDetails], value: Any, depth: int) -> tuple[ErrorDetails, _Place]:
    """The fault to report, and its place in `value`, which is what the first `depth` steps of each location lead to.

    pydantic reports every form that a value could take, under a name that the user never typed.
    """
    by_step: dict[int | str, list[ErrorDetails]] = {}
    for fault in faults:
        if len(fault["loc"]) > depth:
            by_step.setdefault(fault["loc"][depth], []).append(fault)
    if not by_step:
        return faults[0], ()
    typed = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list | tuple) else ()
    if keys := [step for step in by_step if step in typed]:  # a misspelt key also shows as a missing one
        key = max(keys, key=lambda step: by_step[step][0]["type"] == "extra_forbidden")
        fault, place = _telling(by_step[key], value[key], depth + 1)
        return fault, (key, *place)
    step, closest = min(by_step.items(), key=lambda each: _distance(each[1], depth + 1))
    if closest[0]["type"] == "missing" and len(closest[0]["loc"]) == depth + 1:
        return closest[0], (step,)
    return _telling(closest, value, depth + 1)


def _distance(faults: list[ErrorDetails], depth: int) -> tuple[bool, int, int]:
    """How far a value is from one of its forms: by its type, then by its unknown keys, then by its missing ones."""
    other_type = any(len(fault["loc"]) == depth and fault["type"].endswith("_type") for fault in faults)
    of_keys = [fault["type"] for fault in faults if len(fault["loc"]) == depth + 1]
    return other_type, of_keys.count("extra_forbidden"), of_keys.count("missing")


def _keys_at(place: _Place, schema: Any, root: dict[str, Any]) -> set[str]:
    """The keys that a JSON Schema allows at a place."""
    if not isinstance(schema, dict):
        return set()
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    keys = set[str]().union(*(_keys_at(place, form, root) for form in schema.get("anyOf", [])))
    if place and isinstance(place[0], int):
        return keys | _keys_at(place[1:], schema.get("items"), root)
    keys |= _keys_at(place, schema.get("items"), root)  # one value may stand for a list of it
    properties = schema.get("properties", {})
    return keys | (_keys_at(place[1:], properties.get(place[0]), root) if place else set(properties))
