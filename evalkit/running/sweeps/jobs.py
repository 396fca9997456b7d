"""A job: one cell of a sweep, as one execution of a notebook."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalkit.core import FORMAT_VERSION, Cell, InputError, RunSettings
from evalkit.core.paths import cached_folder, digest, write_atomically
from evalkit.core.store.folder import NOTEBOOK_FILE, ResultsFolder, read_json
from evalkit.formats import Case, catalog_files, read_text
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
        write_atomically(folder.cell_path(self.cell.key) / MARK_FILE, json.dumps(mark) + "\n")

    def execute(self, folder: ResultsFolder, kernel: KernelSettings) -> None:
        recipe = self.recipe
        offered = {
            "cases": _sources(self.plan.asked),
            **self.cell.model_dump(mode="json"),
            **self.plan.settings.model_dump(),
            "out": str(folder.path.absolute()),
            "resume": True,
            **recipe.extra_parameters,
        }
        parameters = {name: value for name, value in offered.items() if name in recipe.declared}
        execute_notebook(recipe.notebook, folder.cell_path(self.cell.key) / NOTEBOOK_FILE, parameters, kernel)


def _sources(cases: list[Case]) -> list[str]:
    """Names that load exactly these cases, also when the notebook is run again after their files have changed."""
    names = catalog_files("cases")
    if all(case.id in names and _from_catalog(case.id) == [case] for case in cases):
        return [case.id for case in cases]
    documents = [case.as_document() for case in cases]

    def fill(folder: Path) -> None:
        for index, document in enumerate(documents):
            (folder / f"{index:07}.json").write_text(json.dumps(document))

    # In the cache, because a case may hold what must not reach the results unredacted.
    return [str(cached_folder("cases", digest(documents), fill))]


@functools.cache
def _from_catalog(name: str) -> list[Case]:
    return load_cases(name)
