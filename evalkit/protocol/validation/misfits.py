"""Says why a value does not fit a schema. An open value misfits only if no way to finish it could fit."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from jsonschema.exceptions import best_match

from evalkit.protocol.validation.ecma_patterns import may_match
from evalkit.protocol.validation.open_values import OpenArray, OpenNumber, OpenObject, OpenString, OpenValue
from evalkit.protocol.validation.subschemas import (
    alternatives,
    branches,
    conjuncts,
    declared_schemas,
    inner,
    keywords_of,
)

Keywords = dict[str, Any]
_OPEN_ENDED = {"additionalProperties", "unevaluatedProperties", "dependentSchemas"}


def misfit(validator: Any, value: Any, place: str = "$") -> str | None:
    if validator.schema is True:
        return None
    if isinstance(value, OpenValue):
        return next(filter(None, _open_misfits(validator, value, place)), None)
    fault = best_match(validator.iter_errors(value))
    return f"{place}{fault.json_path.removeprefix('$')}: {fault.message[:200]}" if fault else None


def _open_misfits(validator: Any, value: OpenValue, place: str) -> Iterator[str | None]:
    if validator.schema is False:
        yield f"{place}: no value is allowed here"
    keywords = keywords_of(validator)
    for name, rule in keywords.items():
        if not _may_keep(value, name, rule, keywords):
            yield f"{place}: no value that starts like this keeps {name}: {repr(rule)[:200]}"
    if isinstance(value, OpenArray):
        yield from _item_misfits(validator, keywords, value, place)
    if isinstance(value, OpenObject):
        yield from _member_misfits(validator, keywords, value, place)
    for each in conjuncts(validator, value if isinstance(value, OpenObject) else ()):
        yield misfit(each, value, place)
    for group in alternatives(validator):
        if all(misfit(each, value, place) for each in group):
            yield f"{place}: no value that starts like this fits any of the alternatives"
    if "if" in keywords:
        branch = branches(validator)
        if problem := misfit(branch["else"], value, place):
            yield problem if misfit(branch["if"], value, place) else misfit(branch["then"], value, place)


def _may_keep(value: OpenValue, name: str, rule: Any, keywords: Keywords) -> bool:
    match name, value:
        case "const", _:
            return value.may_become(rule)
        case "enum", _:
            return any(map(value.may_become, rule))
        case "type", _:
            return value.kind is None or any(_may_have_type(value, each) for each in _listed(rule))
        case "maxLength", OpenString() as string:
            return bool(string.least_length <= rule)
        case "pattern", OpenString() as string:
            return may_match(rule, string.text)
        case "maxItems", OpenArray() as items:
            return bool(len(items) <= rule)
        case "maxProperties", OpenObject() as members:
            return bool(_least_key_count(members) <= rule)
        case (("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum"), OpenNumber() as number):
            return isinstance(rule, bool) or _may_keep_bound(number, name, rule, keywords)  # a flag until draft 6
    return True


def _listed(rule: Any) -> list[Any]:
    return rule if isinstance(rule, list) else [rule]


def _may_have_type(value: OpenValue, name: Any) -> bool:
    if isinstance(name, dict) or name == "any":  # draft 3
        return True
    return value.kind == ("number" if name == "integer" else name)


def _may_keep_bound(number: OpenNumber, name: str, bound: int | Decimal, keywords: Keywords) -> bool:
    if name.lower().endswith("minimum") != number.is_negative:
        return True  # the number can grow away from zero until it is past the bound
    room = Decimal(bound).copy_negate() if number.is_negative else bound
    types = _listed(keywords.get("type", "number"))
    if number.digits and ("number" in types or "integer" not in types):
        return room > 0
    least_size = Decimal(number.digits.rstrip("0") or 0)
    return least_size < room if name.startswith("exclusive") else least_size <= room


def _least_key_count(members: OpenObject) -> int:
    """An open key may turn out to repeat a finished one."""
    finished = [key for key in members if isinstance(key, str)]
    new = [key for key in members if isinstance(key, OpenString) and not any(map(key.may_become, finished))]
    return len(finished) + len(new)


def _item_misfits(validator: Any, keywords: Keywords, items: OpenArray, place: str) -> Iterator[str | None]:
    leading, rest = keywords.get("prefixItems", []), keywords.get("items", True)
    if isinstance(rest, list):  # before draft 2020-12
        leading, rest = rest, keywords.get("additionalItems", True)
    for index, item in enumerate(items):
        yield misfit(inner(validator, leading[index] if index < len(leading) else rest), item, f"{place}[{index}]")
    if keywords.get("uniqueItems"):
        finished = [item for item in items if not isinstance(item, OpenValue)]
        yield misfit(inner(validator, {"uniqueItems": True}), finished, place)


def _member_misfits(validator: Any, keywords: Keywords, members: OpenObject, place: str) -> Iterator[str | None]:
    other, declaring = keywords.get("additionalProperties", True), [keywords]
    if "unevaluatedProperties" in keywords and "additionalProperties" not in keywords:
        nested = list(_nested_keywords(validator))
        may_take_any_key = any(each.keys() & _OPEN_ENDED for each in nested) or "dependentSchemas" in keywords
        if not may_take_any_key:
            other, declaring = keywords["unevaluatedProperties"], [keywords, *nested]
    for key, value in members.items():
        yield misfit(inner(validator, keywords.get("propertyNames", True)), key, f"a key of {place}")
        if isinstance(key, OpenString):
            if other is False and not any(_may_be_declared(key, each) for each in declaring):
                yield f"{place}: no property that starts with {key.text[:200]!r} is allowed"
            continue
        is_declared = any(declared_schemas(each, key) for each in declaring)
        for schema in declared_schemas(keywords, key) if is_declared else [other]:
            yield misfit(inner(validator, schema), value, f"{place}.{key}")


def _nested_keywords(validator: Any) -> Iterator[Keywords]:
    """Of every schema that may apply to the same value."""
    nested = [*conjuncts(validator), *(each for group in alternatives(validator) for each in group)]
    if "if" in keywords_of(validator):
        nested += branches(validator).values()
    for each in nested:
        yield keywords_of(each)
        yield from _nested_keywords(each)


def _may_be_declared(key: OpenString, keywords: Keywords) -> bool:
    names = [name for name, schema in keywords.get("properties", {}).items() if schema is not False]
    patterns = [pattern for pattern, schema in keywords.get("patternProperties", {}).items() if schema is not False]
    return any(map(key.may_become, names)) or any(may_match(pattern, key.text) for pattern in patterns)
