"""Holds a JSON value to a type of the `openai` or `anthropic` package, with no coercion. Further fields are free."""

import functools
import json
import typing
from collections.abc import Callable, Iterator
from typing import Any

from evalkit.core import Finding

ErrorPath = tuple[str | int, ...]
Allowance = Callable[[str, Any], bool]  # whether this field may have this value, though its type says otherwise


def type_problems(
    model: Any, value: Any, label: str, allows: Allowance = lambda field, value: False
) -> Iterator[Finding]:
    import pydantic

    try:
        model.model_validate(value, strict=True)
    except pydantic.ValidationError as refusal:
        errors = refusal.errors(include_url=False, include_context=False)
    else:
        return
    for error in _telling_errors(errors):
        field = _field_name(error["loc"])
        if error["type"] == "missing":
            yield Finding("missing", f"{label}: {field}")
        elif not allows(field, error["input"]):
            yield Finding("wrong_type", f"{label}: {field or 'it'}", _kind_of_value(error))


def _telling_errors(errors: list[Any]) -> list[Any]:
    """pydantic tries each member of a union. Only the member that the value's `type` names has anything to say."""
    wrong_tags = [error for error in errors if error["loc"][-1:] == ("type",) and _is_member(error["loc"][-2:-1])]
    others = {error["loc"][:-1] for error in wrong_tags}
    kept = [error for error in errors if not others.intersection(_prefixes(error["loc"]))]
    reached = [error for error in wrong_tags if not others.intersection(_prefixes(error["loc"][:-2]))]
    explained = {prefix for error in kept for prefix in _prefixes(error["loc"])}
    explained |= {prefix for error in reached for prefix in _prefixes(error["loc"][:-3])}
    # Where no member has that tag, the tag itself is what is wrong.
    return kept + [error for error in reached if error["loc"][:-2] not in explained]


def _prefixes(path: ErrorPath) -> list[ErrorPath]:
    return [path[:length] for length in range(1, len(path) + 1)]


def _is_member(steps: ErrorPath) -> bool:
    """Whether this step of an error's path names a member of a union, and not a field."""
    return any(
        isinstance(step, str) and (step[:1].isupper() or "[" in step or step in ("str", "int", "float", "bool"))
        for step in steps
    )


def _field_name(path: ErrorPath) -> str:
    steps = ["[]" if isinstance(step, int) else f".{step}" for step in path if not _is_member((step,))]
    return "".join(steps).removeprefix(".")


def _kind_of_value(error: Any) -> str:
    value = error["input"]
    if value is None or (error["type"] == "literal_error" and isinstance(value, str)):
        return json.dumps(value)[:60]
    kinds = {bool: "a boolean", int: "an integer", float: "a fraction", str: "text", list: "a list"}
    return kinds.get(type(value), "an object")


@functools.cache
def members_by_tag(union: Any) -> dict[str, Any]:
    """The models of a published union, by the value of their `type`."""
    members = typing.get_args(typing.get_args(union)[0])
    return {tag: member for member in members for tag in typing.get_args(member.model_fields["type"].annotation)}


def tagged_problems(models: dict[str, Any], event: Any) -> Iterator[Finding]:
    tag = event.get("type") if isinstance(event, dict) else None
    if isinstance(tag, str) and tag in models:
        yield from type_problems(models[tag], event, tag)
    else:
        yield Finding("wrong_type", "stream: an event's type", json.dumps(tag)[:60])
