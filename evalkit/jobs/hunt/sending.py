"""Sends a hunt's cases to real servers, one at a time and each once."""

import contextlib
import functools

from evalkit.core import Cell, RunSettings, UnsupportedError, merge_options
from evalkit.core.paths import digest
from evalkit.core.progress import say
from evalkit.formats import Case
from evalkit.jobs.hunt.journal import Journal
from evalkit.jobs.hunt.outcomes import Outcome
from evalkit.running.plan import Plan
from evalkit.running.runner import Runner
from evalkit.servers.coverage.branch_map import BranchMap, measuring_server
from evalkit.servers.serving.local import LocalServer

_SETTINGS = RunSettings(concurrency=1, timeout=120)


class Servers:
    """One cell's servers: its own, and one for each further setting that a case needs, started when one first does."""

    def __init__(self, cell: Cell, journal: Journal, resources: contextlib.ExitStack) -> None:
        self._cell, self._journal, self._resources = cell, journal, resources
        self._inputs = [cell.key, Plan(cell, [], _SETTINGS).fingerprint, BranchMap.of(cell).folder.name]
        self._runners: dict[str, Runner | UnsupportedError] = {}
        self.asked: set[str] = set()

    @functools.cached_property
    def own(self) -> LocalServer:
        return self._start(self._cell)

    def send(self, case: Case) -> Outcome:
        self.asked.add(key := digest([self._inputs, case.as_document()]))
        if (outcome := self._journal.get(key)) is None:
            runner = self._runner_for(case)
            outcome = (
                Outcome.of(runner.measure(case)) if isinstance(runner, Runner) else Outcome("unsupported", str(runner))
            )
            self._journal.add(key, outcome)
        return outcome

    def _runner_for(self, case: Case) -> Runner | UnsupportedError:
        own = self._cell
        cell = own.model_copy(
            update={"spec": own.spec or case.spec, "options": merge_options(case.options, own.options)}
        )
        if cell.key not in self._runners:
            try:
                runner = Runner(self.own if cell == own else self._start(cell), cell, _SETTINGS)
                self._runners[cell.key] = self._resources.enter_context(contextlib.closing(runner))
            except UnsupportedError as error:
                self._runners[cell.key] = error
        return self._runners[cell.key]

    def _start(self, cell: Cell) -> LocalServer:
        say(f"Starting {cell.label}")
        return self._resources.enter_context(measuring_server(cell))
