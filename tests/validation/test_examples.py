import re

import jsonschema
import pytest

from evalkit.protocol.validation.examples import example_of, text_matching


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "integer", "exclusiveMinimum": 7, "multipleOf": 5},
        {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        {"type": "integer", "maximum": -3},
        {"type": ["null", "string"], "minLength": 20},
        {"type": "string", "pattern": r"^[A-F]{2}-\d+$", "minLength": 6},
        {"type": "array", "prefixItems": [{"const": 1}], "items": {"enum": ["a"]}, "minItems": 3},
        {"properties": {"next": {"$ref": "#"}, "a/b": {"type": "boolean"}, "c": {"$ref": "#/properties/a~1b"}}},
        {
            "allOf": [
                {"properties": {"a": {"type": "integer"}}},
                {"properties": {"a": {"minimum": 9}}, "required": ["b"]},
            ]
        },
    ],
)
def test_an_example_fits_its_schema(schema):
    assert jsonschema.Draft202012Validator(schema).is_valid(example_of(schema))


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#"},
        {"required": ["a", "b"], "additionalProperties": {"$ref": "#"}},
        {"type": "array", "minItems": 10**9},
        {"properties": 3},
    ],
)
def test_a_schema_with_no_small_value_is_given_up_on(schema):
    assert example_of(schema) == {}


def test_a_walk_leaves_a_loop():
    assert re.fullmatch(r"\w+@(ab|cd)+\.", text_matching(r"\w+@(ab|cd)+\."))
