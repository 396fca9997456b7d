"""A job: one cell of a sweep, as one execution of a notebook."""

import contextlib
import functools
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalkit.core import FORMAT_VERSION, Cell, InputError, RunSettings
from evalkit.core.paths import cached_folder, digest, keep_private, write_atomically, writing
from evalkit.core.scratch import scratch_folder
from evalkit.core.store.folder import NOTEBOOK_FILE, ResultsFolder, read_json
from evalkit.formats import Case, catalog_files, read_text
from evalkit.running.cell_run import private_if_from_a_log
from evalkit.running.plan import Plan
from evalkit.running.sweeps.notebooks import KernelSettings, execute_notebook
from evalkit.servers.backends import backend_of
from evalkit.servers.backends.protocol import Needs
from evalkit.sources.loading import load_cases

MARK_FILE = "swept.json"
_ALWAYS_NEEDED = {"cases", "out", "resume"}


@dataclass(frozen=True)
class Recipe:
    """What all the jobs of a sweep share."""

    notebook: Path
    declared: set[str]  # the notebook's parameters
    extra_parameters: dict[str, Any] = field(default_factory=dict)
    timeout: float | None = None

    def check(self, plan: Plan) -> None:
        """A setting that the notebook does not take would be dropped, and its results mislabelled."""
        standard = _ALWAYS_NEEDED | {*Cell.model_fields, *RunSettings.model_fields}
        if taken := sorted(standard & self.extra_parameters.keys()):
            raise InputError(f"parameters: {taken[0]!r} is set by the sweep itself")
        set_here = plan.cell.model_dump(exclude_defaults=True) | plan.settings.model_dump(exclude_defaults=True)
        if missing := sorted({*_ALWAYS_NEEDED, *set_here, *self.extra_parameters} - self.declared):
            raise InputError(f"notebook: the `parameters` cell of {self.notebook} lacks {', '.join(missing)}")


@dataclass(frozen=True, eq=False)
class Job:
    plan: Plan
    recipe: Recipe

    @property
    def cell(self) -> Cell:
        return self.plan.cell

    @functools.cached_property
    def trial_count(self) -> int:
        return self.plan.trial_count()

    @functools.cached_property
    def needs(self) -> Needs:
        return backend_of(self.cell).needs(self.cell)

    @property
    def imports(self) -> tuple[object, ...]:
        """Jobs that agree in this fork their servers from one warm process."""
        return self.cell.build, self.cell.backend, self.cell.patches

    @functools.cached_property
    def _inputs(self) -> str:
        plan, recipe = self.plan, self.recipe
        parts = [plan.fingerprint, sorted(plan.hashes.values()), sorted(plan.controls), plan.settings.repeat]
        return digest([*parts, read_text(recipe.notebook), recipe.extra_parameters])

    def is_marked(self, folder: ResultsFolder) -> bool:
        """Whether the notebook has run to its end on today's inputs."""
        path = folder.cell_path(self.cell.key)
        both_there = (path / MARK_FILE).exists() and (path / NOTEBOOK_FILE).exists()
        return both_there and read_json(path / MARK_FILE).get("inputs") == self._inputs

    def mark(self, folder: ResultsFolder) -> None:
        mark = {"format_version": FORMAT_VERSION, "inputs": self._inputs}
        write_atomically(folder.cell_path(self.cell.key) / MARK_FILE, json.dumps(mark) + "\n", self.plan.quotes_a_log)

    def execute(self, folder: ResultsFolder, kernel: KernelSettings) -> None:
        recipe, path = self.recipe, folder.cell_path(self.cell.key)
        with private_if_from_a_log(self.plan, path), _sources(self.plan) as sources:
            offered = {
                "cases": sources,
                **self.cell.model_dump(mode="json"),
                **self.plan.settings.model_dump(),
                "out": str(folder.path.absolute()),
                "resume": True,
                **recipe.extra_parameters,
            }
            parameters = {name: value for name, value in offered.items() if name in recipe.declared}
            execute_notebook(recipe.notebook, path / NOTEBOOK_FILE, parameters, kernel)


@contextlib.contextmanager
def _sources(plan: Plan) -> Iterator[list[str]]:
    """Names that load exactly the plan's cases. They lie outside the results, which nothing reaches unredacted."""
    names = catalog_files("cases")
    if all(case.id in names and _from_catalog(case.id) == [case] for case in plan.asked):
        yield [case.id for case in plan.asked]
        return
    documents = [case.as_document() for case in plan.asked]

    def fill(folder: Path) -> None:
        keep_private(folder)
        for index, document in enumerate(documents):
            (folder / f"{index:07}.json").write_text(json.dumps(document))

    if plan.quotes_a_log:  # nothing of a log may outlive its results
        with scratch_folder() as folder:
            with writing(folder):
                fill(folder)
            yield [str(folder)]
    else:  # so that the notebook can be run again after the cases' own files have changed
        yield [str(cached_folder("cases", digest(documents), fill))]


@functools.cache
def _from_catalog(name: str) -> list[Case]:
    return load_cases(name)
