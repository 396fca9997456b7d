"""Finds the first build on which a case's verdict changes, be it a break or a fix."""

from collections.abc import Sequence
from typing import Any

from evalkit.analysis.bisection.candidates import Candidate, subject_of
from evalkit.analysis.bisection.record import Bisection, Step
from evalkit.analysis.bisection.search import MOST_REPEATS, bracket, next_position, repeats_needed
from evalkit.analysis.compare.change import change_of, failures_of, is_sure, tally
from evalkit.analysis.results import results_of
from evalkit.core import EvalkitError, InputError, Row, RunSettings, overall
from evalkit.core.progress import say
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats import Case
from evalkit.running.cell_run import run_plans
from evalkit.running.plan import Plan, cells_for, make_plans
from evalkit.servers.backends import backend_of
from evalkit.servers.processes.warm import warm_pool
from evalkit.sources.catalog_bugs import pinned_parsers

_FIRST_REPEATS = 10  # at the two ends, where a model and not a script chooses the tokens
_SWAPPABLE = ("xgrammar", "llguidance", "transformers")
_VERBS = {"pass": "passes", "fail": "fails"}


def search_together(bisectors: Sequence["Bisector"], folder: ResultsFolder) -> None:
    """For searches over the same builds. Those that want one build try it together, so it is imported once."""
    while wanted := {each: position for each in bisectors if (position := each.wanted()) is not None}:
        with warm_pool():
            for each in (each for each in wanted if wanted[each] == min(wanted.values())):
                each.try_build(wanted[each], folder)


