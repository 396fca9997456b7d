"""JSON that was cut short must be the start of a valid instance."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.protocol.validation.validators import json_problem

INTEGER, STRING = {"type": "integer"}, {"type": "string"}
AGE = {"type": "object", "properties": {"age": INTEGER}, "required": ["age"], "additionalProperties": False}
PETS = [{"properties": {"kind": {"const": kind}, "n": rule}} for kind, rule in [("cat", INTEGER), ("dog", STRING)]]
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (AGE, "\n", "["),
        (AGE, '{"age": -', '{"age": "x'),
        (AGE, '{"age": 1.5', '{"age": 1.5 '),  # 1.5e1 is an integer
        (AGE, '{"age"', '{"name"'),
        (AGE, '{ "a', '{ "n'),
        (AGE, r'{"\u006', r'{"\u007'),
        (AGE, '{"age": 1} ', "{}"),
        (AGE, '{"age": 2, "age": 1', '{"age": "bad", "age": 1'),
        (AGE, '{"age": 1, "age": ', '{"age": 1, "age": "'),
        ({"items": AGE}, '[{"age": 1}, {', "[{}, {"),
        ({"properties": {"a": False}}, '{"a', '{"a"'),
        ({"patternProperties": {"^x-": True}, "additionalProperties": False}, '{"x', '{"y'),
        ({"additionalProperties": INTEGER}, '{"a": 1', '{"a": n'),
        ({"allOf": PETS[:1], "unevaluatedProperties": False}, '{"ki', '{"ko'),
        ({"allOf": PETS[:1], "unevaluatedProperties": False}, '{"kind": ', '{"k": '),
        ({"propertyNames": {"maxLength": 1}}, '{"a', '{"ab'),
        ({"maxProperties": 1}, '{"a": 1, "a', '{"a": 1, "b'),
        ({"dependentSchemas": {"b": PETS[0]}}, '{"n": "", "b', '{"n": "", "b"'),
        ({"enum": ["red", "green"]}, '"gr', '"gx'),
        ({"enum": ["red"]}, '"red', '"red\\'),
        ({"enum": ["a😀", "bc"]}, '"a\ufffd', '"b\ufffd'),
        ({"const": "😀"}, r'"\uD83D\ude', r'"\ud83c'),
        ({"const": True}, "t", "f"),
        ({"enum": [120, 0.5]}, "1200", "13"),
        ({"enum": [120, 0.5]}, "0.5", "-5"),
        ({"const": {"a": [1, 2], "b": 0}}, '{"b": 0, "a": [1, ', '{"b": 0, "a": [2, '),
        ({"maxItems": 2}, "[1, 2", "[1, 2,"),
        ({"items": {"minItems": 2}}, "[[1", "[[1]"),
        ({"uniqueItems": True}, "[1, 1", "[1, 1,"),
        ({"prefixItems": [INTEGER], "items": False}, "[1", "[1,"),
        ({"items": [INTEGER], "additionalItems": STRING} | DRAFT_7, '[1, "', "[1, 2"),
        ({"maxLength": 2}, r'"a\ud83d\ude0', '"abc'),
        ({"pattern": r"^[a-z]+-\d{2}$"}, '"ab-1', '"ab-123'),
        ({"minimum": 0}, "-0", "-1"),
        ({"exclusiveMaximum": 0}, "-", "0"),
        ({"type": "integer", "maximum": 100}, "1000", "101"),  # 1000e-1 is 100
        ({"type": "integer", "minimum": -5}, "-5", "-6"),
        ({"$ref": "#/$defs/a", "$defs": {"a": AGE}}, '{"a', '{"b'),
        ({"$ref": "#/definitions/a", "definitions": {"a": AGE}} | STRING | DRAFT_7, "{", '"'),
        ({"allOf": [STRING, {"maxLength": 1}]}, '"a', '"ab'),
        ({"anyOf": PETS}, '{"n": 1, "kind": "c', '{"n": 1, "kind": "d'),
        ({"oneOf": PETS}, '{"kind": "', '{"kind": "dog", "n": 1'),
        ({"if": STRING, "then": {"maxLength": 1}, "else": INTEGER}, "12", '"ab'),
        ({"if": STRING, "then": {"maxLength": 1}, "else": INTEGER}, '"a', "["),
    ],
)
def test_a_start_that_cannot_become_valid_fails(schema, good, bad):
    assert json_problem(schema, good, True) is None
    assert json_problem(schema, bad, True)


@pytest.mark.parametrize(
    "text",
    ["[1,]", '{"a":1,}', "[1 2", "[,", "{a", '{"a" 1', '{"a":}', "01", "1.e", "-x", "[1. ", "tr ", "Na", "NaN", "1 2",
     "{}{", '"\n', r'"\x', r'"\u12g', "[}", "```json", "1٣"],
)  # fmt: skip
def test_what_starts_no_json_fails(text):
    assert json_problem({}, text, True).startswith("not the start of JSON")


NAMES = st.sampled_from(["a", "ab", "é"])
NUMBERS = st.sampled_from([0, 1, 12, 120, -3, 0.5, -0.25, 1e-7])
SCALARS = st.none() | st.booleans() | NUMBERS | st.text('ab"\\\n😀\ufffd', max_size=3)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner), max_leaves=5)
TYPES = {dict: "object", list: "array", str: "string", int: "integer", float: "number", bool: "boolean"}


@st.composite
def tight_schemas(draw, value):
    """Schemas that the value fits with no room to spare."""
    rules = [{"type": TYPES.get(type(value), "null")}, {"enum": [draw(SCALARS), value]}]
    if isinstance(value, dict):
        named = {"properties": {key: draw(tight_schemas(each)) for key, each in value.items()}}
        rules += [
            named | {"additionalProperties": False},
            {"allOf": [named], "unevaluatedProperties": False},
            {"required": list(value), "minProperties": len(value), "maxProperties": len(value)},
            {"propertyNames": {"enum": list(value)}, "patternProperties": {"^(ab?|é)$": True}},
        ]
    elif isinstance(value, list) and value:
        leading = [draw(tight_schemas(each)) for each in value]
        rules += [{"prefixItems": leading, "items": False}, {"minItems": len(value), "maxItems": len(value)}]
    elif isinstance(value, str):
        rules += [{"minLength": len(value), "maxLength": len(value)}, {"pattern": f"^[^x]{{{len(value)}}}$"}]
    elif type(value) in (int, float):
        rules += [{"minimum": value, "maximum": value}, {"multipleOf": abs(value) or 1}]
    schema = {name: each for rule in rules if draw(st.booleans()) for name, each in rule.items()}
    other = {"const": "other"}
    wrappings = [schema, {"oneOf": [other, schema]}, {"not": other, "anyOf": [schema]}, {"if": other, "else": schema}]
    return draw(st.sampled_from(wrappings))


@st.composite
def spellings(draw, value):
    """The value in any key order, white space, escaping and notation."""
    if isinstance(value, dict):
        members = [f"{draw(spellings(key))}:{draw(spellings(value[key]))}" for key in draw(st.permutations([*value]))]
        text = "{" + ",".join(members) + "}"
    elif isinstance(value, list):
        text = "[" + ",".join(draw(spellings(each)) for each in value) + "]"
    elif type(value) is int and value:
        text = draw(st.sampled_from([f"{value}", f"{value}.0", f"{value}00E-2", f"{value / 1000}e+3"]))
    else:
        text = json.dumps(value, ensure_ascii=draw(st.booleans()))
    space = draw(st.sampled_from(["", " ", "\r\n\t"]))
    return space + text + space


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(VALUES, st.data())
def test_every_start_of_a_valid_instance_passes(value, data):
    schema, text = data.draw(tight_schemas(value)), data.draw(spellings(value))
    assert json_problem(schema, text, False) is None
    for end in range(len(text) + 1):
        assert json_problem(schema, text[:end], True) is None
