import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.protocol.validation.ecma_patterns import matches, may_match
from evalkit.protocol.validation.judge import UnjudgedError
from evalkit.protocol.validation.validators import json_problem

DIGIT_KEYS = {"patternProperties": {r"^\d+$": True}}
CLOSED = {"unevaluatedProperties": False}
DRAFTS = [
    "http://json-schema.org/draft-04/schema#",
    "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft/2019-09/schema",
    "https://json-schema.org/draft/2020-12/schema",
]


def fits(schema, value):
    return json_problem(schema, json.dumps(value), False) is None


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        ("^[a-z]+$", "abc", "abc\n"),
        (r"^\d$", "3", "٣"),
        (r"^\w$", "e", "é"),
        (r"^\s$", "\ufeff", "\x1c"),
        ("^.$", "😀", "\r"),
        (r"^\p{Lu}\-\_$", "Å-_", "å-_"),
        (r"^[\w-.]+$", "a-b.c", "a,b"),
        (r"^(?<x>a)\k<x>$", "aa", "ab"),
    ],
)
def test_a_pattern_follows_ecma(pattern, good, bad):
    assert fits({"pattern": pattern}, good)
    assert not fits({"pattern": pattern}, bad)


@pytest.mark.parametrize("pattern", [r"\Aa", r"a\Z", "(?P<x>a)", "(?i)a", "[[:alpha:]]", "a{,3}", "a++", "("])
def test_another_dialect_is_unjudged(pattern):
    for text, cut in [('"a"', False), ('"a', True)]:
        with pytest.raises(UnjudgedError, match="ECMA-262"):
            json_problem({"pattern": pattern}, text, cut)


def test_a_lone_surrogate_under_a_pattern_is_unjudged():
    with pytest.raises(UnjudgedError, match="lone surrogate"):
        fits({"pattern": "."}, "\ud83d")


@pytest.mark.parametrize(
    "schema",
    [
        DIGIT_KEYS | {"additionalProperties": False},
        DIGIT_KEYS | CLOSED,
        {"anyOf": [DIGIT_KEYS, {"additionalProperties": False}]} | CLOSED,
        {"if": {"required": ["no"]}, "else": DIGIT_KEYS} | CLOSED,
        {"$schema": DRAFTS[2], "$ref": "#/$defs/d", "$defs": {"d": DIGIT_KEYS}} | CLOSED,
        {"propertyNames": {"pattern": r"^\d+$"}},
    ],
)
def test_patterns_on_keys_follow_ecma(schema):
    assert [fits(schema, {key: 1}) for key in ("3", "٣", "3\n")] == [True, False, False]


def test_a_key_that_only_python_would_match_is_not_held_to_the_pattern():
    assert [fits({"patternProperties": {r"^\d$": False}}, {key: 1}) for key in ("3", "٣")] == [False, True]


@pytest.mark.parametrize("draft", DRAFTS)
def test_a_subschema_with_its_own_draft_keeps_the_rules(draft):
    target = {"$schema": draft, "pattern": "^a$", "multipleOf": 0.01, "items": {"$ref": "#"}}
    schema = {"$schema": DRAFTS[3], "$defs": {"t": target}, "$ref": "#/$defs/t"}
    assert [fits(schema, value) for value in ("a", "a\n", ["a\n"], [19.99])] == [True, False, False, True]


ATOMS = st.sampled_from(["a", "b", ".", "[^a]", r"\w", r"\u0061", r"\x62", "😀", r"\ud83d\ude00", r"\p{L}"])
TERMS = st.recursive(
    ATOMS,
    lambda inner: st.builds(
        "({}{}{}){}".format, inner, st.sampled_from(["", "|"]), inner, st.sampled_from(["", *"*?"])
    ),
    max_leaves=3,
)
PIECES = st.builds("(?:{}){}".format, TERMS, st.sampled_from(["", "+", "{2}"])) | st.sampled_from(
    ["|", r"\b", "(?=ab)"]
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(PIECES, max_size=3), st.lists(st.text("ab😀", max_size=4), min_size=5, max_size=5))
def test_every_start_of_a_matching_text_may_match(pieces, texts):
    pattern = f"^{''.join(pieces)}$"
    for text in texts:
        if matches(pattern, text):
            assert all(may_match(pattern, text[:end]) for end in range(len(text) + 1))
