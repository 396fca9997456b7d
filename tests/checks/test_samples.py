"""Recorded replies with the verdict that each deserves, played back through the real client and checks."""

import json
from pathlib import Path

import pytest
from replaying import replayed

SAMPLES = [json.loads(line) for line in Path(__file__).with_name("replies.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("sample", SAMPLES, ids=[sample["case"]["id"] for sample in SAMPLES])
def test_a_reply_gets_the_verdict_that_it_deserves(sample):
    results = replayed(sample["case"], sample["plain"], sample["streamed"])
    assert results.verdict == sample["verdict"], (sample["why"], results.trials["reason"].tolist())
