"""Each check of the sampler, on a right trace and on wrong ones."""

import math

import pytest
from support import in_words

import evalkit
from evalkit.checks.check import Evidence, NotApplicableError
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import Exchange, Logprob, Reply, Trace
from evalkit.protocol.validation.judge import UnjudgedError

IDS = {" a": 1, " b": 2, " bad": 3, "ly": 4, "</think>": 5, "So": 6, "<eos>": 7, " badge": 8, "<think>": 9}
THINKING = {"start": [9], "natural_end": [5], "end": [5, 6], "end_text": "</think>So", "in_prompt": 0}


def exchange(request, written, *, engine=None, scores=(), traced=True, **reply):
    case = evalkit.Case(id="x", model="glm", request={"messages": []} | request)
    trace = Trace(
        written=written,
        token_ids=[IDS[text] for text in written],
        grammar=[False] * len(written),
        ended=written[-1] == "<eos>",
        engine={"logprobs_mode": "raw_logprobs"} if engine is None else engine,
        scores=list(scores),
    )
    text = "".join(written).removesuffix("<eos>")
    reply = Reply(**{"content": text, "completion_tokens": len(written)} | reply)
    return case, Exchange(case.api, case.request, 200, reply=reply, trace=trace if traced else None)


def find(check, *arguments, plain=None, **keywords):
    case, sent = exchange(*arguments, **keywords)
    return in_words(check, Evidence(case, load_model("glm"), sent, judge=None, plain=plain))


@pytest.mark.parametrize(
    ("word", "written", "fails"),
    [
        ("bad", [" a", " bad"], True),
        ("a badly", [" a", " bad", "ly"], True),
        ("bad", [" a", " badge"], False),
        ("a bad", [" a", " b", " bad"], False),
    ],
)
def test_a_banned_word_is_a_run_of_whole_tokens(word, written, fails):
    assert bool(find("bad_words", {"bad_words": [word]}, written)) == fails


def test_a_banned_word_with_no_trace_is_not_passed():
    with pytest.raises(UnjudgedError):
        find("bad_words", {"bad_words": ["bad"]}, [" a", " bad"], traced=False)


def test_a_worker_with_no_sampler_is_not_blamed():
    with pytest.raises(NotApplicableError):
        find("bad_words", {"bad_words": ["bad"]}, [" bad"], engine={})


@pytest.mark.parametrize("traced", [True, False])
@pytest.mark.parametrize(("least", "fails"), [(2, False), (4, True)])
def test_min_tokens(least, fails, traced):
    assert bool(find("min_tokens", {"min_tokens": least}, [" a", " b", "<eos>"], traced=traced)) == fails


def test_a_stop_token_ends_the_output():
    request = {"stop_token_ids": [IDS[" b"]]}
    assert find("stop_tokens", request, [" a", " b"]) is None
    assert "followed by 1 more" in find("stop_tokens", request, [" a", " b", " a"])
    assert "followed by 3 more" in find("stop_tokens", request, [" a", " b"], completion_tokens=5)


@pytest.mark.parametrize(
    ("written", "in_prompt", "fails"),
    [
        ([" a", " b", "</think>", "So", " a"], 0, False),
        ([" a", "</think>", " a", " b"], 0, False),
        ([" a", " b", "</think>"], 0, False),
        ([" a", " b", "</think>", " a"], 0, True),
        ([" a", " b", " a", "</think>", "So"], 0, True),
        ([" a", " b", "</think>", "So"], 1, True),
        ([" a", " b", " a", " b"], None, False),
        (["<think>", " a", " b", " a"], None, True),
    ],
)
def test_a_budget_of_two(written, in_prompt, fails):
    engine = {"thinking": THINKING | {"in_prompt": in_prompt}}
    assert bool(find("thinking_budget", {"thinking_token_budget": 2}, written, engine=engine)) == fails


@pytest.mark.parametrize(
    ("asked", "second"),
    [
        ({"frequency_penalty": 0.5}, " a"),
        ({"frequency_penalty": 1.5}, " b"),
        ({"presence_penalty": 1.5}, " b"),
        ({"repetition_penalty": 1.5}, " b"),
        ({"logit_bias": {"2": 2}}, " b"),
    ],
    ids=str,
)
def test_the_best_token_after_penalties_is_written(asked, second):
    scores = [[[1, 10, False]], [[1, 10, False], [2, 9, False]]]
    for written in (" a", " b"):
        found = find("penalties", asked | {"temperature": 0}, [" a", written], scores=scores)
        assert bool(found) == (written != second)


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ([(" a", 0.0, 0), (" b", -math.log(2), 0)], None),
        ([], "are for []"),
        ([(" b", 0.0, 0), (" a", 0.0, 0)], "and the content is"),
        ([(" a", 0.0, 0), (" b", 0.0, 0)], "the logits give -0.693"),
        ([(" a", 0.0, 0), (" b", "NaN", 0)], "the logits give"),
        ([(" a", 0.0, 3), (" b", -math.log(2), 0)], "3 alternatives"),
        ([(" a", 0.0, 0), (" b", -math.log(2), 0), (" b", 0.0, 0)], "3 log probabilities for 2 tokens"),
        ([(" a b", 0.0, 0), (" b", -math.log(2), 0)], "the token written is"),
    ],
)
def test_log_probabilities_match_the_tokens(entries, words):
    scores = [[[1, 10, False]], [[1, 10, False], [2, 10, False]]]
    logprobs = [Logprob(*entry) for entry in entries]
    found = find("logprobs", {"logprobs": True}, [" a", " b"], scores=scores, logprobs=logprobs)
    assert words in found if words else found is None


@pytest.mark.parametrize(("again", "fails"), [(" a", False), (" b", True)])
def test_one_seed_gives_one_output(again, fails):
    assert bool(find("seed", {"seed": 1}, [again], plain=exchange({"seed": 1}, [" a"])[1])) == fails
