"""Which cases meet which server. A plan is worked out once; running, resuming and counting all read it."""

import functools
import itertools
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from evalkit.core import Cell, InputError, Row, RunSettings, merge_options
from evalkit.core.paths import digest
from evalkit.core.store.provenance import evalkit_digest
from evalkit.formats import Case, with_controls
from evalkit.running.consent import check_model, check_options
from evalkit.running.trial import modes_of
from evalkit.servers.backends import backend_of
from evalkit.servers.cells import cell_fingerprint, make_cell

Try = tuple[str, int]  # a case's id, and which repeat of it


@dataclass(frozen=True, eq=False)
class Plan:
    cell: Cell
    asked: list[Case]
    settings: RunSettings

    @functools.cached_property
    def cases(self) -> dict[str, Case]:
        """Those asked for and their controls, by id, with every control ahead of the cases that need it."""
        return {case.id: case for case in with_controls(self.asked)}

    @functools.cached_property
    def controls(self) -> set[str]:
        """The cases that run only to guard others."""
        return self.cases.keys() - {case.id for case in self.asked}

    @functools.cached_property
    def quotes_a_log(self) -> bool:
        return any(case.is_from_log for case in self.cases.values())

    @functools.cached_property
    def hashes(self) -> dict[str, str]:
        return {id_: digest(case.as_document()) for id_, case in self.cases.items()}

    @functools.cached_property
    def fingerprint(self) -> str:
        """Changes with all that a verdict depends on, apart from its case."""
        return digest([cell_fingerprint(self.cell), self.settings.seed, self.settings.allow_crashes, evalkit_digest()])

    def tries(self, without: Container[Try] = ()) -> Iterator[Try]:
        return (each for each in itertools.product(self.cases, range(self.settings.repeat)) if each not in without)

    def trial_count(self, without: Container[Try] = ()) -> int:
        return sum(len(modes_of(self.cases[id_])) for id_, _ in self.tries(without))

    def made(self, row: Row) -> bool:
        """Whether a stored row is one that this plan would make now, in the same role."""
        planned = (self.fingerprint, self.hashes.get(row.case), row.case in self.controls)
        return (row.fingerprint, row.case_hash, row.control) == planned and row.repeat < self.settings.repeat

    def check(self) -> Self:
        follows_scripts = backend_of(self.cell).follows_scripts
        for case in (part for whole in self.cases.values() for part in whole.parts):
            has_a_way = case.script or case.improvise or case.needs_weights
            if follows_scripts and not has_a_way and case.expect.status == 200:
                raise InputError(f"case {case.id}: the {self.cell.backend} backend needs a `script` for each request")
        return self


def cells_for(
    cases: list[Case], axes: dict[str, Any], beside: Path | None = None, source: object = "settings"
) -> Iterator[tuple[Cell, Case]]:
    """The server that each case needs. Unless `axes` names a model, each case brings its own."""
    cells: dict[str, Cell] = {}
    for case in cases:
        model = axes.get("model") or case.model
        if (need := repr((model, case.options, case.spec))) not in cells:
            cell = make_cell(beside, source, **axes | {"model": model})
            if backend_of(cell).starts_server and not axes.get("model"):
                check_model(case)
            cells[need] = with_needs_of(case, cell)
        yield cells[need], case


def with_needs_of(case: Case, cell: Cell) -> Cell:
    backend = backend_of(cell)
    own_options = case.options if backend.starts_server else {}  # a deployment is taken as it is
    if own_options:
        check_options(case, cell)
    spec = cell.spec or (case.spec if backend.follows_scripts else 0)
    return cell.model_copy(update={"options": merge_options(own_options, cell.options), "spec": spec})


def make_plans(needs: Iterable[tuple[Cell, Case]], settings: RunSettings) -> list[Plan]:
    """One plan for all the cases that can share a server."""
    groups: dict[str, tuple[Cell, dict[str, Case]]] = {}
    for cell, case in needs:
        if groups.setdefault(cell.key, (cell, {}))[1].setdefault(case.id, case) != case:
            raise InputError(f"two different cases have the id {case.id!r}")
    return [Plan(cell, list(cases.values()), settings).check() for cell, cases in groups.values()]
