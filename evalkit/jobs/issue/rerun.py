"""Starts the servers behind a stored failure again, to shrink its case and its options, and to replace its texts."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from evalkit.analysis.sentences import reason_kind
from evalkit.core import Cell, EvalkitError, RunSettings, request_seed
from evalkit.core.progress import say
from evalkit.core.redaction import redact
from evalkit.formats import Case
from evalkit.jobs.issue.evidence import Run
from evalkit.jobs.issue.shrinking import (
    MOST_TRIES,
    NotReproducedError,
    run_with_controls,
    shrink_case,
    without_its_texts,
)
from evalkit.models.profile import load_model
from evalkit.running.runner import Runner
from evalkit.servers.backends import backend_of
from evalkit.servers.backends.protocol import Server
from evalkit.servers.cells import make_cell
from evalkit.servers.serving.local import LocalServer
from evalkit.servers.serving.logs import fatal_traceback

_MOST_OPTION_STARTS = 4


class _Live(NamedTuple):
    cell: Cell
    server: Server
    runner: Runner


class Redone(NamedTuple):
    failing: Run
    passing: Run | None  # None unless the new case passed on the passing cell too
    is_smaller: bool
    kept: str  # what had to stay when the texts were replaced


@contextlib.contextmanager
def _started(cell: Cell, run: Run) -> Iterator[_Live]:
    say(f"{'Reaching' if cell.url else 'Starting'} {redact(cell.label)} to run {run.case.id} again")
    seed = request_seed(run.provenance)
    settings = RunSettings(seed=None if seed is None else seed + run.telling.repeat)
    with backend_of(cell).server(cell) as server, contextlib.closing(Runner(server, cell, settings)) as runner:
        yield _Live(cell, server, runner)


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


def _shows_fault(live: _Live, run: Run, case: Case) -> bool:
    pair = run_with_controls(live.runner, _on(live.cell, case))[case.id]
    return [{check: reason_kind(why) for check, why in trial.failures.items()} for trial in pair] == [
        {check: reason_kind(why) for check, why in trial.failures.items()} for trial in run.pair
    ]


def _plainest_failing(
    stack: contextlib.ExitStack, cell: Cell, run: Run, case: Case, vouched: bool, starts: int
) -> _Live:
    """The server is kept if its settings are the last to be tried, so a cell with no options starts once."""
    tried: list[Cell] = []
    while backend_of(cell).starts_server and len(tried) < starts:
        candidates = (cell.model_copy(update=changes) for changes in _plainer(cell, case, vouched))
        if (candidate := next((each for each in candidates if each not in tried), None)) is None:
            break
        tried.append(candidate)
        with contextlib.suppress(EvalkitError), contextlib.ExitStack() as attempt:
            live = attempt.enter_context(_started(candidate, run))
            if _shows_fault(live, run, case):
                cell = candidate
                if not any(_plainer(cell, case, vouched)):
                    stack.push(attempt.pop_all())
                    return live
    live = stack.enter_context(_started(cell, run))
    if not _shows_fault(live, run, case):
        raise NotReproducedError("it did not fail in the same way when it was sent again")
    return live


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
        second = witness.runner if witness else None
        shrunk, kept = shrink_case(_on(live.cell, case), live.runner, witness=second, tries=tries), ""
        if shrink:
            say(f"  tried {shrunk.tries} cuts" + ("" if shrunk.complete else ", then stopped at the limit"))
        is_smaller = shrunk.case != case or live.cell.options != failing.cell.options
        if replace_texts:
            shrunk, kept = without_its_texts(shrunk, load_model(cell.model), live.runner, second)
        after = failing.redone(shrunk.case, live.cell, live.server.provenance(), shrunk.pairs)
        if "status" in after.failures and isinstance(live.server, LocalServer):
            logged = len(live.server.log_text())
            run_with_controls(live.runner, shrunk.case.model_copy(update={"controls": []}))
            logged_traceback = {"traceback": redact(fatal_traceback(live.server.log_text()[logged:]))}
            after.trials[shrunk.case.id] = [trial.model_copy(update=logged_traceback) for trial in after.pair]
        if passing and witness and shrunk.witness_pairs:
            passed = passing.redone(shrunk.case, witness.cell, witness.server.provenance(), shrunk.witness_pairs)
            return Redone(after, passed, is_smaller, kept)
        return Redone(after, None, is_smaller, kept)
