"""The functions that notebooks and programs call."""

import atexit
import contextlib
import functools
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from evalkit.analysis.bisection.bisector import Bisector
from evalkit.analysis.bisection.candidates import candidates_between
from evalkit.analysis.bisection.record import Bisection
from evalkit.analysis.results import Results, results_of
from evalkit.analysis.tables import Shown
from evalkit.core import Cell, InputError, RunSettings, merge_options
from evalkit.core.notebook import running_cell
from evalkit.core.progress import TRIAL, doing, working
from evalkit.core.redaction import redact
from evalkit.core.scratch import scratch_folder
from evalkit.core.store.folder import LOG_FILE, ResultsFolder
from evalkit.formats import Case, validated
from evalkit.pages.model import Block, Piece, Text
from evalkit.running.cell_run import CellRun, run_plans
from evalkit.running.plan import Plan, cells_for, make_plans
from evalkit.running.playing.player import Playing, cell_for, playing
from evalkit.running.runner import Runner
from evalkit.servers.cells import make_cell, with_its_recipe
from evalkit.sources.loading import CaseSource, load_cases

Cases = CaseSource | Iterable[CaseSource]


@functools.cache
def _lasting_scratch() -> Path:
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(scratch_folder())


def results_folder(out: str | Path | None) -> ResultsFolder:
    if not out:
        out = tempfile.mkdtemp(prefix="results-", dir=_lasting_scratch())
    return ResultsFolder.create(out)


def names_in(patches: str | Path | Sequence[str | Path] | None) -> list[str]:
    return [str(patches)] if isinstance(patches, str | Path) else [str(patch) for patch in patches or ()]


def _read_settings(
    cases: Cases, limit: int | None, source: str, settings: dict[str, Any]
) -> tuple[list[Case], dict[str, Any], RunSettings]:
    """Loads the cases, and parts the cell's axes from the settings of its trials."""
    given = {key: value for key, value in settings.items() if value is not None}
    of_trials = validated(
        RunSettings, {key: given.pop(key) for key in RunSettings.model_fields if key in given}, source
    )
    axes: dict[str, Any] = given | {
        "model": with_its_recipe(str(given.get("model", "")), None if given.get("url") else given.get("build")) or None,
        "patches": names_in(given.get("patches")),
    }
    return load_cases(cases, limit=limit, seed=of_trials.sample_seed, model=axes["model"]), axes, of_trials


def plan_run(cases: Cases, limit: int | None, settings: dict[str, Any]) -> list[Plan]:
    loaded, axes, of_trials = _read_settings(cases, limit, "run", settings)
    return make_plans(cells_for(loaded, axes), of_trials)


class Server(Shown):
    """A running server, from `serve`. It lasts until `stop()`, the end of a `with` block, or the end of Python."""

    def __init__(self, served: Playing, cell: Cell, folder: ResultsFolder, stack: contextlib.ExitStack) -> None:
        self._served, self._server, self._cell, self._folder, self._stack = served, served.server, cell, folder, stack
        self._latest: Results | None = None  # of each case that has run here
        _live[self] = running_cell()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Its results stay readable."""
        _live.pop(self, None)
        self._stack.close()

    @property
    def base_url(self) -> str:
        """Without `/v1`. It may change when a request kills the server and it is restarted."""
        return self._served.base_url

    @property
    def model_name(self) -> str:
        return self._server.model_name

    def run(self, cases: Cases, *, limit: int | None = None, **settings: Any) -> Results:
        """Runs cases and their controls here. `settings` are `repeat`, `seed`, `concurrency` and `timeout`.

        A case that ran here before is shown beside its last result.
        """
        if self not in _live:
            raise InputError("this server was stopped; start another with evalkit.serve()")
        run_settings = validated(RunSettings, settings, "run")
        loaded = load_cases(cases, limit=limit, seed=run_settings.sample_seed, model=self._cell.model)
        plan = Plan(self._cell, loaded, run_settings).check()
        for case in loaded:
            if self._server.is_ours and merge_options(case.options, self._cell.options) != self._cell.options:
                raise InputError(f"case {case.id} needs a server started with options={case.options}")
        cell_run = CellRun(self._folder, plan)
        with (
            working(Counter({TRIAL: plan.trial_count()})),
            cell_run.exclusive(),
            contextlib.closing(Runner(self._server, self._cell, run_settings)) as runner,
        ):
            cell_run.run_on(runner, set())
            runner.revive()
        results = results_of(self._folder, [plan], self._latest)
        self._latest = results._over(self._latest)
        return results

    def _blocks(self) -> list[Block]:
        state = f"Serving {self.model_name} at {self.base_url}/v1" if self in _live else "Stopped"
        return [Text([Piece(redact(f"{state}:"), style="strong"), redact(self._cell.label)])]


_live: dict[Server, tuple[str, str]] = {}  # each with the notebook's cell that started it, and that run of the cell


def serve(
    build: str | None = None,
    model: str | Path = "glm",
    *,
    patches: str | Path | Sequence[str | Path] = (),
    out: str | Path | None = None,
    port: int = 0,
    play: Cases = (),
    **cell: Any,
) -> Server:
    """Starts vLLM. Results and the log go to `out`, or a temporary folder.

    `cell` takes `backend`, `frontend`, `spec`, `spec_method`, `hardware`, `url`, `served_model` and `options`.
    The cases or logs in `play` answer the requests of any client.
    A notebook's cell that is run again first stops the servers that it started before.
    """
    made = make_cell(build=build, model=str(model), patches=names_in(patches), **cell)
    played = load_cases(play, model=made.model) if play else []
    made, folder, (here, now) = cell_for(made, played), results_folder(out), running_cell()
    for earlier in [server for server, (cell_id, run) in _live.items() if here and cell_id == here and run != now]:
        earlier.stop()
    with contextlib.ExitStack() as stack:
        with working():
            doing(redact(f"Starting {made.label}"))
            server = stack.enter_context(playing(made, played, folder.cell_path(made.key) / LOG_FILE, port))
        live = Server(server, made, folder, stack.pop_all())
    atexit.register(live.stop)
    return live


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
    plans = plan_run(cases, limit, {"build": build, "patches": patches, "model": model} | settings)
    folder = results_folder(out)
    run_plans(plans, folder, resume)
    return results_of(folder, plans)


def sweep(
    sweep: str | Path | dict[str, Any],
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    executor: str = "local",
    changes: dict[str, Any] | None = None,
) -> Results:
    """Runs a sweep: a catalog name, a file's path, or what such a file would hold. The same `out` resumes it.

    `jobs` is the most cells to run at once. A cell that cannot run gives `error` trials, not an exception.
    `changes` replace keys of the sweep, as if they stood in its file.
    """
    from evalkit.running.sweeps.sweep import check_executor, plan_sweep, run_sweep  # papermill is slow to import

    check_executor(executor, jobs)
    planned = plan_sweep(sweep, changes)
    folder = results_folder(out)
    run_sweep(planned, folder, jobs, executor)
    return results_of(folder, [job.plan for job in planned])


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
    loaded, axes, of_trials = _read_settings(cases, limit, "bisect", {"patches": patches, "model": model} | settings)
    return Bisector(loaded, candidates_between(start, end), axes, of_trials).run(results_folder(out))


def load(folder: str | Path) -> Results:
    """Opens a results folder."""
    return Results(ResultsFolder(folder))
