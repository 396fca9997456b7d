"""What starting the failing build once more can add to a draft: suspect lines, and a test of the parser alone."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from evalkit.analysis.suspects import Passing, Spectrum, Suspect, suspects
from evalkit.core import Cell, EvalkitError, RunSettings
from evalkit.core.progress import say
from evalkit.core.redaction import redact
from evalkit.formats import Case
from evalkit.jobs.issue.evidence import Run
from evalkit.jobs.issue.repro.claims import Claim
from evalkit.jobs.issue.repro.parser_test import ParserTest, parser_test
from evalkit.running.runner import Runner
from evalkit.running.trial import Pair
from evalkit.servers.cells import make_cell
from evalkit.servers.coverage.branch_map import BranchMap, functions_in
from evalkit.servers.coverage.changes import Change
from evalkit.sources.loading import load_cases


class Explanation(NamedTuple):
    suspects: list[Suspect] = []
    parser_test: ParserTest | None = None
    good_build: str = ""  # whose differences the suspects were crossed with


def explain(run: Run, passing: Run | None, claim: Claim | None, neighbour: str | None) -> Explanation:
    """`neighbour` is the nearest build on which the case passes. A failure here leaves the draft without this part."""
    try:
        cell = make_cell(**dict(run.cell))
        good = make_cell(**dict(cell.model_copy(update={"build": neighbour}))) if neighbour else None
        with ThreadPoolExecutor() as threads:
            test = threads.submit(parser_test, run, passing, claim)
            return Explanation(suspects_in(run.case, cell, good), test.result(), neighbour or "")
    except EvalkitError as error:
        say(f"Note: the draft names no suspect lines, since {redact(str(error))}")
        return Explanation()


def suspects_in(case: Case, cell: Cell, good: Cell | None = None) -> list[Suspect]:
    """None if the case does not fail on a server that measures. With a `good` cell, what differs from it is first."""
    say(f"Measuring what vLLM runs for {case.id}")
    with Runner.start(cell, RunSettings(), measuring=(map_ := BranchMap.of(cell))) as runner:
        ordinary = load_cases(f"suite:round-trip/{'chat' if case.api.is_raw else case.endpoint}", model=cell.model)
        others = list(runner.run(ordinary))  # first, so that what a server does once is behind it
        pairs = runner.judge(case)
    if (failing := next((trial for trial in pairs.pop(case.id) if trial.verdict == "fail"), None)) is None:
        return []

    def taken(pairs: list[Pair]) -> list[int]:
        return [t.branches for each in pairs for t in each if t.stream == failing.stream and t.verdict == "pass"]

    changed = functions_in(Change.from_cell(good, cell).branches(map_.branches), map_.branches) if good else set()
    return suspects(
        Spectrum(failing.branches, taken(list(pairs.values()))), Passing().add(*taken(others)), map_, changed
    )
