"""The common keywords of JSON Schema. Any other leaves a value unjudged, unless one of these rejects it."""

import json
import operator
import re
from decimal import Decimal
from typing import Any

from evalkit.issues.repro.standalone.stand_ins import regex
from evalkit.validation.json_values import EXACT_JSON, ExactNumber, exact_schema, is_constant, is_whole, readings_of
from evalkit.validation.judge import UnjudgedError

_TYPES = {"object": dict, "array": list, "string": str, "boolean": bool, "null": type(None), "integer": int}
_SIZES = {"Length": str, "Items": list, "Properties": dict}
_BOUNDS = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}
_UNHANDLED = (
    "not if contains patternProperties propertyNames dependencies dependentRequired dependentSchemas uniqueItems "
    "multipleOf prefixItems additionalItems unevaluatedItems unevaluatedProperties $dynamicRef $recursiveRef"
)
# The patterns that `re` reads as ECMA-262 does, once `$` and `.` are respelled.
_SHARED_SYNTAX = (
    r"(?:(?:\\[dDwWsnrt\W]|\[\^?(?:\\[dDwWsnrt\W]|[^\\\[\]])+\]|[^\\\[\]{}(|*+?])(?:(?:[*+?]|\{\d+,?\d*\})\??)?"
    r"|\((?:\?:)?|\|)*"
)
_RESPELLED = {"$": r"\Z", ".": r"[^\n\r\u2028\u2029]"}


def json_problem(schema: Any, text: str, cut: bool) -> str | None:
    try:
        readings = readings_of(EXACT_JSON.decode(text))
        if cut and text[-1].isdigit():
            raise UnjudgedError("the number was cut short")
    except ValueError as error:
        if cut and re.match(r'\s*([-{\["\dtfn]|$)', text):
            raise UnjudgedError("the JSON was cut short") from None
        return f"not JSON ({error})"
    except (ArithmeticError, RecursionError):
        raise UnjudgedError("the JSON nests too deeply, or has a number beyond exact arithmetic") from None
    root = exact_schema(json.dumps(schema))
    if "draft-03" in repr(root):
        raise UnjudgedError("this script cannot judge a schema of draft 3")
    try:
        return next(filter(None, (_misfit(each, root, root, "$") for each in readings)), None)
    except RecursionError:
        raise UnjudgedError("the JSON nests too deeply, or the schema refers to itself without end") from None


def _has_type(value: Any, name: str, root: Any) -> bool:
    if isinstance(value, Decimal) and name == "integer":
        if is_whole(value) and "draft-04" in repr(root):
            raise UnjudgedError("the drafts differ on whether 1.0 is an integer")
        return is_whole(value)
    return type(value) in (int, ExactNumber) if name == "number" else type(value) is _TYPES.get(name)


def _fits_pattern(text: str, pattern: str) -> bool:
    unusual_space = r"\s" in pattern and re.search(r"[^\S\0-\x7f]|\ufeff", text)
    if unusual_space or re.search(r"[\ud800-\udfff]", text) or not re.fullmatch(_SHARED_SYNTAX, pattern):
        raise UnjudgedError(f"`re` may not read the pattern {pattern!r} as ECMA-262 does")
    respelled = re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]|[$.]", lambda piece: _RESPELLED.get(piece[0], piece[0]), pattern)
    return bool(regex.search(f"(?a){respelled}", text))


def _misfit(value: Any, schema: Any, root: Any, place: str) -> str | None:
    if not isinstance(schema, dict):
        return None if schema else f"{place} is not allowed"
    older = "$ref" in schema and "draft-0" in root.get("$schema", "")  # there, $ref hides its neighbours
    unhandled = [] if older else [key for key in _UNHANDLED.split() if key in schema]
    for key, rule in {"$ref": schema["$ref"]}.items() if older else schema.items():
        if not _keeps_rule(value, key, rule, root, place):
            return f"{place} breaks {key}: {json.dumps(rule, default=float)[:100]}"
    parts = [(value, each, place) for each in schema.get("allOf", [])]
    if isinstance(value, dict) and "patternProperties" not in schema:
        named, other = schema.get("properties", {}), schema.get("additionalProperties", True)
        parts += [(item, named.get(name, other), f"{place}.{name}") for name, item in value.items()]
    if isinstance(value, list) and "prefixItems" not in schema:
        if isinstance(schema.get("items"), list):
            raise UnjudgedError("this script cannot judge a list of `items`")
        parts += [(item, schema.get("items", True), f"{place}[{index}]") for index, item in enumerate(value)]
    for item, inner, where in [] if older else parts:
        if problem := _misfit(item, inner, root, where):
            return problem
    if unhandled:
        raise UnjudgedError(f"this script cannot judge the keyword {unhandled[0]}")
    return None


def _keeps_rule(value: Any, key: str, rule: Any, root: Any, place: str) -> bool:
    if key == "type":
        return any(_has_type(value, name, root) for name in (rule if isinstance(rule, list) else [rule]))
    if key in ("const", "enum"):
        return any(is_constant(value, each) for each in (rule if key == "enum" else [rule]))
    if key in ("anyOf", "oneOf"):
        fitting = sum(not _misfit(value, each, root, place) for each in rule)
        return fitting == 1 or (fitting > 1 and key == "anyOf")
    if key == "$ref":
        if not re.fullmatch(r"#(/[\w$.-]+)*", rule) or re.search(r'[{ ]"\$?id": "', json.dumps(root, default=float)):
            raise UnjudgedError(f"this script cannot follow the $ref {rule}")
        target = root
        for step in rule.split("/")[1:]:
            target = target[int(step) if isinstance(target, list) else step]
        return not _misfit(value, target, root, place)
    if key == "required" and isinstance(value, dict) and isinstance(rule, list):
        return all(name in value for name in rule)
    if key == "pattern" and isinstance(value, str):
        return _fits_pattern(value, rule)
    if key in _BOUNDS and type(value) in (int, ExactNumber):
        if isinstance(rule, bool):
            raise UnjudgedError(f"this script cannot judge the older form of {key}")
        return bool(getattr(operator, _BOUNDS[key])(value, rule))
    if key[:3] in ("min", "max") and key[3:] in _SIZES and type(value) is _SIZES[key[3:]]:
        return bool(len(value) >= rule if key[:3] == "min" else len(value) <= rule)
    return True
