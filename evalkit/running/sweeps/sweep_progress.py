"""Shows how far a sweep has come: a line for each cell that ends, and the time left."""

import time
from collections import Counter
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from evalkit.core.store.folder import ROWS_FILE, ResultsFolder
from evalkit.running.sweeps.jobs import Job

_START_AS_TRIALS = 300  # starting a server takes about as long as this many short trials
_QUIET_SECONDS = 60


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
        self._ended: list[Job] = []
        self._start = self._last_line = time.monotonic()
        self._console = Console(stderr=True, soft_wrap=True, force_jupyter=False)
        self._live = Live(console=self._console, transient=True, auto_refresh=False)

    def __enter__(self) -> "Progress":
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._live.stop()

    def began(self, job: Job) -> None:
        self._running[job] = _GrowingFile(self._folder.cell_path(job.cell.key) / ROWS_FILE)

    def ended(self, job: Job, verdicts: Counter[str], failure: str | None) -> None:
        del self._running[job]
        self._ended.append(job)
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
        more = len(self._ended) < len(self._left) and not self._console.is_terminal
        left = f" ({self._time_left(self._trials_run())})" if more else ""
        self._say(f"[{len(self._ended)}/{len(self._left)}] {job.cell.label}: {counts}{left}")
        if failure:
            self._say(f"    did not finish: {failure if failure.isprintable() else repr(failure)}")

    def refresh(self) -> None:
        if self._console.is_terminal:
            self._live.update(Text(self._status()), refresh=True)
        elif time.monotonic() - self._last_line > _QUIET_SECONDS:
            self._say(self._status())

    def _say(self, line: str) -> None:
        self._last_line = time.monotonic()
        self._console.print(Text(line))

    def _trials_run(self) -> dict[Job, int]:
        """For each job whose server has started."""
        run = {job: self._left[job] for job in self._ended}
        for job, rows in self._running.items():
            if (lines := rows.lines()) is not None:
                run[job] = min(max(lines - (job.trial_count - self._left[job]), 0), self._left[job])
        return run

    def _status(self) -> str:
        run = self._trials_run()
        cells = f"{len(self._ended)} of {len(self._left)} cells done, {len(self._running)} running"
        return f"{cells}; {sum(run.values()):,} of {sum(self._left.values()):,} trials; {self._time_left(run)}"

    def _time_left(self, run: dict[Job, int]) -> str:
        done, total = (sum(work.values()) + _START_AS_TRIALS * len(work) for work in (run, self._left))
        if not done:
            return "starting"
        return f"about {timedelta(seconds=round((time.monotonic() - self._start) * (total - done) / done))} left"
