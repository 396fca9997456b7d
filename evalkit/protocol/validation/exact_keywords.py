"""Replaces the keywords that `jsonschema` judges with Python's `re` or with floating point."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from jsonschema import ValidationError

from evalkit.protocol.validation.ecma_patterns import matches
from evalkit.protocol.validation.json_values import is_constant
from evalkit.protocol.validation.subschemas import alternatives, branches, conjuncts, declared_schemas, keywords_of

Errors = Iterator[ValidationError]


def _pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Errors:
    if isinstance(instance, str) and not matches(pattern, instance):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, rules: dict[str, Any], instance: Any, schema: Any) -> Errors:
    for key in instance if isinstance(instance, dict) else ():
        for pattern, rule in rules.items():
            if matches(pattern, key):
                yield from validator.descend(instance[key], rule, path=key, schema_path=pattern)


def _other_property(validator: Any, rule: Any, key: str, value: Any) -> Errors:
    if rule is False:
        yield ValidationError(f"the property {key!r} is not allowed")
    else:
        yield from validator.descend(value, rule, path=key)


def _additional_properties(validator: Any, rule: Any, instance: Any, schema: Any) -> Errors:
    for key in instance if isinstance(instance, dict) else ():
        if not declared_schemas(schema, key):
            yield from _other_property(validator, rule, key, instance[key])


def _unevaluated_properties(validator: Any, rule: Any, instance: Any, schema: Any) -> Errors:
    if isinstance(instance, dict):
        evaluated = _evaluated_keys(validator, instance)
        for key in instance:
            if key not in evaluated:
                yield from _other_property(validator, rule, key, instance[key])


def _evaluated_keys(validator: Any, instance: dict[str, Any]) -> set[str]:
    """Apart from those that the schema's own `unevaluatedProperties` takes."""
    keywords = keywords_of(validator)
    if "additionalProperties" in keywords:
        return set(instance)
    applied = list(conjuncts(validator, instance))
    applied += [each for group in alternatives(validator) for each in group if each.is_valid(instance)]
    if "if" in keywords:
        branch = branches(validator)
        applied += [branch["if"], branch["then"]] if branch["if"].is_valid(instance) else [branch["else"]]
    if any("unevaluatedProperties" in keywords_of(each) for each in applied):
        return set(instance)
    declared = {key for key in instance if declared_schemas(keywords, key)}
    return declared.union(*(_evaluated_keys(each, instance) for each in applied))


def _const(validator: Any, constant: Any, instance: Any, schema: Any) -> Errors:
    if not is_constant(instance, constant):
        yield ValidationError(f"{constant!r} was expected")


def _enum(validator: Any, constants: list[Any], instance: Any, schema: Any) -> Errors:
    if not any(is_constant(instance, each) for each in constants):
        yield ValidationError(f"{instance!r} is not one of {constants!r}")


def _multiple_of(validator: Any, step: int | Decimal, instance: Any, schema: Any) -> Errors:
    if validator.is_type(instance, "number") and not _is_multiple(instance, step):
        yield ValidationError(f"{instance!r} is not a multiple of {step!r}")


def _is_multiple(number: int | Decimal, step: int | Decimal) -> bool:
    """Never writes out the power of ten, which may have a billion digits."""
    (digits, exponent), (step_digits, step_exponent) = _digits_and_exponent(number), _digits_and_exponent(step)
    shift = exponent - step_exponent
    if shift >= 0:
        return digits * pow(10, shift, step_digits) % step_digits == 0
    return digits == 0 or (-shift < digits.bit_length() and digits % (step_digits * 10**-shift) == 0)


def _digits_and_exponent(number: int | Decimal) -> tuple[int, int]:
    _, digits, exponent = Decimal(number).as_tuple()
    return int(Decimal((0, digits, 0))), int(exponent)


EXACT_KEYWORDS = {
    "pattern": _pattern,
    "patternProperties": _pattern_properties,
    "additionalProperties": _additional_properties,
    "unevaluatedProperties": _unevaluated_properties,
    "const": _const,
    "enum": _enum,
    "multipleOf": _multiple_of,
    "divisibleBy": _multiple_of,  # its name in draft 3
}
