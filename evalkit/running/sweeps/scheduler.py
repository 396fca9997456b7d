"""Decides which job runs when, and sees that each leaves a verdict for every trial."""

import shutil
import threading
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple, Protocol

from evalkit.core import EvalkitError
from evalkit.core.redaction import redact, redact_file
from evalkit.core.store.folder import LOG_FILE, ResultsFolder
from evalkit.running.cell_run import CellRun
from evalkit.running.sweeps.jobs import MARK_FILE, Job
from evalkit.running.sweeps.sweep_progress import Progress


class Executor(Protocol):
    def has_room(self, job: Job) -> bool: ...

    def admit(self, job: Job) -> Callable[[ResultsFolder], None]:
        """Takes what the job needs. The function is called in a thread, and leaves the results in the folder."""

    def release(self, job: Job) -> None: ...

    def cancel(self) -> None:
        """Makes every running job end soon."""


class Ending(NamedTuple):
    verdicts: Counter[str]
    failure: str | None  # why the cell did not run to its end


class Queue:
    """Groups jobs by build and patches, so that each vLLM is imported once and few are in memory at a time."""

    def __init__(self, jobs: list[Job]) -> None:
        self._waiting: dict[object, list[Job]] = {}
        for job in jobs:
            self._waiting.setdefault(job.imports, []).append(job)
        self._begun: set[object] = set()

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def take(self, running: Collection[Job], has_room: Callable[[Job], bool]) -> Job | None:
        busy: Counter[object] = Counter(job.imports for job in running)
        addresses = {job.cell.url for job in running} - {None}  # two cells would skew each other's counters

        def rank(imports: object) -> tuple[int, bool]:
            """Builds with the fewest running jobs go first, since a second job on one would wait for its imports.

            Among those, a build that is imported already goes ahead of a new one.
            """
            return busy[imports], imports not in self._begun

        for imports in sorted(self._waiting, key=rank):
            jobs = self._waiting[imports]
            job = next((each for each in jobs if each.cell.url not in addresses), None)
            if job and has_room(job):
                jobs.remove(job)
                self._begun.add(imports)
                if not jobs:
                    del self._waiting[imports]
                return job
        return None


def run_jobs(jobs: list[Job], folder: ResultsFolder, executor: Executor, progress: Progress) -> int:
    """Returns the count of jobs that did not finish."""
    unfinished = 0
    queue = Queue(jobs)
    running: dict[Future[Ending], Job] = {}
    stopping = threading.Event()
    with ThreadPoolExecutor(len(jobs)) as threads:
        try:
            while queue or running:
                while job := queue.take(running.values(), executor.has_room):
                    progress.began(job)
                    running[threads.submit(_run_job, job, folder, executor.admit(job), stopping)] = job
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    job, ending = running.pop(future), future.result()
                    executor.release(job)
                    progress.ended(job, ending.verdicts, ending.failure)
                    unfinished += bool(ending.failure)
                progress.refresh()
        finally:
            stopping.set()
            executor.cancel()
    return unfinished


def _run_job(
    job: Job, folder: ResultsFolder, run: Callable[[ResultsFolder], None], stopping: threading.Event
) -> Ending:
    """Raises only when the folder cannot be written, which would be the end of every other job too."""
    cell_run = CellRun(folder, job.plan)
    path = cell_run.writer.path
    with cell_run.exclusive():
        (path / MARK_FILE).unlink(missing_ok=True)
        for leftover in path.glob(".writing-*"):
            shutil.rmtree(leftover)
    failure = None
    try:
        run(folder)
    except EvalkitError as error:
        failure = redact(str(error))
    redact_file(path / LOG_FILE)  # a kernel that was killed had no time to
    if stopping.is_set():
        return Ending(Counter(), "interrupted")
    with cell_run.exclusive():
        stored = cell_run.stored()
        if job.plan.trial_count(without=stored):
            failure = failure or "the notebook did not run this cell's cases into `out`, or their inputs changed"
            cell_run.record_unrun(set(stored), EvalkitError(failure))
            stored = cell_run.stored()
    outcomes = [outcome for pair in stored.values() for outcome in pair]
    unanswered = (each.reason for each in outcomes if each.verdict == "error" and not each.answered)
    failure = failure or next(unanswered, None)
    if not failure:
        job.mark(folder)
    return Ending(Counter(each.verdict for each in outcomes), failure)
