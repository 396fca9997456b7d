"""Whole JSON texts: repeated keys, exact numbers and odd strings."""

import pytest

from evalkit.protocol.validation.judge import UnjudgedError
from evalkit.protocol.validation.validators import json_problem

A = {"properties": {"a": {"type": "integer"}}}
DRAFT_4 = {"$schema": "http://json-schema.org/draft-04/schema#"}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (A, '{"a": 2, "a": 1}', '{"a": "bad", "a": 1}'),
        (A, '{"a": 1, "a": 2, "a": 3}', '{"a": 1, "a": "bad", "a": 3}'),
        ({"items": A}, '[{}, {"a": 1, "a": 1}]', r'[{}, {"\u0061": "bad", "a": 1}]'),
        ({"additionalProperties": A}, '{"b": {"a": 1, "a": 2}, "b": {}}', '{"b": {"a": 1, "a": []}, "b": {}}'),
        ({"minProperties": 2}, '{"a": 1, "b": 1}', '{"a": 1, "a": 1}'),
        ({"multipleOf": 0.01}, "19.99", "19.991"),
        ({"multipleOf": 0.1}, "0.3", "0.30000000000000004"),
        ({"multipleOf": 2.5}, "1e999999999", "1e-999999999"),
        ({"multipleOf": 3}, "-3e999", "1e999"),
        ({"multipleOf": 2}, "0.000", "9007199254740993.0"),
        ({"type": "integer"}, "1e999", "1.0000000000000000000000000000000001"),
        ({"type": "integer"}, "9" * 5000, "true"),
        ({"type": "integer"} | DRAFT_4, "9" * 5000, "1.0"),
        ({"exclusiveMinimum": 0}, "1e-999", "-0.0"),
        ({"minimum": 0.1, "maximum": 0.1}, "0.1", "0.100000000000000000001"),
        ({"maximum": float("inf"), "minimum": 0}, "1e999", "-1e999"),
        ({"const": 0.1}, "0.10000000000000001", "0.10000000000000002"),
        ({"enum": [[1, 0.5]]}, "[1.0, 5e-1]", "[true, 0.5]"),
        ({"const": 9007199254740993}, "9007199254740993.0", "9007199254740992"),
        ({"uniqueItems": True}, "[1e998, 1e999]", "[1, 1.0]"),
        ({"maxLength": 1}, r'"\ud83d\ude00"', r'"\ude00\ud83d"'),
        ({}, r'"\ud83d"', "Infinity"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_value_is_judged_exactly(schema, good, bad):
    assert json_problem(schema, good, False) is None
    assert json_problem(schema, bad, False)


@pytest.mark.parametrize(
    ("schema", "text", "problem"),
    [
        (A, '{"a": "bad", "a": 1}', "$.a: 'bad' is not of type 'integer' (the JSON repeats a key)"),
        ({"multipleOf": 0.02}, "19.99", "$: 19.99 is not a multiple of 0.02"),
        ({"additionalProperties": {"const": 1}}, r'{"\ud83d": 2}', r"$['\ud83d']: 1 was expected"),
    ],
)
def test_the_problem_is_put_in_printable_words(schema, text, problem):
    assert json_problem(schema, text, False) == problem


def test_a_number_beyond_exact_arithmetic_is_unjudged():
    with pytest.raises(UnjudgedError, match="beyond exact arithmetic"):
        json_problem({"type": "integer"}, "1e" + "9" * 30, False)
