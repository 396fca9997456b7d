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
_GROUPS: dict[str | None, list[Group]] = {
    "call": ["value", "value", "value", "value", "call", "call", "request", "reasoning", "prose"],
    "json-answer": ["value", "value", "request", "reasoning"],
    "text-constraint": ["request", "reasoning"],
    None: ["prose", "prose", "request", "reasoning"],
}
_TIMINGS = [None, None, None, "deltas", "deltas", "drafts", "drafts", "limit"]


@st.composite
def _examples(draw: st.DrawFn, repertoire: Repertoire) -> Example:
    def twist(name: str) -> Twist:
        kind = repertoire.kinds[name]
        slot = draw(st.integers(0, 2)) if kind.group == "value" else 0
        return Twist(name, draw(st.sampled_from(kind.values)), slot)

    shape = draw(st.sampled_from([each for each in _SHAPES if each is None or each in repertoire.kinds]))
    timing = draw(st.sampled_from(_TIMINGS))
    names = [name for name in (shape, timing) if name]
    groups = [group for group in _GROUPS[shape] if repertoire.named(group)]
    for _ in range(draw(st.sampled_from([3, 4, 5, 6, 7]))):
        group = draw(st.sampled_from(groups))
        names.append(draw(st.sampled_from(repertoire.named(group))))
        if shape == "call" and group == "prose" and "prose" in repertoire.kinds:
            names.append("prose")
    if shape in ("call", "json-answer"):
        names += ["further-argument"] * draw(st.integers(0, 2))
    return tuple(map(twist, names))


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
    return [each for before, each in pairs if 2 * len(kinds_of(each) & kinds_of(before)) < len(kinds_of(each))]


def generate(repertoire: Repertoire, seed: int) -> Iterator[Example]:
    """The plain turns, and then distinct examples without end, each one that the family can spell."""
    plain: list[Example] = [(), *([(Twist("call"),)] if "call" in repertoire.kinds else [])]
    drawn = (example for round_ in itertools.count() for example in _drawn(repertoire, f"{seed}/{round_}"))
    seen = set()
    for example in itertools.chain(plain, drawn):
        while (case := case_of(example, repertoire, "")) is None:
            example = without(example, len(example) - 1)
        if (key := digest(case.as_document())) not in seen:
            seen.add(key)
            yield example
