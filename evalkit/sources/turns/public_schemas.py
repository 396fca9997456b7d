"""Schemas from the JSON Schema Test Suite, each with a value that fits, for use as one argument."""

import functools
import json
from typing import Any, NamedTuple

from evalkit.core import EvalkitError
from evalkit.core.progress import say
from evalkit.sources.suites.json_schema import suite_tests
from evalkit.sources.suites.selection import Selection

_KEYWORDS = ("ref", "anyOf", "oneOf", "allOf", "type", "enum", "const", "pattern", "items", "prefixItems", "properties")
# These mean something else once the schema lies inside another.
_NEED_THE_ROOT = ("$id", "$anchor", "$dynamic", '"#"', "#/properties", "#/prefixItems", '"$ref": "http', "\\u0000")


class PublicSchema(NamedTuple):
    schema: dict[str, Any]
    value: Any


@functools.cache
def public_schemas() -> dict[str, PublicSchema]:
    """By the id that each has in `suite:json-schema`."""
    try:
        tests = list(suite_tests(Selection("json-schema", "", parts=_KEYWORDS)))
    except EvalkitError as error:
        say(f"Note: the hunt goes on without public schemas: {error}")
        return {}
    return {
        id_: PublicSchema({key: value for key, value in group["schema"].items() if key != "$schema"}, test["data"])
        for id_, (_, group, test) in tests
        if test["valid"] and isinstance(group["schema"], dict)
        if not any(text in json.dumps(group["schema"]) for text in _NEED_THE_ROOT)
    }
