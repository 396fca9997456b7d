"""Draws examples with Hypothesis. No server takes part, so a seed always gives the same ones."""

import itertools
from collections.abc import Iterator

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from evalkit.hunt.examples import case_of
from evalkit.hunt.twists import Example, Group, Repertoire, Twist, kinds_of, without
from evalkit.paths import cache_root, digest

_ROUND = 200
# Hypothesis mixes literals of 100 or more from whatever modules are loaded into its draws. No list here is
# that long, and no text or number is drawn freely, so the examples do not depend on what was imported.
_SHAPES = ["call", "call", "call", "call", "call", None, "json-answer", "json-answer", "text-constraint", None]
_TIMINGS = [None, None, None, None, "deltas", "deltas", "deltas", "drafts", "drafts", "limit"]
# Each entry is one try at a twist of that group, with its chance in tenths.
_Tries = list[tuple[Group, int]]
_FOR_AN_ARGUMENT: _Tries = [("type", 4), ("value", 6), ("value", 2), ("nesting", 3), ("schema", 4), ("key", 1)]
_FOR_A_CALL: _Tries = [("call", 6), ("call", 3), ("calls", 3), ("request", 3), ("reasoning", 3), ("prose", 2)]
_FOR_AN_ANSWER: _Tries = [("prose", 9), ("prose", 6), ("request", 6), ("request", 3), ("reasoning", 8)]
_FOR_A_CONSTRAINT: _Tries = [("request", 6), ("request", 3), ("reasoning", 6)]
_TENTHS = st.integers(0, 9)


@st.composite
def _examples(draw: st.DrawFn, repertoire: Repertoire) -> Example:
    def twist(name: str, slot: int = 0) -> Twist:
        return Twist(name, draw(st.sampled_from(repertoire.kinds[name].values)), slot)

    def tried(tries: _Tries, slot: int = 0) -> list[Twist]:
        groups = [group for group, chance in tries if repertoire.named(group) and draw(_TENTHS) < chance]
        return [twist(draw(st.sampled_from(repertoire.named(group))), slot) for group in groups]

    shape = draw(st.sampled_from([each for each in _SHAPES if each is None or each in repertoire.kinds]))
    twists = [twist(name) for name in (shape, draw(st.sampled_from(_TIMINGS))) if name]
    twists += tried({"call": _FOR_A_CALL, None: _FOR_AN_ANSWER}.get(shape, _FOR_A_CONSTRAINT))
    if shape == "call" and "prose" in repertoire.kinds and "prose" in map(repertoire.group_of, twists):
        twists.append(Twist("prose"))
    if shape in ("call", "json-answer"):
        for slot in range(draw(st.integers(1, 3))):
            twists += ([Twist("further-argument")] if slot else []) + tried(_FOR_AN_ARGUMENT, slot)
    return tuple(twists)


def _drawn(repertoire: Repertoire, seed: str) -> list[Example]:
    drawn: list[Example] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),  # Hypothesis switches to another where CI is set
        max_examples=_ROUND,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(_examples(repertoire))
    def collect(example: Example) -> None:
        drawn.append(example)

    set_hypothesis_home_dir(cache_root() / "hypothesis")  # else it leaves a folder where the user stands
    try:
        collect()
    finally:
        set_hypothesis_home_dir(None)
    # Hypothesis follows an example with near copies of it. They would meet the same faults, at a request's price.
    pairs = itertools.pairwise([(), *drawn])
    return [each for before, each in pairs if 3 * len(kinds_of(each) & kinds_of(before)) <= len(kinds_of(each)) + 1]


def generate(repertoire: Repertoire, seed: int) -> Iterator[Example]:
    """The plain turns, and then distinct examples without end, each one that the family can spell."""
    plain: list[Example] = [(), *([(Twist("call"),)] if "call" in repertoire.kinds else [])]
    drawn = (example for round_ in itertools.count() for example in _drawn(repertoire, f"{seed}/{round_}"))
    seen = set()
    for example in itertools.chain(plain, drawn):
        nearest = [example, *(without(example, index) for index in reversed(range(len(example))))]
        spelled = ((each, case) for each in nearest if (case := case_of(each, repertoire, "")))
        for spellable, case in itertools.islice(spelled, 1):
            if (key := digest(case.as_document())) not in seen:
                seen.add(key)
                yield spellable
