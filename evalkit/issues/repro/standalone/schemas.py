"""The common keywords of JSON Schema. Any other leaves a value unjudged, unless one of these rejects it."""

import json
import operator
import re
from typing import Any

from evalkit.endpoints import same_json
from evalkit.issues.repro.standalone.stand_ins import regex
from evalkit.validation.judge import UnjudgedError

_TYPES = {"object": dict, "array": list, "string": str, "boolean": bool, "null": type(None), "integer": int}
_SIZES = {"Length": str, "Items": list, "Properties": dict}
_BOUNDS = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}
_UNHANDLED = (
    "not if contains patternProperties propertyNames dependencies dependentRequired dependentSchemas uniqueItems "
    "multipleOf prefixItems additionalItems unevaluatedItems unevaluatedProperties $dynamicRef $recursiveRef"
)


def json_problem(schema: Any, text: str, cut: bool) -> str | None:
    try:
        value = json.loads(text, parse_constant=lambda name: int(name))  # NaN is not JSON
    except ValueError as error:
        if cut and re.match(r'\s*([-{\["\dtfn]|$)', text):
            raise UnjudgedError("the JSON was cut short") from None
        return f"not JSON ({error})"
    return None if cut else _misfit(value, schema, schema, "$")


def _has_type(value: Any, name: str) -> bool:
    if type(value) in (int, float):
        return name == "number" or (name == "integer" and value % 1 == 0)
    return type(value) is _TYPES.get(name)


def _misfit(value: Any, schema: Any, root: Any, place: str) -> str | None:
    if not isinstance(schema, dict):
        return None if schema else f"{place} is not allowed"
    older = "$ref" in schema and "draft-0" in root.get("$schema", "")  # there, $ref hides its neighbours
    unhandled = [] if older else [key for key in _UNHANDLED.split() if key in schema]
    for key, rule in {"$ref": schema["$ref"]}.items() if older else schema.items():
        if not _keeps_rule(value, key, rule, root, place):
            return f"{place} breaks {key}: {json.dumps(rule)[:100]}"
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
        return any(_has_type(value, name) for name in (rule if isinstance(rule, list) else [rule]))
    if key in ("const", "enum"):
        return any(same_json(value, each) for each in (rule if key == "enum" else [rule]))
    if key in ("anyOf", "oneOf"):
        fitting = sum(not _misfit(value, each, root, place) for each in rule)
        return fitting == 1 or (fitting > 1 and key == "anyOf")
    if key == "$ref":
        if not re.fullmatch(r"#(/[\w$.-]+)*", rule) or re.search(r'[{ ]"\$?id": "', json.dumps(root)):
            raise UnjudgedError(f"this script cannot follow the $ref {rule}")
        target = root
        for step in rule.split("/")[1:]:
            target = target[int(step) if isinstance(target, list) else step]
        return not _misfit(value, target, root, place)
    if key == "required" and isinstance(value, dict) and isinstance(rule, list):
        return all(name in value for name in rule)
    if key == "pattern" and isinstance(value, str):
        return bool(regex.search(rule, value))
    if key in _BOUNDS and type(value) in (int, float):
        if isinstance(rule, bool):
            raise UnjudgedError(f"this script cannot judge the older form of {key}")
        return bool(getattr(operator, _BOUNDS[key])(value, rule))
    if key[:3] in ("min", "max") and key[3:] in _SIZES and type(value) is _SIZES[key[3:]]:
        return bool(len(value) >= rule if key[:3] == "min" else len(value) <= rule)
    return True