class Bisector:
    def __init__(
        self, cases: list[Case], candidates: list[Candidate], cell: dict[str, Any], settings: RunSettings
    ) -> None:
        """Checks the input, and starts nothing. Unless `settings` names `repeat`, the search chooses it."""
        self._cases, self._candidates, self._cell, self._settings = cases, candidates, cell, settings
        plans = make_plans(cells_for(cases, cell | {"build": candidates[0].build}), settings)
        backend = backend_of(plans[0].cell)
        if not backend.starts_server:
            raise InputError(f"a bisection starts its own servers, so it cannot use the {backend.name} backend")
        if len({plan.cell.model for plan in plans}) == 1:
            self._cell = cell | {"options": pinned_parsers(plans[0].cell) | (cell.get("options") or {})}
        self._adapts = not backend.follows_scripts and "repeat" not in settings.model_fields_set
        self._repeats = _FIRST_REPEATS if self._adapts else settings.repeat
        self._last = len(candidates) - 1
        self._plans: dict[str, Plan] = {}  # the last for each cell
        self._rows: dict[int, list[Row]] = {}  # by position, without the controls
        self._unplanned: dict[int, str] = {}  # why a build has no rows
        self._versions: dict[int, dict[str, str]] = {}
        self._found: Bisection | None = None

    def run(self, folder: ResultsFolder) -> Bisection:
        name = ", ".join(case.id for case in self._cases[:3]) + (", ..." if len(self._cases) > 3 else "")
        self._found = found = Bisection(folder.path, name, [candidate.label for candidate in self._candidates])
        between = len(self._candidates) - 2
        say(f"{between:,} builds lie between the ends: about {between.bit_length() + 2} steps")
        with folder.locked():
            search_together([self], folder)
            found.summary = self._why_no_search(name) or self._conclude(found)
            found.results = results_of(folder, list(self._plans.values()))
            found.save()
        return found

    def wanted(self) -> int | None:
        """The position to try next."""
        for end in (0, self._last):
            if end not in self._rows or self._is_short_of_repeats(end):
                return end
            if self._side(end) is None:
                return None
        if self._side(0):
            return None
        if (position := next_position(self._sides())) is not None or not self._adapts:
            return position
        # One slip of a real model must not decide, so the two neighbours run until their rates part beyond chance.
        neighbours = bracket(self._sides())
        fewest = min(neighbours, key=lambda position: self._step(position).repeats)
        if is_sure(*(self._rows[each] for each in neighbours)) or self._step(fewest).repeats == MOST_REPEATS:
            return None
        self._repeats = min(max(self._repeats, 2 * self._step(fewest).repeats), MOST_REPEATS)
        return fewest

    def try_build(self, position: int, folder: ResultsFolder) -> None:
        settings = self._settings.model_copy(update={"repeat": self._repeats})
        try:
            axes = self._cell | {"build": self._candidates[position].build}
            plans = make_plans(cells_for(self._cases, axes), settings)
        except EvalkitError as error:  # the index lists it, but has nothing that suits this machine
            plans, self._unplanned[position] = [], str(error)
        run_plans(plans, folder, resume=True)
        self._plans |= {plan.cell.key: plan for plan in plans}
        self._rows[position] = rows = [
            r for p in plans for r in folder.rows([p.cell.key]) if p.made(r) and not r.control
        ]
        self._versions[position] = folder.cell_record(rows[0].cell)["runs"][rows[0].run]["versions"] if rows else {}
        step = self._step(position)
        if self._adapts and step.failed_repeats and position in (0, self._last):
            self._repeats = max(self._repeats, repeats_needed(step.failed_repeats, step.repeats))
        if self._found:
            self._found.steps = list(map(self._step, self._rows))
            self._found.save()
            because = "" if step.tells else f"; it cannot tell, so it is left out: {step.reason}"
            say(f"Step {list(self._rows).index(position) + 1}: {step.label}: {step.outcome}{because}")

    def _is_short_of_repeats(self, position: int) -> bool:
        step = self._step(position)
        return step.verdict == "pass" and step.repeats < self._repeats

    def _step(self, position: int) -> Step:
        if not (rows := self._rows[position]):
            return Step(*self._candidates[position], position, "error", self._unplanned[position], 0, 0)
        # A pass counts only if each case that fails elsewhere could run here.
        failing = {row.case for own in self._rows.values() for row in own if row.verdict == "fail"}
        silent = failing - {row.case for row in rows if row.verdict == "pass"}
        if silent and overall(row.verdict for row in rows) == "pass":
            rows = [row for row in rows if row.case in silent]
        verdict = overall(row.verdict for row in rows)
        reason = next(row.reason for row in rows if row.verdict == verdict)
        return Step(
            *self._candidates[position], position, verdict, reason, 1 + max(r.repeat for r in rows), tally(rows)[0]
        )

    def _side(self, position: int) -> bool | None:
        step = self._step(position)
        last = self._step(self._last).verdict if self._last in self._rows else None
        return step.verdict == last if step.tells else None

    def _sides(self) -> dict[int, bool | None]:
        return {position: self._side(position) for position in self._rows}

    def _why_no_search(self, name: str) -> str:
        ends = [self._step(end) for end in (0, self._last) if end in self._rows]
        for step in (step for step in ends if not step.tells):
            return f"The end {step.label} is {step.verdict}, so the search cannot start: {step.reason}"
        if not self._side(0):
            return ""
        summary = f"No change to find: {name} is {' and '.join(f'{step.outcome} on {step.label}' for step in ends)}."
        change = change_of(self._rows[0], self._rows[self._last]) if len(self._cases) == 1 else "same"
        return summary + (f" But it fails in another way, which is {change}." if change in ("worse", "better") else "")

    def _conclude(self, found: Bisection) -> str:
        same, different = map(self._step, bracket(self._sides()))
        untestable = [self._step(position) for position in range(same.position + 1, different.position)]
        found.last_same, found.first_different = same.build, different.build
        found.untestable = [step.build for step in untestable]
        subject = subject_of(different.build)
        where = f"{different.label} ({subject})" if subject else different.label
        summary = f"{found.case} {_VERBS[same.verdict]} on {same.label} and {_VERBS[different.verdict]} on {where}."
        if untestable:
            labels = ", ".join(step.label for step in untestable)
            summary += f" The change may lie in what could not run between them: {labels}."
        if not is_sure(self._rows[same.position], self._rows[different.position]):
            found.may_be_chance = True
            summary += " With so few failures, that may be chance."
        before, after = self._versions[same.position], self._versions[different.position]
        moved = [name for name in _SWAPPABLE if name in before and name in after and before[name] != after[name]]
        if moved and before["vllm"] != after["vllm"]:
            summary += f" Also changed: {', '.join(f'{name} {before[name]} to {after[name]}' for name in moved)}."
            found.swapped = [
                step.build + "".join(f" with {name}=={versions[name]}" for name in moved)
                for step, versions in ((same, after), (different, before))
            ]
        return summary


class Dating(Bisector):
    """Since when one case has had the very fault that it has on the last build."""

    def wanted(self) -> int | None:
        if self._last not in self._rows:
            return self._last
        if not self._side(self._last) or (0 in self._rows and self._side(0)):
            return None
        return next_position(self._sides()) if 0 in self._rows else 0

    def _side(self, position: int) -> bool | None:
        """A release that lacks the parser does not have the fault either."""
        rows, fault = self._rows[position], failures_of(self._rows[self._last])[:1]
        if not self._step(position).tells and {row.obstacle for row in rows} != {"lacking"}:
            return None
        return any(each.fault in (other.fault for other in failures_of(rows)) for each in fault)

    @property
    def first_bad(self) -> str | None:
        if not self._side(self._last):
            return None
        before, first = bracket(self._sides())
        label = self._candidates[first].label
        if before < 0:
            return f"{label} or earlier"
        step = self._step(before)
        how = "fails in another way" if step.verdict == "fail" else step.verdict
        skipped = "; those between could not be judged" if first - before > 1 else ""
        return f"{label} ({how} on {step.label}{skipped})"
