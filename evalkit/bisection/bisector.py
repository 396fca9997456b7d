"""Finds the first build on which a case's verdict changes, be it a break or a fix."""

from typing import Any

import pandas as pd

from evalkit.analysis.bisection import Bisection, Step
from evalkit.analysis.frames import load_trials
from evalkit.analysis.results import Results
from evalkit.bisection.candidates import Candidate, subject_of
from evalkit.bisection.search import bracket, next_position, repeats_needed
from evalkit.core.errors import EvalkitError, InputError
from evalkit.core.verdicts import overall
from evalkit.formats.case import Case
from evalkit.progress import say
from evalkit.running.cell_run import run_cell
from evalkit.running.loading import with_controls
from evalkit.running.plan import assign
from evalkit.running.runner import RunSettings
from evalkit.store.folder import ResultsFolder

_FIRST_REPEATS = 10  # at the two ends, where a model and not a script chooses the tokens
_SWAPPABLE = ("xgrammar", "llguidance", "transformers")
_VERBS = {"pass": "passes", "fail": "fails"}


class Bisector:
    def __init__(
        self, cases: list[Case], candidates: list[Candidate], cell: dict[str, Any], settings: RunSettings
    ) -> None:
        """Checks the input, and starts nothing. Unless `settings` names `repeat`, the search chooses it."""
        self._cases, self._candidates, self._cell, self._settings = cases, candidates, cell, settings
        backend = assign(cases, cell | {"build": candidates[0].build})[0].cell.backend
        if backend == "url":
            raise InputError("a bisection starts its own servers, so it cannot use the url backend")
        self._adapts = backend != "scripted" and "repeat" not in settings.model_fields_set
        self._repeats = _FIRST_REPEATS if self._adapts else settings.repeat
        self._cell_keys: dict[str, None] = {}
        self._steps: dict[int, Step] = {}
        self._versions: dict[int, dict[str, str]] = {}
        self._failed_cases: set[str] = set()

    def run(self, folder: ResultsFolder) -> Bisection:
        self._folder = folder
        name = ", ".join(case.id for case in self._cases[:3]) + ", ..." * (len(self._cases) > 3)
        self._found = Bisection(folder.path, name, [candidate.label for candidate in self._candidates])
        between = len(self._candidates) - 2
        say(f"{between:,} builds lie between the ends: about {between.bit_length() + 2} steps")
        with folder.locked():
            self._found.summary = self._check_ends() or self._search()
            self._found.results = Results(folder, self._trials(list(self._cell_keys)))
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
            # Its pass may have been luck, or that of other cases than the one that fails at the other end.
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
        where = different.label + f" ({subject})" * bool(subject)
        summary = f"{found.case} {_VERBS[same.verdict]} on {same.label} and {_VERBS[different.verdict]} on {where}."
        if untestable:
            summary += (
                f" The change may lie in what could not run between them: {', '.join(s.label for s in untestable)}."
            )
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
        try:
            assignments = assign(self._cases, self._cell | {"build": candidate.build})
        except EvalkitError as error:  # the index lists it, but has nothing that suits this machine
            return Step(candidate.build, candidate.label, position, "error", str(error), 0, 0)
        settings = self._settings.model_copy(update={"repeat": self._repeats})
        for each in assignments:
            run_cell(self._folder, each.cell, each.cases, settings, resume=True)
            self._cell_keys[each.cell.key] = None
        trials = self._trials([each.cell.key for each in assignments])
        self._versions[position] = Results(self._folder, trials).provenance()[0]["versions"]
        return self._judge(position, trials[trials["case"].isin([case.id for case in self._cases])])

    def _trials(self, cells: list[str]) -> pd.DataFrame:
        """The folder may also hold other cases, or more repeats, from an earlier run."""
        trials = load_trials(self._folder, cells, text=True)
        ours = trials["case"].isin([case.id for case in with_controls(self._cases)])
        return trials[ours & (trials["repeat"] < self._repeats)].reset_index(drop=True)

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
        candidate = self._candidates[position]
        return Step(
            candidate.build, candidate.label, position, verdict, reason, self._repeats, failed["repeat"].nunique()
        )
