"""Runs cases on several builds as a sweep, so that an audit resumes and spreads over Ray as any sweep does."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from evalkit.core import EvalkitError, FullRow, Row, short_name
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats import Case
from evalkit.running.runner import NEED_VLLMS_SAMPLER
from evalkit.running.sweeps.sweep import plan_sweep, run_sweep
from evalkit.servers.backends import DEFAULT_BACKEND, runner

_CONCURRENCY = 4
_JUDGED_ONLY_THERE = ("bad_words", "min_tokens")


class Side(NamedTuple):
    build: str
    patches: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return " +".join([self.build, *map(short_name, self.patches)])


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


@dataclass(frozen=True)
class Replayer:
    folder: ResultsFolder
    axes: dict[str, Any]  # those that all builds share
    jobs: int | None
    executor: str

    def run(self, work: Iterable[tuple[Side, list[Case]]]) -> Replayed:
        grids = []
        for side, cases in work:
            by_backend = defaultdict(list)
            for case in cases:
                by_backend[backend_name(case)].append(case)
            own = {"builds": side.build, "patches": [list(side.patches)]}
            grids += [own | {"backend": name, "cases": some} for name, some in by_backend.items()]
        rows: dict[tuple[Side, str], list[Row]] = defaultdict(list)
        if grids:
            planned = plan_sweep(self.axes | {"include": grids, "concurrency": _CONCURRENCY})
            run_sweep(planned, self.folder, self.jobs, self.executor)
            for job in planned:
                for row in filter(job.plan.made, self.folder.rows([job.cell.key])):
                    rows[Side(job.cell.build, job.cell.patches), row.case].append(row)
        return Replayed(self.folder, rows)


def backend_name(case: Case) -> str:
    asked = (case.request.get(key) for key in NEED_VLLMS_SAMPLER)
    needs_sampler = any(value is not None and value is not False for value in asked)
    is_for_runner = needs_sampler or any(map(case.request.get, _JUDGED_ONLY_THERE))
    return (runner.BACKEND if is_for_runner else DEFAULT_BACKEND).name
