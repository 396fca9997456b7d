"""Starts the servers behind a stored failure again, to shrink its case and its options, and to replace its texts."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from evalkit.analysis import shrinking
from evalkit.core import Cell, EvalkitError, RunSettings, request_seed
from evalkit.core.progress import say
from evalkit.core.redaction import redact
from evalkit.formats import Case
from evalkit.jobs.issue.evidence import Run
from evalkit.jobs.issue.shrinking import (
    MOST_TRIES,
    NotReproducedError,
    fails_alike,
    shrink_case,
    without_its_texts,
)
from evalkit.models.profile import load_model
from evalkit.running.runner import Runner
from evalkit.servers.backends import backend_of
from evalkit.servers.cells import make_cell
from evalkit.servers.serving.logs import fatal_traceback

_MOST_OPTION_STARTS = 4


class Redone(NamedTuple):
    failing: Run
    passing: Run | None  # None unless the new case passed on the passing cell too
    is_smaller: bool
    kept: str  # what had to stay when the texts were replaced


def _started(cell: Cell, run: Run) -> contextlib.AbstractContextManager[Runner]:
    seed = request_seed(run.provenance)
    return Runner.start(cell, RunSettings(seed=None if seed is None else seed + run.telling.repeat))


def _plainer(cell: Cell, case: Case, vouched: bool) -> Iterator[dict[str, object]]:
    """Settings with less in them: without everything first, since that takes one start if it works."""
    names = [name for name in cell.options if vouched or name not in case.options]
    no_drafts: dict[str, object] = {"spec": 0, "spec_method": None} if cell.spec and not case.drafts.place else {}

    def without(dropped: list[str]) -> dict[str, object]:
        return {"options": {name: value for name, value in cell.options.items() if name not in dropped}}

    if len(names) + bool(no_drafts) > 1:
        yield without(names) | no_drafts
    yield from (without([name]) for name in names)
    if no_drafts:
        yield no_drafts


def _on(cell: Cell, case: Case) -> Case:
    """The case, asking for no more than the cell has."""
    options = {name: value for name, value in case.options.items() if name in cell.options}
    controls = [_on(cell, control) for control in case.control_cases]
    return case.model_copy(update={"options": options, "spec": min(case.spec, cell.spec), "controls": controls})


def _plainest_failing(
    stack: contextlib.ExitStack, cell: Cell, run: Run, case: Case, vouched: bool, starts: int
) -> Runner:
    """The last server that was tried is kept if it shows the fault, so a cell with no options starts once."""
    running, kept = stack.enter_context(contextlib.ExitStack()), list[Runner]()

    def shows_fault(tried: Cell) -> bool:
        running.close()
        kept.clear()
        runner = running.enter_context(_started(tried, run))
        kept.extend([runner] if fails_alike(runner.judge(_on(tried, case))[case.id], run.pair) else [])
        return bool(kept)

    def holds(tried: Cell) -> bool:
        with contextlib.suppress(EvalkitError):
            return shows_fault(tried)
        return False

    def plainer(own: Cell) -> Iterator[tuple[str, Cell]]:
        return (
            (each.key, each) for changes in _plainer(own, case, vouched) for each in [own.model_copy(update=changes)]
        )

    cell = shrinking.shrink(cell, plainer, holds, starts if backend_of(cell).starts_server else 0).value
    if not kept and not shows_fault(cell):
        raise NotReproducedError("it did not fail in the same way when it was sent again")
    return kept[0]


def run_again(
    failing: Run, passing: Run | None, case: Case, url: str | None, *, shrink: bool, replace_texts: bool
) -> Redone:
    cell = make_cell(**dict(failing.cell.model_copy(update={"url": url})))
    # Two sets of weights may not fit one machine, and a second deployment's address is not known.
    passing = passing if backend_of(cell).has_own_worker else None
    with contextlib.ExitStack() as stack:
        starts, tries = (_MOST_OPTION_STARTS, MOST_TRIES) if shrink else (0, 0)
        live = _plainest_failing(stack, cell, failing, case, bool(case.controls or passing), starts)
        witness = None
        if passing:
            same = {key: getattr(live.cell, key) for key in ("options", "spec", "spec_method")}
            try:
                witness = stack.enter_context(_started(make_cell(**dict(passing.cell) | same), passing))
            except EvalkitError as error:
                say(f"Note: shrinking without the server on which the case passed: {redact(str(error))}")
        shrunk, kept = shrink_case(_on(live.cell, case), live, witness=witness, tries=tries), ""
        if shrink:
            say(f"  tried {shrunk.tries} cuts" + ("" if shrunk.complete else ", then stopped at the limit"))
        is_smaller = shrunk.case != case or live.cell.options != failing.cell.options
        if replace_texts:
            shrunk, kept = without_its_texts(shrunk, load_model(cell.model), live, witness)
        after = failing.redone(shrunk.case, live.cell, live.server.provenance(), shrunk.pairs)
        if "status" in after.failures and live.server.is_ours:
            logged = len(live.server.log_text())
            live.judge(shrunk.case.model_copy(update={"controls": []}))
            logged_traceback = {"traceback": redact(fatal_traceback(live.server.log_text()[logged:]))}
            after.trials[shrunk.case.id] = [trial.model_copy(update=logged_traceback) for trial in after.pair]
        if passing and witness and shrunk.witness_pairs:
            passed = passing.redone(shrunk.case, witness.cell, witness.server.provenance(), shrunk.witness_pairs)
            return Redone(after, passed, is_smaller, kept)
        return Redone(after, None, is_smaller, kept)
