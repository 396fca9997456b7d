"""Runs one cell's plan from start to end: server, trials, store."""

import contextlib
import dataclasses
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.core import EvalkitError, Provenance, Row, Verdict
from evalkit.core.paths import keep_private
from evalkit.core.progress import FIRST_START, START, TRIAL, advance, meanwhile, say, working
from evalkit.core.redaction import redact
from evalkit.core.store.folder import LOG_FILE, ResultsFolder
from evalkit.core.store.provenance import full_provenance
from evalkit.core.store.writer import CellWriter
from evalkit.running.plan import Plan, Try
from evalkit.running.rows import cell_columns, trial_detail, trial_row
from evalkit.running.runner import Runner
from evalkit.running.sending.acceptance import read_scheduler_counters
from evalkit.running.trial import Pair, modes_of
from evalkit.servers.backends import backend_of
from evalkit.servers.processes.warm import warm_pool


class StoredTrial(NamedTuple):
    verdict: Verdict
    reason: str
    answered: bool
    run: str


def run_plans(plans: Sequence[Plan], folder: ResultsFolder, resume: bool = False) -> None:
    """Every trial ends up in the folder, also where no server could be started."""
    runs = [CellRun(folder, plan) for plan in plans]
    left = [plan.trial_count(run.finished() if resume else ()) for plan, run in zip(plans, runs, strict=True)]
    with warm_pool(), working(Counter({TRIAL: sum(left), FIRST_START: 1, START: sum(map(bool, left)) - 1})):
        for number, run in enumerate(itertools.compress(runs, left)):
            run.run(resume, START if number else FIRST_START)


@contextlib.contextmanager
def private_if_from_a_log(plan: Plan, folder: Path) -> Iterator[None]:
    """The folder is closed before anything is written to it. So are its files after, in case they are copied."""
    if not plan.quotes_a_log:
        yield
        return
    folder.mkdir(parents=True, exist_ok=True)
    keep_private(folder)
    try:
        yield
    finally:
        keep_private(folder)


class CellRun:
    def __init__(self, folder: ResultsFolder, plan: Plan) -> None:
        self._folder, self._plan = folder, plan
        self.writer = CellWriter(folder, plan.cell)

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        with self.writer.exclusive(), private_if_from_a_log(self._plan, self.writer.path):
            yield

    def stored(self) -> dict[Try, list[StoredTrial]]:
        """The planned tries of which the folder holds every trial."""
        found = defaultdict(list)
        for row in filter(self._plan.made, self._folder.rows([self._plan.cell.key])):
            found[row.case, row.repeat].append(StoredTrial(row.verdict, row.reason, row.status is not None, row.run))
        return {key: trials for key, trials in found.items() if len(trials) == len(modes_of(self._plan.cases[key[0]]))}

    def finished(self) -> set[Try]:
        """The tries that need not run again. An `error` is always tried anew."""
        stored = self.stored()
        stale = self._runs_of_another_server() if stored else set()
        return {key for key, own in stored.items() if all(t.verdict != "error" and t.run not in stale for t in own)}

    def _runs_of_another_server(self) -> set[str]:
        """A deployment that does not tell whether it has changed may have. One that is gone keeps its results."""
        cell = self._plan.cell
        if backend_of(cell).starts_server:
            return set()
        try:
            with backend_of(cell).server(cell) as server:
                now = server.provenance().get("server_identity")
        except EvalkitError:
            return set()
        runs = self._folder.cell_record(cell.key)["runs"]
        return {name for name, run in runs.items() if now is None or run.get("server_identity") != now}

    def run(self, resume: bool = False, start: str = START) -> None:
        plan = self._plan
        with self.exclusive(), contextlib.ExitStack() as stack:
            done = self.finished() if resume else set()
            if not plan.trial_count(done):
                return
            try:
                runner = stack.enter_context(Runner.start(plan.cell, plan.settings, self.writer.path / LOG_FILE))
            except EvalkitError as error:
                self.record_unrun(done, error)
            else:
                advance(start)
                self.run_on(runner, done)

    def record_unrun(self, done: set[Try], error: EvalkitError) -> None:
        """Gives every trial that is not `done` the verdict that `error` means."""
        pairs = (Pair.new(self._plan.cases[id_], repeat) for id_, repeat in self._plan.tries(done))
        self.store((pair.set_aside(error.obstacle, str(error)) for pair in pairs), done, {"not_run": str(error)})

    def run_on(self, runner: Runner, done: set[Try]) -> None:
        plan, server = self._plan, runner.server
        meanwhile("", step=redact(plan.cell.label))
        self.store(runner.run(list(plan.cases.values()), done), done, server.provenance())
        provenance = full_provenance(server.provenance(), plan.settings)
        if runner.acceptance.drafts:
            provenance["acceptance"] = dataclasses.asdict(runner.acceptance)
        if server.is_ours and server.token_source.has_vllms_sampler:
            provenance["counters"] = read_scheduler_counters(server)
        self.writer.record(provenance)
        for path, proof in provenance.get("patched_files", {}).items():
            if path.endswith(".py") and not proof["imported"]:
                say(f"Note: the server never imported the patched {path}")

    def store(self, pairs: Iterable[Pair], done: set[Try], provenance: Provenance) -> None:
        columns = self._begin(done, full_provenance(provenance, self._plan.settings))
        for pair in pairs:
            own = columns | self._role_of(pair.whole.case.id)
            advance(TRIAL, self.writer.add((trial_row(trial, own), trial_detail(trial)) for trial in pair))

    def adopt(self, theirs: ResultsFolder, done: set[Try]) -> None:
        """Takes in the trials of this cell that another machine ran, where files had other paths."""
        key = self._plan.cell.key
        columns = self._begin(done, list(theirs.cell_record(key)["runs"].values())[-1])
        for row in theirs.rows([key]):
            if row.case in self._plan.cases and (row.case, row.repeat) not in done:
                ours = Row.model_validate(vars(row) | columns | self._role_of(row.case))
                self.writer.add([(ours, theirs.detail(ours))])

    def _begin(self, done: set[Try], provenance: Provenance) -> dict[str, Any]:
        """Drops the rows that this run replaces, and returns the columns that its own rows share."""
        plan = self._plan
        documents = {plan.hashes[id_]: case.as_document() for id_, case in plan.cases.items()}
        self.writer.begin(
            documents, lambda row: row.case not in plan.cases or (row.case, row.repeat) in done, provenance
        )
        return cell_columns(plan.cell, provenance) | {"fingerprint": plan.fingerprint}

    def _role_of(self, case_id: str) -> dict[str, Any]:
        return {"case_hash": self._plan.hashes[case_id], "control": case_id in self._plan.controls}
