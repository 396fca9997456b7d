"""The hunt in one family: generate, send, explain."""

import contextlib
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from evalkit.analysis.suspects import Passing
from evalkit.core import OBSTACLES, Cell, EvalkitError, UnsupportedError, Verdict, counted
from evalkit.core.paths import digest
from evalkit.core.progress import say
from evalkit.core.redaction import redact
from evalkit.jobs.hunt.frontends import Difference, FrontEnds
from evalkit.jobs.hunt.generation import Generator
from evalkit.jobs.hunt.journal import Journal
from evalkit.jobs.hunt.oracle import Oracle
from evalkit.jobs.hunt.search import Cause, Search
from evalkit.jobs.hunt.sending import Servers
from evalkit.jobs.hunt.sightings import Sighting, sighting_of
from evalkit.models.profile import load_model
from evalkit.servers.backends import backend_of
from evalkit.servers.coverage.branch_map import BranchMap
from evalkit.sources.catalog_bugs import parsers_of
from evalkit.sources.turns.abilities import Abilities
from evalkit.sources.turns.twists import Example, Repertoire, without

_PROGRESS_SECONDS, _MOST_REPEATS = 15, 1000


@dataclass(frozen=True)
class Order:
    cell: Cell
    baseline: Cell | None = None
    seed: int = 0
    examples: int | None = None
    minutes: float | None = None
    stop_after: int | None = None
    without: tuple[str, ...] = ()  # kinds and groups of twists
    changed_files: tuple[str, ...] = ()  # to measure beside the usual ones


@dataclass
class Bag:
    """All that the hunt in one family brings back."""

    model: str
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    not_judged: Counter[str] = field(default_factory=Counter)
    sightings: list[Sighting] = field(default_factory=list)
    reached: int = 0
    passing: Passing = field(default_factory=Passing)
    compared: int = 0  # examples that were judged, if only as no worse than on the baseline
    no_longer_served: int = 0
    differences: Counter[Difference] = field(default_factory=Counter)  # between the front ends
    cases_sent: int = 0
    seconds: float = 0
    problem: str = ""  # why the hunt here did not start, or did not end

    def stopped_by(self, error: EvalkitError) -> "Bag":
        self.verdicts[error.verdict] += 1
        self.problem = redact(str(error))
        return self


def hunt_family(order: Order, journal_file: Path, is_enough: Callable[[list[Sighting]], bool] = lambda _: False) -> Bag:
    """A family that cannot be hunted in gives a bag that says why."""
    bag = Bag(order.cell.model)
    try:
        with contextlib.ExitStack() as resources:
            _Hunt(order, bag, Journal(journal_file), resources).run(is_enough)
    except EvalkitError as error:
        bag.stopped_by(error)
    return bag


class _Hunt:
    def __init__(self, order: Order, bag: Bag, journal: Journal, resources: contextlib.ExitStack) -> None:
        self._order, self._bag, cell = order, bag, order.cell
        self._servers = Servers(cell, BranchMap.of(cell, order.changed_files), journal, resources)
        baseline = Servers(old, BranchMap.of(old), journal, resources).send if (old := order.baseline) else None
        self._parsers = sorted({name for _, name in parsers_of(cell)})
        engine = () if backend_of(cell).has_vllms_sampler else ("engine",)
        profile = load_model(cell.model)
        needs_server = profile.is_rendered_by_vllm or profile.detect_parsers or cell.options
        server = self._servers.runner(cell).server if needs_server else None
        self._repertoire = Repertoire(Abilities(profile, server), (*order.without, *engine))
        self._oracle = Oracle(self._repertoire, cell.model, self._servers.send, baseline)
        self._search = Search(self._oracle)
        self._searches, self._causes = [(self._search, self._oracle)], list[Cause]()
        self._front_ends: FrontEnds | None = None
        if cell.frontend == "rust" and not baseline:
            other = cell.model_copy(update={"frontend": "python"})
            python = Servers(other, BranchMap.of(other), journal, resources).send
            self._front_ends = FrontEnds(self._repertoire, cell.model, self._servers.send, python)
            self._searches.append((Search(self._front_ends), self._front_ends))
        self._generator = Generator(self._repertoire, f"{order.seed}")

    def run(self, is_enough: Callable[[list[Sighting]], bool]) -> None:
        order, bag, plain = self._order, self._bag, self._oracle.outcome(())
        start = time.monotonic()  # the first server is up by now
        if plain.verdict in ("error", "unsupported"):
            kind = EvalkitError if plain.verdict == "error" else UnsupportedError
            raise kind(f"a plain answer could not be judged: {plain.reason}")
        for number, example in enumerate(self._examples(), start=1):
            self._try(example, number)
            before, bag.seconds = bag.seconds, time.monotonic() - start
            is_over = number == order.examples or bag.seconds >= 60 * (order.minutes or math.inf)
            is_over |= len(bag.sightings) >= (order.stop_after or math.inf) or is_enough(bag.sightings)
            if is_over or bag.seconds // _PROGRESS_SECONDS > before // _PROGRESS_SECONDS:
                found = f"{bag.reached.bit_count():,} branches, {counted(len(bag.sightings), 'cause')}"
                name = self._repertoire.abilities.profile.id
                say(f"{name}: {counted(number, 'example')} in {bag.seconds:.0f} s, {found}")
            if is_over:
                break
        for sighting, cause in zip(bag.sightings, self._causes, strict=True):
            sighting.examples = cause.examples
        bag.no_longer_served = self._oracle.no_longer_served
        bag.cases_sent = len(self._servers.asked)

    def _try(self, example: Example, number: int) -> None:
        bag, outcome = self._bag, self._oracle.outcome(example)
        reached = outcome.branches[0] | outcome.branches[1]
        bag.verdicts[outcome.verdict] += 1
        bag.reached |= reached
        if outcome.verdict == "pass":
            bag.passing.add(reached)
        elif outcome.obstacle:
            bag.not_judged[outcome.reason if outcome.obstacle == "control" else OBSTACLES[outcome.obstacle].words] += 1
        bag.compared += outcome.obstacle in (None, "control")
        for search, oracle in self._searches:
            for cause in search.explain(example, number):
                self._causes.append(cause)
                bag.sightings.append(sighting := sighting_of(cause, search, oracle, self._parsers))
                sighting.on_python = self._front_ends.python(cause.case).verdict if self._front_ends else None
        if self._front_ends and (case := self._oracle.case(example)):
            bag.differences.update(self._front_ends.differences(example, case))

    def _examples(self) -> Iterator[Example]:
        """Each is new, and one that the family can spell. It ends only if the twists that are left give no more."""
        seen, repeats = set[str](), 0
        for number, drawn in enumerate(self._generator):
            example = self._search.stepping_around(drawn) if number % 4 else drawn  # some must still meet the causes
            nearest = [example, *(without(example, index) for index in reversed(range(len(example))))]
            example, case = next(((e, c) for e in nearest if (c := self._oracle.written(e))), ((), None))
            repeats += 1
            if case and (key := digest(case.as_document())) not in seen:
                seen.add(key)
                repeats = 0
                yield example
            elif repeats > _MOST_REPEATS:
                return
