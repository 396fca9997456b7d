"""The functions that notebooks and programs call."""

import atexit
import contextlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from evalkit.analysis.bisection import Bisection
from evalkit.analysis.frames import load_trials
from evalkit.analysis.results import Results
from evalkit.backends.protocol import Server as BackendServer
from evalkit.backends.protocol import server_for
from evalkit.bisection.bisector import Bisector
from evalkit.bisection.candidates import candidates_between
from evalkit.core.cell import Cell, make_cell
from evalkit.core.errors import InputError
from evalkit.core.options import merge_options
from evalkit.formats.case import Case
from evalkit.formats.documents import validated
from evalkit.processes.warm import warm_pool
from evalkit.running.cell_run import open_writer, run_cell, run_on_server
from evalkit.running.loading import CaseSource, load_cases, with_controls
from evalkit.running.plan import Assignment, assign, check_runnable
from evalkit.running.runner import RunSettings
from evalkit.store.folder import LOG_FILE, ResultsFolder

Cases = CaseSource | Iterable[CaseSource]


def _folder(out: str | Path | None) -> ResultsFolder:
    if not out:
        out = tempfile.mkdtemp(prefix="evalkit-results-")
        atexit.register(shutil.rmtree, out, ignore_errors=True)
    return ResultsFolder.create(out)


def _results(folder: ResultsFolder, assignments: Iterable[Assignment]) -> Results:
    ran = {each.cell.key: {case.id for case in with_controls(each.cases)} for each in assignments}
    trials = load_trials(folder, list(ran), text=True)
    ours = [case in ran[cell] for cell, case in zip(trials["cell"], trials["case"], strict=True)]
    return Results(folder, trials.loc[ours].reset_index(drop=True))


def _names(patches: str | Path | Sequence[str | Path]) -> list[str]:
    return [str(patches)] if isinstance(patches, str | Path) else [str(patch) for patch in patches]


def _pop_run_settings(settings: dict[str, Any], source: str) -> RunSettings:
    own = {key: settings.pop(key) for key in RunSettings.model_fields if key in settings}
    return validated(RunSettings, {key: value for key, value in own.items() if value is not None}, source)


class Server:
    """A running server, from `serve`."""

    def __init__(self, server: BackendServer, cell: Cell, folder: ResultsFolder) -> None:
        self._server, self._cell, self._folder = server, cell, folder

    @property
    def base_url(self) -> str:
        """Without `/v1`. It changes when a request kills the server and it is restarted."""
        return self._server.base_url

    @property
    def model_name(self) -> str:
        return self._server.model_name

    def run(self, cases: Cases, *, limit: int | None = None, **settings: Any) -> Results:
        """Runs cases and their controls here. `settings` are `repeat`, `seed`, `concurrency` and `timeout`."""
        run_settings = validated(RunSettings, settings, "run")
        loaded = load_cases(cases, limit=limit, seed=run_settings.seed, model=self._cell.model)
        check_runnable(self._cell, loaded)
        for case in loaded:
            self._check_options(case)
        writer = open_writer(self._folder, self._cell, run_settings)
        with writer.exclusive():
            run_on_server(writer, self._server, self._cell, loaded, run_settings, set(), leave_running=True)
        return _results(self._folder, [Assignment(self._cell, loaded)])

    def _check_options(self, case: Case) -> None:
        if self._server.is_ours and merge_options(case.options, self._cell.options) != self._cell.options:
            raise InputError(f"case {case.id} needs a server started with options={case.options}")


@contextlib.contextmanager
def serve(
    build: str | None = None,
    model: str | Path = "glm",
    *,
    patches: str | Path | Sequence[str | Path] = (),
    out: str | Path | None = None,
    port: int = 0,
    **cell: Any,
) -> Iterator[Server]:
    """Starts vLLM for the length of a `with` block. Results and the log go to `out`, or a temporary folder.

    `cell` takes `backend`, `spec`, `spec_method`, `hardware`, `url`, `served_model` and `options`.
    """
    made = make_cell(build=build, model=str(model), patches=_names(patches), **cell)
    folder = _folder(out)
    with server_for(made, folder.cell_path(made.key) / LOG_FILE, port) as server:
        yield Server(server, made, folder)


def run(
    cases: Cases,
    build: str | None = None,
    *,
    patches: str | Path | Sequence[str | Path] = (),
    model: str | Path | None = None,
    out: str | Path | None = None,
    limit: int | None = None,
    resume: bool = False,
    **settings: Any,
) -> Results:
    """Runs cases and their controls, starting and stopping the servers that they need.

    `settings` takes what `serve` and `Server.run` take. Earlier trials of the same cases and cells in `out`
    are replaced, unless `resume` keeps those whose inputs are unchanged. A server that cannot start gives
    `error` or `unsupported` trials, not an exception.
    """
    run_settings = _pop_run_settings(settings, "run")
    model = str(model) if model else None
    loaded = load_cases(cases, limit=limit, seed=run_settings.seed, model=model)
    assignments = assign(loaded, {"build": build, "patches": _names(patches), "model": model} | settings)
    folder = _folder(out)
    with warm_pool():
        for each in assignments:
            run_cell(folder, each.cell, each.cases, run_settings, resume)
    return _results(folder, assignments)


def sweep(
    sweep: str | Path | dict[str, Any],
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    executor: str = "local",
) -> Results:
    """Runs a sweep: a catalog name, a file's path, or what such a file would hold. The same `out` resumes it.

    `jobs` is the most cells to run at once. A cell that cannot run gives `error` trials, not an exception.
    """
    from evalkit.sweeps.sweep import check_executor, plan_sweep, run_sweep  # papermill is slow to import

    check_executor(executor, jobs)
    planned = plan_sweep(sweep)
    folder = _folder(out)
    run_sweep(planned, folder, jobs, executor)
    return _results(folder, [Assignment(job.cell, job.cases) for job in planned])


def bisect(
    cases: Cases,
    start: str,
    end: str,
    *,
    patches: str | Path | Sequence[str | Path] = (),
    model: str | Path | None = None,
    out: str | Path | None = None,
    limit: int | None = None,
    **settings: Any,
) -> Bisection:
    """Finds the first build from `start` to `end` whose verdict differs from `start`'s.

    `settings` takes what `run` takes. Steps that `out` holds already are not run again.
    """
    run_settings = _pop_run_settings(settings, "bisect")
    model = str(model) if model else None
    loaded = load_cases(cases, limit=limit, seed=run_settings.seed, model=model)
    cell = {"patches": _names(patches), "model": model} | settings
    return Bisector(loaded, candidates_between(start, end), cell, run_settings).run(_folder(out))


def load(folder: str | Path) -> Results:
    """Opens a results folder."""
    return Results(ResultsFolder(folder))
