"""Reads JSON without losing anything: numbers stay exact, and a repeated key keeps all its values."""

import json
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

_MOST_INT_DIGITS = 4000  # Python refuses to read or print an `int` that is much longer


class ExactNumber(Decimal):
    def __repr__(self) -> str:
        return str(self).lower()


class RepeatedValues(list[Any]):
    """The values of a key that one object has more than once."""


def gathered_members(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    members: dict[Any, Any] = {}
    for key, value in pairs:
        if key not in members:
            members[key] = value
        elif isinstance(members[key], RepeatedValues):
            members[key].append(value)
        else:
            members[key] = RepeatedValues([members[key], value])
    return members


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


EXACT_JSON = json.JSONDecoder(
    object_pairs_hook=gathered_members,
    parse_float=ExactNumber,
    parse_int=lambda digits: int(digits) if len(digits) < _MOST_INT_DIGITS else ExactNumber(digits),
    parse_constant=_refuse_constant,
)


def readings_of(value: Any) -> list[Any]:
    """What clients may take the value for: each repeated key at its first value, then at its second, and so on.

    Every value is in some reading. With no repeated key there is one.
    """
    if isinstance(value, RepeatedValues):
        return [reading for each in value for reading in readings_of(each)]
    if not isinstance(value, dict | list) or not value:
        return [value]
    columns = [readings_of(each) for each in (value.values() if isinstance(value, dict) else value)]
    rows = [[column[min(n, len(column) - 1)] for column in columns] for n in range(max(map(len, columns)))]
    return [type(value)(zip(value, row, strict=True) if isinstance(value, dict) else row) for row in rows]


def exact_schema(schema_text: str) -> Any:
    return json.loads(schema_text, parse_float=ExactNumber, parse_constant=ExactNumber)


def is_whole(number: Decimal) -> bool:
    return number == number.to_integral_value()


def number_spellings(number: int | Decimal) -> list[Decimal]:
    """A schema's fraction is a double, which C and C++ print in 17 digits: 0.1 as 0.10000000000000001."""
    exact = Decimal(number)
    return [exact] if is_whole(exact) else [exact, Decimal(f"{float(exact):.17g}")]


def is_constant(value: Any, constant: Any) -> bool:
    """Whether the value is the one that a schema's `const` or `enum` names."""
    if isinstance(value, dict) and isinstance(constant, dict):
        return value.keys() == constant.keys() and all(is_constant(value[key], constant[key]) for key in value)
    if isinstance(value, list) and isinstance(constant, list):
        return len(value) == len(constant) and all(map(is_constant, value, constant))
    if isinstance(value, bool) or isinstance(constant, bool):
        return value is constant
    return value in number_spellings(constant) if isinstance(constant, Decimal) else bool(value == constant)
