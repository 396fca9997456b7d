"""A release of `openai` that demands more, or is called otherwise, fails no right reply."""

import json
from pathlib import Path

import openai.lib.streaming.chat
import openai.types.chat
import pytest
from replaying import replayed

from evalkit.protocol.rules import API_RULES
from evalkit.protocol.rules.reference import false_findings, sdk_reads_a_right_stream

SAMPLES = [json.loads(line) for line in Path(__file__).with_name("replies.jsonl").read_text().splitlines()]


@pytest.fixture(autouse=True)
def newly_installed():
    """What an SDK makes of the right replies is worked out once in a process."""
    for remembered in (pair := (false_findings, sdk_reads_a_right_stream)):
        remembered.cache_clear()
    yield
    for remembered in pair:
        remembered.cache_clear()


def played():
    sample = next(each for each in SAMPLES if each["verdict"] == "pass")
    return replayed(sample["case"], sample["plain"], sample["streamed"])


@pytest.mark.parametrize("endpoint", API_RULES)
def test_the_locked_packages_find_nothing_in_the_right_replies(endpoint):
    assert false_findings(endpoint) == [] and sdk_reads_a_right_stream(endpoint)


def test_a_newly_required_field_is_not_held_against_a_server(monkeypatch):
    class Stricter(openai.types.chat.ChatCompletion):
        region: str

    monkeypatch.setattr(openai.types.chat, "ChatCompletion", Stricter)
    assert [each.place for each in false_findings("chat")] == ["body: region"]
    assert played().verdict == "pass"


def test_a_helper_that_is_called_otherwise_leaves_its_check_not_judged(monkeypatch):
    monkeypatch.setattr(openai.lib.streaming.chat, "ChatCompletionStream", lambda events: events)
    results = played()
    assert results.verdict == "pass"
    assert "cannot read a right stream" in str(results)
