"""The one comparison, over every pair of outcomes."""

import itertools

import pytest

import evalkit
from evalkit.analysis.compare.change import Seen, change_of, is_sure
from evalkit.core import OBSTACLES

CONTENT = "expect.content|differs|content"
FAULTS = {
    "leak": ["markers|leaked|content"],
    "wrong": [CONTENT],
    "loose": ["constraint|broken|content"],
    "both": [CONTENT, "markers|leaked|content"],
    "400": ["status|refused|status"],
    "500": ["status|wrong|status"],
    "dead": ["alive|killed"],
}
WORDS = {"=": "same", "+": "better", "-": "worse", "~": "changed", "?": "unknown"}
# A line is the outcome before, and a column the outcome after.
TABLE = """
         pass leak wrong loose both 400 500 dead blocked lacking
pass      =    -    -     -     -    -   -   -     ~       -
leak      +    =    -     -     -    -   -   -     ?       -
wrong     +    +    =     ~     -    -   -   -     ?       -
loose     +    +    ~     =     ~    -   -   -     +       -
both      +    +    +     ~     =    -   -   -     ?       -
400       +    +    +     +     +    =   -   -     ?       -
500       +    +    +     +     +    +   =   -     ?       -
dead      +    +    +     +     +    +   +   =     ?       -
blocked   ~    ?    ?     -     ?    -   -   -     ?       ?
lacking   +    ~    ~     ~     ~    ~   ~   ~     ?       ?
"""
NAMES, *LINES = (line.split() for line in TABLE.strip().splitlines())
EXPECTED = {(line[0], after): WORDS[sign] for line in LINES for after, sign in zip(NAMES, line[1:], strict=True)}
OUTCOMES = list(dict.fromkeys([*NAMES, *OBSTACLES]))


def trial(name, stream=False, **further):
    if name in OBSTACLES:
        return Seen(OBSTACLES[name].verdict, name, (), stream, **further)
    return Seen("fail" if name in FAULTS else "pass", None, FAULTS.get(name, ()), stream, **further)


def pair(plain, streamed=None, **further):
    return [trial(plain, **further), trial(streamed or plain, True, **further)]


@pytest.mark.parametrize(("before", "after"), list(itertools.product(OUTCOMES, repeat=2)))
def test_every_pair_of_outcomes(before, after):
    assert change_of(pair(before), pair(after)) == EXPECTED.get((before, after), "unknown")


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        (("wrong", "pass"), ("pass", "wrong"), "worse"),
        (("wrong", "pass"), ("pass", "undecided"), "unknown"),
        (("pass", "pass"), ("wrong", "timeout"), "worse"),
        (("wrong", "wrong"), ("pass", "wrong"), "better"),
        (("pass", "lacking"), ("pass", "lacking"), "same"),
    ],
)
def test_one_mode_hides_nothing_of_the_other(before, after, change):
    assert change_of(pair(*before), pair(*after)) == change


def test_a_stream_that_only_differs_from_a_wrong_reply_is_not_wrong():
    before = [trial("wrong"), Seen("fail", None, ["stream_parity|text|content"], True)]
    assert change_of(before, pair("wrong")) == "worse"


@pytest.mark.parametrize(
    ("after", "change"), [("both", "same"), ("leak", "same"), ("500", "worse"), ("pass", "better")]
)
def test_a_real_model_may_be_wrong_in_another_way_by_chance(after, change):
    assert change_of(pair("wrong", scripted=False), pair(after, scripted=False)) == change


def test_a_row_of_an_older_format_is_compared_by_its_checks():
    older = [Seen("fail", None, ["expect.content"], stream) for stream in (False, True)]
    assert [change_of(older, pair(name)) for name in ("wrong", "both", "500")] == ["same", "worse", "worse"]


@pytest.mark.parametrize(("failed", "is_so"), [(1, False), (6, True)])
def test_one_slip_of_a_real_model_is_not_sure(failed, is_so):
    before = [trial("pass", repeat=n, scripted=False) for n in range(10)]
    after = [trial("wrong" if n < failed else "pass", repeat=n, scripted=False) for n in range(10)]
    assert is_sure(before, after) == is_sure(after, before) == is_so


def test_compare_asks_the_same_comparison(stored):
    before, after = stored("f f p p f", backend="scripted"), stored("c f l i p", backend="scripted")
    found = evalkit.compare(before, after)
    assert (found.verdict, found.cases["change"].tolist()) == ("fail", ["worse", "same", "worse", "lost", "better"])
