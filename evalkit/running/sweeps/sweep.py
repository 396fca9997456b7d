"""Plans a sweep, and runs what a results folder still lacks of it."""

import contextlib
import importlib.util
from pathlib import Path
from typing import Any

from evalkit.core import EvalkitError, InputError, counted
from evalkit.core.notebook import in_notebook
from evalkit.core.paths import DISK_IS_FULL
from evalkit.core.progress import say, working
from evalkit.core.store.folder import MANIFEST, ResultsFolder
from evalkit.formats import locate, read_document, validated
from evalkit.running.cell_run import CellRun
from evalkit.running.sweeps.executors.local import LocalExecutor
from evalkit.running.sweeps.grid import Grid
from evalkit.running.sweeps.jobs import Job, Recipe
from evalkit.running.sweeps.notebooks import declared_parameters, hide_private, shipped_notebook
from evalkit.running.sweeps.scheduler import Executor, run_jobs
from evalkit.running.sweeps.sweep_file import PLURALS, SweepFile
from evalkit.running.sweeps.sweep_progress import Progress
from evalkit.servers.cells import describe

SweepSource = str | Path | dict[str, Any]
_MOST_PLAN_LINES = 40


def plan_sweep(sweep: SweepSource, changes: dict[str, Any] | None = None) -> list[Job]:
    """Checks every name and file. Installs nothing, and starts nothing."""
    if isinstance(sweep, dict):
        source, document, beside = "sweep", sweep, Path.cwd()
    else:
        path = locate("sweeps", sweep)
        source, document, beside = str(path), read_document(path), path.absolute().parent
    file = validated(
        SweepFile, _changed(document, changes) if changes and isinstance(document, dict) else document, source
    )
    try:
        notebook = beside / Path(file.notebook).expanduser() if file.notebook else shipped_notebook("cell")
        recipe = Recipe(notebook, declared_parameters(notebook), file.parameters, file.cell_timeout)
        jobs = [Job(plan, recipe) for plan in Grid(file, beside).plans()]
        for job in jobs:
            recipe.check(job.plan)
            _ = job.needs
            hide_private(job.cell.model_dump())
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return jobs


def _changed(document: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return {PLURALS.get(key, key): value for key, value in [*document.items(), *changes.items()]}


def trials_left(jobs: list[Job], folder: ResultsFolder | None) -> dict[Job, int]:
    """The jobs that have yet to run, each with its count of missing trials. It is 0 if only the notebook is missing."""
    left = {job: job.plan.trial_count(CellRun(folder, job.plan).finished() if folder else ()) for job in jobs}
    return {job: count for job, count in left.items() if count or not (folder and job.is_marked(folder))}


def _size(trials: list[int]) -> str:
    return f"{counted(len(trials), 'cell')}, {sum(trials):,} trials"


def describe_plan(jobs: list[Job], left: dict[Job, int], most_lines: int | None = None) -> str:
    lines = [_size([job.trial_count for job in jobs])]
    if any(left.get(job) != job.trial_count for job in jobs):
        lines[0] += f"; left to run: {_size(list(left.values()))}"
    shown = list(left.items())[:most_lines]
    lines += [f"{count:>9,} trials  {job.cell.label}" for job, count in shown]
    if len(shown) < len(left):
        lines.append(f"  and {len(left) - len(shown):,} more cells; --dry-run lists them all")
    return "\n".join(lines)


def describe_dry_run(jobs: list[Job], out: Path | None) -> str:
    """The plan, and the commands behind each cell that `out` still lacks."""
    left = trials_left(jobs, ResultsFolder(out) if out and (out / MANIFEST).exists() else None)
    cells = (f"{describe(job.cell)}\n# Needs {job.needs}" for job in left)
    return "\n\n".join([describe_plan(jobs, left), *cells])


def check_executor(executor: str, most_at_once: int | None) -> None:
    if executor not in ("local", "ray"):
        raise InputError(f"executor: expected local or ray, not {executor!r}")
    if executor == "ray" and not importlib.util.find_spec("ray"):
        raise InputError("the ray executor needs an extra: pip install 'vllm-evalkit[ray]'")
    if most_at_once is not None and most_at_once < 1:
        raise InputError("jobs: expected 1 or more")


def _executor(name: str, jobs: list[Job], most_at_once: int | None) -> contextlib.AbstractContextManager[Executor]:
    if name == "local":
        return contextlib.closing(LocalExecutor(jobs, most_at_once))
    from evalkit.running.sweeps.executors.on_ray import ray_executor

    return ray_executor(most_at_once)


def run_sweep(jobs: list[Job], folder: ResultsFolder, most_at_once: int | None, executor: str) -> int:
    """Returns the count of cells that did not finish."""
    try:
        with folder.locked():
            left = trials_left(jobs, folder)
            if not in_notebook():
                say(describe_plan(jobs, left, _MOST_PLAN_LINES) + (f"\nWriting to {folder.path}" if left else ""))
            if not left:
                return 0
            progress = Progress(folder, left)
            with working(progress.steps), _executor(executor, list(left), most_at_once) as running:
                return run_jobs(list(left), folder, running, progress)
    except OSError as error:
        if error.errno not in DISK_IS_FULL:
            raise
        where = error.filename or folder.path
        raise EvalkitError(f"{where}: {error.strerror}: make room, then run again with --out {folder.path}") from None
