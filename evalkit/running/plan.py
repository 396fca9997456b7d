"""Which cases meet which server."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalkit.core.cell import Cell, make_cell
from evalkit.core.errors import InputError
from evalkit.core.options import merge_options
from evalkit.formats.case import Case
from evalkit.running.loading import with_controls


@dataclass(frozen=True)
class Assignment:
    cell: Cell
    cases: list[Case]


def assign(
    cases: list[Case], settings: dict[str, Any], beside: Path | None = None, source: object = "settings"
) -> list[Assignment]:
    """One server for all the cases that can share it. Unless `settings` names a model, each case brings its own."""
    cells: dict[str, Cell] = {}
    groups: dict[str, list[Case]] = {}
    for case in cases:
        need = repr((settings.get("model") or case.model, case.options, case.spec))
        if need not in cells:
            cell = make_cell(beside, source, **settings | {"model": settings.get("model") or case.model})
            own_options = {} if cell.backend == "url" else case.options  # a deployment is taken as it is
            spec = cell.spec or (case.spec if cell.backend == "scripted" else 0)
            cells[need] = cell.model_copy(update={"options": merge_options(own_options, cell.options), "spec": spec})
        groups.setdefault(cells[need].key, []).append(case)
    by_key = {cell.key: cell for cell in cells.values()}
    assignments = [Assignment(by_key[key], group) for key, group in groups.items()]
    for assignment in assignments:
        check_runnable(assignment.cell, assignment.cases)
    return assignments


def check_runnable(cell: Cell, cases: list[Case]) -> None:
    for case in with_controls(cases):
        has_a_way = case.script or case.improvise or case.needs_weights
        if cell.backend == "scripted" and not has_a_way and case.expect.status == 200:
            raise InputError(f"case {case.id}: the scripted backend needs a `script`")
