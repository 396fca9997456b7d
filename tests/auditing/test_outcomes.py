"""Each request has one outcome, and is charged only with what happens in its own mode."""

import itertools

import pytest

from evalkit.jobs.audit.effects import Effect
from evalkit.jobs.audit.tally import Observed, Tally
from evalkit.jobs.replaying import Side

SIDE, KINDS = Side("new"), ("worse", "changed", "unjudged", "broken", "better")


def lists(*effects, streamed=False):
    tally = Tally([SIDE], ["a"], [streamed])
    for effect in effects:
        tally.add(Observed(SIDE, "a", effect, 0), [0])
    tally.settle()
    [row] = tally.rows(SIDE)
    return row["outcome"], [name for name, members in tally.lists([SIDE]) if members]


@pytest.mark.parametrize(("graver", "other"), list(itertools.combinations(KINDS, 2)))
def test_the_gravest_outcome_is_the_only_one(graver, other):
    assert lists(Effect(other, "one"), Effect(graver, "two")) == (graver, [graver])


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_fault_of_the_other_mode_is_not_charged(kind, stream):
    assert lists(Effect(kind, "fault", stream, modes="only"), streamed=not stream) == ("same", [])


def test_a_request_whose_log_does_not_say_is_at_risk_in_a_stream():
    assert lists(Effect("worse", "fault", True, modes="only"), streamed=None) == ("same", ["at_risk"])
