"""Sets a hunt's own generator and shrinker against Hypothesis, on the same twists. It starts no server.

Each distinct case costs a hunt two requests, so the figures are counts of cases. It has no target.
"""

import itertools
import random
import statistics

from hypothesis import HealthCheck, Phase, find, given, seed, settings
from hypothesis import strategies as st

from evalkit.core import Finding
from evalkit.jobs.hunt.generation import Generator
from evalkit.jobs.hunt.oracle import Oracle
from evalkit.jobs.hunt.outcomes import Outcome
from evalkit.jobs.hunt.search import Search
from evalkit.models.profile import load_model
from evalkit.sources.turns.abilities import Abilities
from evalkit.sources.turns.cases import case_of
from evalkit.sources.turns.twists import Example, Repertoire, Twist, kinds_of

MODEL, DRAWN, SEEDS = "hermes", 500, range(3)
CAUSES = (
    "ref",
    "deltas",
    "value-quote",
    "further-call",
    "integer",
    "strict",
    "nullable",
    "array",
    "value-tag",
    "prose",
)
REPERTOIRE = Repertoire(Abilities(load_model(MODEL)), ("engine", "public-schema"))
QUIET = settings(database=None, deadline=None, suppress_health_check=list(HealthCheck))

twists = st.sampled_from([name for name, kind in REPERTOIRE.kinds.items() if kind.group != "shape"]).flatmap(
    lambda name: st.builds(Twist, st.just(name), st.sampled_from(REPERTOIRE.kinds[name].values))
)
shapes = st.sampled_from([(Twist("call"),), (), (Twist("json-answer", "json_schema"),)])
examples = st.builds(lambda shape, rest: (*shape, *rest), shapes, st.lists(twists, max_size=12))


def distinct_cases(drawn: list[Example]) -> int:
    return len({case.model_dump_json() for each in drawn if (case := case_of(each, REPERTOIRE, MODEL))})


def drawn_by_hypothesis(number: int) -> list[Example]:
    drawn: list[Example] = []

    @seed(number)
    @settings(QUIET, max_examples=DRAWN, phases=[Phase.generate])
    @given(examples)
    def draw(example: Example) -> None:
        drawn.append(example)

    draw()
    return drawn


class Planted(Oracle):
    """Fails each call that has one kind of twist, and notes the examples that it is asked about after the first."""

    def __init__(self, cause: str) -> None:
        super().__init__(REPERTOIRE, MODEL, lambda case: Outcome())
        self.cause, self.tried = cause, list[Example]()

    def outcome(self, example: Example) -> Outcome:
        fails = bool(self.written(example)) and {"call", self.cause} <= kinds_of(example)
        self.tried += [example] if fails or self.tried else []
        return Outcome(findings=(Finding("leaked", check="markers"),) * fails)


def shrinking_costs(number: int, cause: str) -> tuple[int, int]:
    theirs, ours = Planted(cause), Planted(cause)
    longer = settings(QUIET, max_examples=3000)
    find(examples, lambda each: bool(theirs.outcome(each).findings), settings=longer, random=random.Random(number))
    next(Search(ours).explain(theirs.tried[0], 1))
    return distinct_cases(ours.tried), distinct_cases(theirs.tried)


if __name__ == "__main__":
    own = statistics.median(distinct_cases(list(itertools.islice(Generator(REPERTOIRE, str(n)), DRAWN))) for n in SEEDS)
    other = statistics.median(distinct_cases(drawn_by_hypothesis(number)) for number in SEEDS)
    print(f"Distinct cases among {DRAWN} drawn: {own} by evalkit, {other} by Hypothesis ({own / other:.2f} times).")
    own, other = map(statistics.median, zip(*itertools.starmap(shrinking_costs, enumerate(CAUSES)), strict=True))
    print(f"Cases to shrink one failure: {own} by evalkit, {other} by Hypothesis ({own / other:.2f} times).")
