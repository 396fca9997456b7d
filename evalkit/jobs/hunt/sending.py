"""Sends a hunt's cases to real servers, one at a time and each once."""

import contextlib

from evalkit.core import Cell, RunSettings, UnsupportedError
from evalkit.core.paths import digest
from evalkit.formats import Case
from evalkit.jobs.hunt.journal import Journal
from evalkit.jobs.hunt.outcomes import Outcome
from evalkit.running.plan import Plan, with_needs_of
from evalkit.running.runner import Runner
from evalkit.servers.coverage.branch_map import BranchMap

_SETTINGS = RunSettings(concurrency=1, timeout=120)


class Servers:
    """One cell's servers: its own, and one for each further setting that a case needs, started when one first does."""

    def __init__(self, cell: Cell, map_: BranchMap, journal: Journal, resources: contextlib.ExitStack) -> None:
        self._cell, self._map, self._journal, self._resources = cell, map_, journal, resources
        self._inputs = [cell.key, Plan(cell, [], _SETTINGS).fingerprint, map_.folder.name]
        self._runners: dict[str, Runner | UnsupportedError] = {}
        self.asked: set[str] = set()

    def send(self, case: Case) -> Outcome:
        self.asked.add(key := digest([self._inputs, case.as_document()]))
        if (outcome := self._journal.get(key)) is None:
            try:
                outcome = Outcome.of(self.runner(with_needs_of(case, self._cell)).judge(case)[case.id])
            except UnsupportedError as error:
                outcome = Outcome(error.obstacle, str(error))
            self._journal.add(key, outcome)
        return outcome

    def runner(self, cell: Cell) -> Runner:
        if cell.key not in self._runners:
            try:
                self._runners[cell.key] = self._resources.enter_context(
                    Runner.start(cell, _SETTINGS, measuring=self._map)
                )
            except UnsupportedError as error:
                self._runners[cell.key] = error
        if isinstance(runner := self._runners[cell.key], UnsupportedError):
            raise runner
        return runner
