"""Shows how far a sweep has come. Its cells run in other processes, so their trials are counted in their files."""

from collections import Counter
from pathlib import Path

from evalkit.core import counted
from evalkit.core.notebook import is_watched
from evalkit.core.progress import FIRST_START, START, TRIAL, advance, doing, say
from evalkit.core.store.folder import ROWS_FILE, ResultsFolder
from evalkit.running.sweeps.jobs import Job


class _GrowingFile:
    """Counts a file's lines, reading only what is new."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._first = self._inode = path.stat().st_ino if path.exists() else None
        self._offset = self._lines = 0

    def lines(self) -> int | None:
        """None until the cell has replaced the rows of earlier runs."""
        if not self._path.exists():
            return None
        with self._path.open("rb") as file:
            if (inode := self._path.stat().st_ino) != self._inode:
                self._inode, self._first, self._offset, self._lines = inode, None, 0, 0
            file.seek(self._offset)
            self._lines += sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b""))
            self._offset = file.tell()
        return None if self._first else self._lines


class Progress:
    def __init__(self, folder: ResultsFolder, left: dict[Job, int]) -> None:
        """`left` holds the count of trials that each job has yet to run."""
        self._folder, self._left = folder, left
        self._running: dict[Job, _GrowingFile] = {}
        self._counted: dict[Job, int] = {}  # for each job whose server has started
        builds = len({job.imports for job in left})
        self.steps = Counter({TRIAL: sum(left.values()), FIRST_START: builds, START: len(left) - builds})

    def began(self, job: Job) -> None:
        self._running[job] = _GrowingFile(self._folder.cell_path(job.cell.key) / ROWS_FILE)
        if is_watched():
            doing(f"Running {counted(len(self._left), 'server')}")

    def ended(self, job: Job, verdicts: Counter[str], failure: str | None) -> None:
        del self._running[job]
        self._count(job, self._left[job])
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
        line = f"[{len(self._counted.keys() - self._running.keys())}/{len(self._left)}] {job.cell.label}: {counts}"
        (doing if is_watched() and not failure else say)(line)
        if failure:
            say(f"    did not finish: {failure if failure.isprintable() else repr(failure)}")

    def refresh(self) -> None:
        for job, rows in self._running.items():
            if (lines := rows.lines()) is not None:
                self._count(job, min(max(lines - (job.trial_count - self._left[job]), 0), self._left[job]))

    def _count(self, job: Job, trials: int) -> None:
        if job not in self._counted:
            advance(START if any(job.imports == each.imports for each in self._counted) else FIRST_START)
        advance(TRIAL, trials - self._counted.get(job, 0))
        self._counted[job] = trials
