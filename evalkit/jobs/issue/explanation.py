"""What starting the failing build once more can add to a draft: suspect lines, and a test of the parser alone."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from evalkit.core import EvalkitError
from evalkit.core.progress import say
from evalkit.core.redaction import redact
from evalkit.jobs.issue.evidence import Run
from evalkit.jobs.issue.repro.claims import Claim
from evalkit.jobs.issue.repro.parser_test import ParserTest, parser_test
from evalkit.jobs.issue.suspects import Suspect, measure, suspects
from evalkit.servers.cells import make_cell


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
            spectrum = measure(run.case, cell)
            return Explanation(suspects(spectrum, cell, good) if spectrum else [], test.result(), neighbour or "")
    except EvalkitError as error:
        say(f"Note: the draft names no suspect lines, since {redact(str(error))}")
        return Explanation()
