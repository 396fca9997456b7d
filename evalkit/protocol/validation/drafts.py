"""Chooses a schema's draft, and makes a validator for the values that `json_values` reads."""

import functools
import json
import re
from collections import ChainMap
from decimal import Decimal
from typing import Any
from urllib.parse import urljoin

import jsonschema
import referencing
from jsonschema_specifications import REGISTRY

from evalkit.protocol.validation.exact_keywords import EXACT_KEYWORDS
from evalkit.protocol.validation.json_values import exact_schema, is_whole
from evalkit.protocol.validation.judge import UnjudgedError


@functools.cache
def _exact(draft: Any) -> Any:
    takes_whole_fractions = draft.TYPE_CHECKER.is_type(1.0, "integer")  # from draft 6 on

    def is_integer(checker: Any, value: Any) -> bool:
        if isinstance(value, Decimal):
            return is_whole(value) if takes_whole_fractions else value.as_tuple().exponent == 0
        return type(value) is int

    keywords = {name: check for name, check in EXACT_KEYWORDS.items() if name in draft.VALIDATORS}
    types = draft.TYPE_CHECKER.redefine("integer", is_integer)
    exact = jsonschema.validators.extend(draft, keywords, type_checker=types)  # type: ignore[no-untyped-call]
    stock_evolve = exact.evolve

    def evolve(validator: Any, **changes: Any) -> Any:
        """`jsonschema` goes back to its own keywords in a subschema that has a `$schema`."""
        evolved = stock_evolve(validator, **changes)
        named_draft: Any = type(evolved)
        if named_draft is exact:
            return evolved
        return _exact(named_draft)(evolved.schema, registry=evolved._registry, _resolver=evolved._resolver)

    exact.evolve = evolve
    return exact


@functools.cache
def meta_validator(draft: Any) -> Any:
    """Draft 2020-12's meta-schema has seven parts, each looked up for each subschema. One merged part is faster."""
    whole = draft.META_SCHEMA
    if draft is not jsonschema.Draft202012Validator:
        return draft(whole)
    parts = [whole, *(REGISTRY.contents(urljoin(whole["$id"], part["$ref"])) for part in whole["allOf"])]
    merged = {key: dict(ChainMap(*(part.get(key, {}) for part in parts))) for key in ("properties", "$defs")}
    text = json.dumps(merged | {"type": whole["type"]}).replace('"$dynamicRef": "#meta"', '"$ref": "#"')
    return draft(json.loads(re.sub(r'"meta/\w+#', '"#', text)))


@functools.lru_cache(maxsize=256)
def validator_of(schema_text: str) -> Any:
    schema = json.loads(schema_text)
    drafts: list[Any] = [jsonschema.Draft202012Validator, jsonschema.Draft7Validator, jsonschema.Draft4Validator]
    if isinstance(schema, dict) and isinstance(schema.get("$schema"), str):
        drafts = [jsonschema.validators.validator_for(schema, default=drafts[0]), *drafts]
    # A schema that names no draft is read by the newest in which it is well formed.
    for draft in drafts:
        if meta_validator(draft).is_valid(schema):
            return _exact(draft)(exact_schema(schema_text), registry=referencing.Registry())  # never fetches
    raise UnjudgedError("the schema is not valid under any draft")
