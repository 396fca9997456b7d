"""The standard library's validators may decline to judge, but never disagree with evalkit's."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalkit
from evalkit.issues.repro.literals import literal
from evalkit.issues.repro.standalone import gbnf, schemas
from evalkit.validation import validators
from evalkit.validation.judge import UnjudgedError

QUICK = settings(max_examples=200, derandomize=True, deadline=None, database=None)
NAMES = st.sampled_from(["a", "b"])
SMALL = st.integers(0, 2)
SCALARS = st.none() | st.booleans() | SMALL | st.sampled_from([1.0, 1.5, "", "a", "ab"])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner), max_leaves=4)


def keywords(inner):
    several = st.lists(inner, min_size=1, max_size=2)
    choices = {
        "type": st.sampled_from(["object", "array", "string", "integer", "number", "boolean", ["null", "string"]]),
        "const": SCALARS,
        "enum": st.lists(SCALARS, min_size=1, max_size=2),
        "required": st.just(["a"]),
        "pattern": st.just("^a$"),
        "uniqueItems": st.just(True),
        **dict.fromkeys(("minimum", "exclusiveMaximum", "minLength", "maxItems", "minProperties"), SMALL),
        **dict.fromkeys(("properties", "patternProperties"), st.dictionaries(NAMES, inner)),
        **dict.fromkeys(("items", "additionalProperties", "not"), inner),
        **dict.fromkeys(("anyOf", "oneOf", "allOf", "prefixItems"), several),
    }
    return st.lists(st.one_of(*(st.tuples(st.just(key), value) for key, value in choices.items())), max_size=2).map(
        dict
    )


@QUICK
@given(keywords(keywords(keywords(st.booleans()))), st.lists(VALUES, min_size=3, max_size=3))
def test_schemas_are_judged_alike(schema, values):
    for text in map(json.dumps, values):
        with contextlib.suppress(UnjudgedError):
            assert bool(schemas.json_problem(schema, text, False)) == bool(validators.json_problem(schema, text, False))


@QUICK
@given(keywords(keywords(st.booleans())), VALUES)
def test_cut_json_is_judged_alike(schema, value):
    text = json.dumps(value)
    for start in (text[:end] for end in range(len(text) + 1)):
        with contextlib.suppress(UnjudgedError):
            assert bool(schemas.json_problem(schema, start, True)) == bool(validators.json_problem(schema, start, True))


@pytest.mark.parametrize(
    ("schema", "text", "cut", "fits"),
    [
        ({"additionalProperties": {"type": "integer"}}, '{"a": "bad", "a": 1}', False, False),
        ({"additionalProperties": {"type": "integer"}}, '{"a": 2, "a": 1}', False, True),
        ({"required": ["a"]}, "{}", True, False),
        ({"pattern": "^[a-z]+$"}, r'"abc\n"', False, False),
        ({"pattern": r"^\d$"}, '"٣"', False, False),
        ({"pattern": "^[$.].$"}, '"$😀"', False, True),
        ({"pattern": "^.$"}, r'"\r"', False, False),
        ({"type": "integer"}, "1e999", False, True),
        ({"maximum": 0.1}, "0.100000000000000000001", False, False),
        ({"enum": [0.1]}, "0.1", False, True),
    ],
)
def test_json_is_read_as_strictly(schema, text, cut, fits):
    assert (schemas.json_problem(schema, text, cut) is None) == fits


@settings(QUICK, max_examples=500)
@given(
    st.lists(st.sampled_from([*"a.^$*+?|()[]-", r"\d", r"\w", r"\s", r"\Z", "[^a]", "{2}", "{,2}"]), max_size=5),
    st.text("a1-\n\r\x1c\xa0٣", max_size=3),
)
def test_patterns_are_judged_alike(pieces, text):
    question = {"pattern": "".join(pieces)}, json.dumps(text), False
    try:
        problem = schemas.json_problem(*question)
    except UnjudgedError:
        return
    assert bool(problem) == bool(validators.json_problem(*question))


def test_a_reference_is_followed_and_an_unknown_keyword_is_not_guessed():
    schema = {"$defs": {"n": {"type": "array", "items": {"$ref": "#/$defs/n"}}}, "$ref": "#/$defs/n"}
    assert schemas.json_problem(schema, "[[], [[]]]", False) is None
    assert schemas.json_problem(schema, "[[1]]", False)
    assert schemas.json_problem({}, "NaN", False)
    with pytest.raises(UnjudgedError):
        schemas.json_problem({"multipleOf": 2}, "3", False)


@QUICK
@given(
    st.sampled_from(
        [
            'root ::= "a" root "b" | ""',
            'root ::= ("a" | "ab")+ [^a]? # a comment\n',
            'root ::= x{1,2} "\\n"*\nx ::= [a-b] "."?',
            'root ::= "a"{2} [\\x61.]{1,}',
        ]
    ),
    st.text("ab.\n", max_size=5),
    st.booleans(),
)
def test_grammars_are_judged_alike(grammar, text, cut):
    assert bool(gbnf.grammar_problem(grammar, text, cut)) == bool(validators.grammar_problem(grammar, text, cut))


def test_the_largest_catalog_grammar_is_read():
    (case,) = evalkit.load_cases("completions-grammar-language")
    grammar = case.request["structured_outputs"]["grammar"]
    fits = [gbnf.grammar_problem(grammar, line, False) is None for line in case.script]
    assert fits == [validators.grammar_problem(grammar, line, False) is None for line in case.script]
    assert set(fits) == {True, False}


@pytest.mark.parametrize("grammar", ['root ::= root "a" | "a"', 'start: "a"'])
def test_a_grammar_that_cannot_be_read_is_not_guessed(grammar):
    with pytest.raises(UnjudgedError):
        gbnf.grammar_problem(grammar, "aa", False)


@settings(QUICK, max_examples=25)
@given(st.text(), st.text(min_size=1, max_size=30), st.sampled_from([0, 1, 2100]))
def test_any_text_is_written_as_the_same_python_value(text, passage, times):
    value = {text: [text * 20, f"{text}{passage * times}{text}", None, 1.5]}
    assert eval(literal(value)) == value
