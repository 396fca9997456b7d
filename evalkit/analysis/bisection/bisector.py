"""Finds the first build on which a case's verdict changes, be it a break or a fix."""

from typing import Any

import pandas as pd

from evalkit.analysis.bisection.candidates import Candidate, subject_of
from evalkit.analysis.bisection.record import Bisection, Step
from evalkit.analysis.bisection.search import bracket, next_position, repeats_needed
from evalkit.analysis.grouping import without_controls
from evalkit.analysis.results import results_of
from evalkit.core import EvalkitError, InputError, RunSettings, overall
from evalkit.core.progress import say
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats import Case
from evalkit.running.cell_run import CellRun
from evalkit.running.plan import Plan, cells_for, make_plans
from evalkit.servers.backends import backend_of

_FIRST_REPEATS = 10  # at the two ends, where a model and not a script chooses the tokens
_SWAPPABLE = ("xgrammar", "llguidance", "transformers")
_VERBS = {"pass": "passes", "fail": "fails"}


class Bisector:
    def __init__(
        self, cases: list[Case], candidates: list[Candidate], cell: dict[str, Any], settings: RunSettings
    ) -> None:
        """Checks the input, and starts nothing. Unless `settings` names `repeat`, the search chooses it."""
        self._cases, self._candidates, self._cell, self._settings = cases, candidates, cell, settings
        backend = backend_of(make_plans(cells_for(cases, cell | {"build": candidates[0].build}), settings)[0].cell)
        if not backend.starts_server:
            raise InputError(f"a bisection starts its own servers, so it cannot use the {backend.name} backend")
        self._adapts = not backend.follows_scripts and "repeat" not in settings.model_fields_set
        self._repeats = _FIRST_REPEATS if self._adapts else settings.repeat
        self._plans: dict[str, Plan] = {}  # the last for each cell
        self._steps: dict[int, Step] = {}
        self._versions: dict[int, dict[str, str]] = {}
        self._failed_cases: set[str] = set()

    def run(self, folder: ResultsFolder) -> Bisection:
        self._folder = folder
        name = ", ".join(case.id for case in self._cases[:3]) + (", ..." if len(self._cases) > 3 else "")
        self._found = Bisection(folder.path, name, [candidate.label for candidate in self._candidates])
        between = len(self._candidates) - 2
        say(f"{between:,} builds lie between the ends: about {between.bit_length() + 2} steps")
        with folder.locked():
            self._found.summary = self._check_ends() or self._search()
            self._found.results = results_of(folder, list(self._plans.values()))
            self._found.save()
        return self._found

    def _check_ends(self) -> str:
        """Why there is nothing to search for, if that is so."""
        last = len(self._candidates) - 1
        for position in (0, last):
            if not (step := self._try(position)).tells:
                return f"The end {step.label} is {step.verdict}, so the search cannot start: {step.reason}"
        passing, failing = sorted(self._steps.values(), key=lambda step: step.verdict == "fail")
        if passing.verdict != failing.verdict:
            if self._adapts:
                self._repeats = max(self._repeats, repeats_needed(failing.failed_repeats, failing.repeats))
            # The passing end is judged again, now that it is known which cases must pass, and how many times.
            if not (passing := self._try(passing.position)).tells:
                return f"The end {passing.label} is {passing.verdict}, so the search cannot start: {passing.reason}"
        if passing.verdict == failing.verdict:
            ends = " and ".join(f"{step.outcome} on {step.label}" for step in self._steps.values())
            return f"No change to find: {self._found.case} is {ends}."
        return ""

    def _search(self) -> str:
        while (position := next_position(self._verdicts())) is not None:
            self._try(position)
        same, different = (self._steps[position] for position in bracket(self._verdicts()))
        untestable = [self._steps[position] for position in range(same.position + 1, different.position)]
        found = self._found
        found.last_same, found.first_different = same.build, different.build
        found.untestable = [step.build for step in untestable]
        subject = subject_of(different.build)
        where = f"{different.label} ({subject})" if subject else different.label
        summary = f"{found.case} {_VERBS[same.verdict]} on {same.label} and {_VERBS[different.verdict]} on {where}."
        if untestable:
            labels = ", ".join(step.label for step in untestable)
            summary += f" The change may lie in what could not run between them: {labels}."
        before, after = self._versions[same.position], self._versions[different.position]
        moved = [name for name in _SWAPPABLE if name in before and name in after and before[name] != after[name]]
        if moved and before["vllm"] != after["vllm"]:
            summary += f" Also changed: {', '.join(f'{name} {before[name]} to {after[name]}' for name in moved)}."
            found.swapped = [
                step.build + "".join(f" with {name}=={versions[name]}" for name in moved)
                for step, versions in ((same, after), (different, before))
            ]
        return summary

    def _verdicts(self) -> dict[int, str]:
        return {position: step.verdict for position, step in self._steps.items()}

    def _try(self, position: int) -> Step:
        step = self._run_step(position)
        if step != self._steps.get(position):
            self._steps[position] = step
            self._found.steps = list(self._steps.values())
            self._found.save()
            because = "" if step.tells else f"; it cannot tell, so it is left out: {step.reason}"
            say(f"Step {list(self._steps).index(position) + 1}: {step.label}: {step.outcome}{because}")
        return step

    def _run_step(self, position: int) -> Step:
        candidate = self._candidates[position]
        settings = self._settings.model_copy(update={"repeat": self._repeats})
        try:
            plans = make_plans(cells_for(self._cases, self._cell | {"build": candidate.build}), settings)
        except EvalkitError as error:  # the index lists it, but has nothing that suits this machine
            return Step(candidate.build, candidate.label, position, "error", str(error), 0, 0)
        for plan in plans:
            CellRun(self._folder, plan).run(resume=True)
            self._plans[plan.cell.key] = plan
        results = results_of(self._folder, plans)
        self._versions[position] = results.provenance()[0]["versions"]
        return self._judge(position, without_controls(results.trials))

    def _judge(self, position: int, trials: pd.DataFrame) -> Step:
        failed = trials[trials["verdict"] == "fail"]
        self._failed_cases |= set(failed["case"])
        verdict = overall(trials["verdict"])
        if verdict == "pass":  # it counts only if each case that fails elsewhere could run here
            silent = self._failed_cases - set(trials.loc[trials["verdict"] == "pass", "case"])
            if silent:
                trials = trials[trials["case"].isin(silent)]
                verdict = overall(trials["verdict"])
        reason = trials.loc[trials["verdict"] == verdict, "reason"].iloc[0]
        return Step(*self._candidates[position], position, verdict, reason, self._repeats, failed["repeat"].nunique())
