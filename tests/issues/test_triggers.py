"""The words after "when" in a draft's title."""

import pytest

import evalkit
from evalkit.core.paths import CATALOG
from evalkit.jobs.issue.triggers import trigger_in_words
from evalkit.models.profile import load_model


def words_for(case):
    return trigger_in_words(case, load_model(case.model))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("integer-behind-ref", "a tool's schema has $ref"),
        ("functiongemma-tools-need-system-message", "the request has no system message"),
        ("hy3-null-becomes-text", "a tool's schema has anyOf and an argument is null"),
        ("phi-4-mini-prose-hides-earlier-call", "an earlier turn has text beside a call"),
        ("gemma4-exponent-becomes-text", "a number has an exponent"),
        ("long-integer-becomes-text", "an integer is past 64 bits"),
        ("long-integer-rounded-in-history", "an earlier call holds an integer past 64 bits"),
        ("gemma4-required-not-enforced", "tool_choice is required"),
        ("hunyuan-call-after-prose", "text comes beside a call"),
        ("qwen3-call-in-reasoning", "a call is inside the reasoning"),
    ],
)
def test_the_trigger_comes_first(name, words):
    assert words_for(evalkit.load_cases(name)[0]).startswith(words)


def test_every_fault_that_gets_a_draft_has_one():
    cases = evalkit.load_cases([CATALOG / "cases" / "found", CATALOG / "cases" / "rust"])
    assert [case.id for case in cases if not (case.upstream or words_for(case))] == []
