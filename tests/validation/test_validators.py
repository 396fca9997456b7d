import contextlib

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.protocol.validation.drafts import meta_validator
from evalkit.protocol.validation.judge import Judge, UnjudgedError
from evalkit.protocol.validation.structural_tags import structural_tag_problem

OBJECT = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
GREEDY = 'root ::= word "s"\nword ::= [a-z]+'  # a greedy lexer would take the last letter too


@pytest.fixture(scope="module")
def judge():
    with contextlib.closing(Judge()) as judge:
        yield judge


@pytest.mark.parametrize(
    ("kind", "constraint", "good", "bad", "good_start"),
    [
        ("json", OBJECT, '{"n": 1}', '{"n": "1"}', '{"n": '),
        ("json", {"type": "number"}, "1.5", "NaN", "1."),
        ("json", {"type": "string", "pattern": r"^\p{Lu}"}, '"Å"', '"å"', '"Å'),
        ("regex", r"\d{3}", "123", "1234", "12"),
        ("choice", ["yes", "no"], "no", "no ", "ye"),
        ("grammar", GREEDY, "cats", "cat", "cat"),
    ],
)
def test_a_constraint_tells_good_from_bad(judge, kind, constraint, good, bad, good_start):
    assert judge.problem(kind, constraint, good) is None
    assert judge.problem(kind, constraint, bad)
    assert judge.problem(kind, constraint, good_start, cut=True) is None
    assert judge.problem(kind, constraint, "!", cut=True)


def test_a_broken_constraint_is_unjudged_and_never_a_pass(judge):
    with pytest.raises(UnjudgedError):
        judge.problem("grammar", "root ::= missing", "x")


def test_deep_json_is_judged_and_deeper_is_unjudged(judge):
    lists = {"type": "array", "items": {"$ref": "#"}}
    assert judge.problem("json", lists, "[" * 1000 + "]" * 1000) is None
    assert judge.problem("json", lists, "[" * 1000, cut=True) is None
    assert judge.problem("json", lists, "[" * 1000 + "1", cut=True)
    for schema, text, cut in [(lists, "[" * 10**5 + "]" * 10**5, False), (lists, "[" * 10**5, True)]:
        with pytest.raises(UnjudgedError, match="nests too deeply"):
            judge.problem("json", schema, text, cut)


def test_a_structural_tag_holds_what_is_inside_it(judge):
    tag = {"structures": [{"begin": "<n>", "schema": OBJECT, "end": "</n>"}], "triggers": ["<n>"]}
    assert structural_tag_problem(tag, 'Prose <n>{"n": 1}</n> prose', False, [], judge) is None
    assert structural_tag_problem(tag, 'Prose <n>{"n": 1}</n><n>{}</n>', False, [], judge)


NEWEST = jsonschema.Draft202012Validator
KEYWORDS = sorted(
    {*NEWEST.VALIDATORS, "$defs", "$id", "$anchor", "$recursiveRef", "definitions", "dependencies", "title"}
)
LEAVES = st.sampled_from([True, -1, 2, "string", "a#b", [], ["a"], ["a", "a"], {}])
SCHEMAS = st.recursive(
    LEAVES, lambda inner: st.dictionaries(st.sampled_from(KEYWORDS), inner, max_size=2) | st.lists(inner, max_size=1)
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(KEYWORDS), SCHEMAS)
def test_the_merged_meta_schema_agrees_with_the_official_one(keyword, value):
    schema = {keyword: value}
    assert meta_validator(NEWEST).is_valid(schema) == NEWEST(NEWEST.META_SCHEMA).is_valid(schema)
