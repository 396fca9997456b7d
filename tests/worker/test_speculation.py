import pytest
from support import chat_case, verdicts

import evalkit
from evalkit import plots
from evalkit.analysis.acceptance import expected_rate

pytestmark = pytest.mark.e2e

LENGTH = 4
JSON = {"response_format": {"type": "json_object"}}
SCRIPT = 'I will think this over with some care before I answer it.</think>{"colours": ["red", "green", "blue"]}'


@pytest.fixture(scope="module")
def drafting():
    with evalkit.serve("0.32.0", "glm", spec=LENGTH) as server:
        yield server


def test_theory():
    assert expected_rate(0.5, 3) == pytest.approx((0.5 + 0.25 + 0.125) / 3)
    assert expected_rate(1, 7) == 1


@pytest.mark.parametrize("accuracy", [0, 0.5, 0.8, 1])
def test_scripted_accuracy_comes_back_as_theory_gives(drafting, accuracy):
    case = evalkit.load_cases("acceptance-free")[0].replace(drafts={"accuracy": accuracy})
    (line,) = plots.acceptance_table(drafting.run(case, repeat=4)).frame.to_dict("records")
    assert line["rate"] == pytest.approx(expected_rate(accuracy, LENGTH), abs=0.04)
    by_position = [float(share) for share in line["by position"].split()]
    assert by_position == pytest.approx([accuracy**n for n in range(1, LENGTH + 1)], abs=0.07)


def test_a_seed_fixes_the_drafts(drafting):
    def drafts(seed):
        results = drafting.run(chat_case(SCRIPT, drafts={"accuracy": 0.5, "seed": seed}))
        return results.detail()["exchanges"][0]["trace"]["drafts"]

    assert drafts(1) == drafts(1) != drafts(2)


@pytest.mark.parametrize("slot", [1, 3, LENGTH])
@pytest.mark.parametrize(("token", "text"), [("reasoning_end", "</think>"), ("eos", "<|endoftext|>")])
def test_a_token_falls_at_the_chosen_slot(drafting, token, text, slot):
    results = drafting.run(chat_case(SCRIPT, JSON, drafts={"place": {"token": token, "slot": slot}}))
    assert verdicts(results) == ["pass", "pass"]
    trace = results.detail()["exchanges"][0]["trace"]
    position = trace["written"].index(text)
    assert position - trace["step"].index(trace["step"][position]) == slot - 1


def test_a_forbidden_draft_is_never_written(drafting):
    results = drafting.run(chat_case(SCRIPT, JSON, drafts={"place": {"token": "forbidden", "slot": 2}}))
    assert verdicts(results) == ["pass", "pass"]
    assert results.detail()["exchanges"][0]["trace"]["placed"]
    assert set(results.trials["content"]) == {SCRIPT.partition("</think>")[2]}


def test_a_slot_past_the_draft_is_unsupported(drafting):
    case = chat_case(SCRIPT, drafts={"place": {"token": "eos", "slot": LENGTH + 1}})
    assert verdicts(drafting.run(case)) == ["unsupported", "unsupported"]


@pytest.mark.parametrize("build", ["0.32.0", pytest.param("0.35.0", marks=pytest.mark.slow)])
def test_requests_in_one_batch_each_get_their_own_masks(build):
    """From 0.33, vLLM pads each request's rows of the mask to the full draft length."""
    words = [f"{letter * 3} is the word that this one must say" for letter in "abcdef"]
    cases = [
        chat_case(
            [f"</think>{other}" for other in words],
            {"structured_outputs": {"choice": [word]}},
            id=word[:3],
            drafts={"accuracy": 0.5},
            expect={"content": word},
        )
        for word in words
    ]
    assert set(verdicts(evalkit.run(cases, build, spec=LENGTH, repeat=3, concurrency=6))) == {"pass"}
