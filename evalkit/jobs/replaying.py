"""Runs cases on several servers as a sweep, so that a job resumes and spreads over Ray as any sweep does."""

import contextlib
import functools
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from evalkit.core import Cell, EvalkitError, FullRow, Provenance, Row, merge_options, short_name
from evalkit.core.progress import every
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats import Case
from evalkit.running.runner import NEED_VLLMS_SAMPLER
from evalkit.running.sweeps.jobs import Job
from evalkit.running.sweeps.sweep import plan_sweep, run_sweep
from evalkit.servers.backends import DEFAULT_BACKEND, runner
from evalkit.servers.cells import make_cell

_CONCURRENCY, _GLIMPSE_SECONDS = 4, 4
_JUDGED_ONLY_THERE = ("bad_words", "min_tokens")


class Side(NamedTuple):
    """One of the servers that a job sets against each other."""

    build: str
    patches: tuple[str, ...] = ()
    model: str = ""
    frontend: str = "python"
    spec: int = 0
    options: str = "{}"  # as JSON, so that a side can be a key
    remark: str = ""  # what else tells it from today's server

    @classmethod
    def of(cls, cell: Cell, remark: str = "") -> "Side":
        return cls(cell.build, cell.patches, cell.model, cell.frontend, cell.spec, json.dumps(cell.options), remark)

    @property
    def label(self) -> str:
        name = " +".join([self.build, *map(short_name, self.patches)])
        return " ".join(filter(None, [name, self.frontend * (self.frontend != "python"), self.remark]))

    @property
    def cell(self) -> Cell:
        axes = self._asdict() | {"options": json.loads(self.options), "remark": None}
        return make_cell(**axes)

    def with_options(self, options: dict[str, Any]) -> "Side":
        return self._replace(options=json.dumps(merge_options(json.loads(self.options), options)))


@dataclass(frozen=True)
class Replayed:
    folder: ResultsFolder
    rows: dict[tuple[Side, str], list[Row]]

    def pair(self, side: Side, case: Case) -> list[FullRow]:
        """The plain trial and the streamed one."""
        rows = sorted(self.rows[side, case.id], key=lambda row: row.stream)
        if len(rows) != 2:
            raise EvalkitError(f"{self.folder.path} holds {len(rows)} of the two trials of {case.id} on {side.label}")
        return [row.with_detail(self.folder.detail(row)) for row in rows]

    def provenance(self, side: Side) -> Provenance:
        row = self._first_rows[side]
        return self.folder.cell_record(row.cell)["runs"].get(row.run, {})

    @functools.cached_property
    def _first_rows(self) -> dict[Side, Row]:
        return {side: rows[0] for (side, _), rows in reversed(self.rows.items()) if rows}


@dataclass(frozen=True)
class Replayer:
    folder: ResultsFolder
    jobs: int | None
    executor: str

    def run(
        self, work: Iterable[tuple[Side, list[Case]]], glimpse: Callable[[Replayed], None] | None = None
    ) -> Replayed:
        """`glimpse` is given the trials so far, every few seconds."""
        grids, sides = [], defaultdict[str, list[Side]](list)
        for side, cases in work:
            by_backend = defaultdict(list)
            for case in cases:
                by_backend[backend_name(case)].append(case)
            cell = side.cell
            own = cell.model_dump(include={"build", "model", "frontend", "spec", "options"})
            for name, some in by_backend.items():
                grids.append(own | {"patches": [list(cell.patches)], "backend": name, "cases": some})
                sides[cell.model_copy(update={"backend": name}).key].append(side)
        planned = plan_sweep({"include": grids, "concurrency": _CONCURRENCY}) if grids else []
        read = functools.partial(self._read, planned, sides)
        with every(_GLIMPSE_SECONDS, lambda: glimpse(read())) if glimpse else contextlib.nullcontext():
            if planned:
                run_sweep(planned, self.folder, self.jobs, self.executor)
        return read()

    def _read(self, planned: list[Job], sides: dict[str, list[Side]]) -> Replayed:
        rows: dict[tuple[Side, str], list[Row]] = defaultdict(list)
        for job in planned:
            for row in filter(job.plan.made, self.folder.rows([job.cell.key])):
                for side in dict.fromkeys(sides[job.cell.key]):
                    rows[side, row.case].append(row)
        return Replayed(self.folder, rows)


def backend_name(case: Case) -> str:
    asked = (case.request.get(key) for key in NEED_VLLMS_SAMPLER)
    needs_sampler = any(value is not None and value is not False for value in asked)
    is_for_runner = needs_sampler or any(map(case.request.get, _JUDGED_ONLY_THERE))
    return (runner.BACKEND if is_for_runner else DEFAULT_BACKEND).name
