"""What may be said of one case across servers. A claim sets like against like, or is not made."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evalkit.analysis.bugs.survey import Brief, CaseTrials, Survey
from evalkit.analysis.compare.change import Change, Failure, change_of, failures_of, is_sure, tally
from evalkit.analysis.frames import build_order
from evalkit.core import AXES, Row, Verdict, overall
from evalkit.running.wording import symptom

# What a server's name stays the same through: an edited checkout or template, newer packages or weights.
_BEHIND_THE_NAME = ("build_fingerprint", "versions", "chat_template_sha256", "tokenizer_sha256", "weights_revision")


@dataclass(frozen=True, eq=False)
class Outcome:
    """One case on one server."""

    case: str
    name: str  # of the server
    server: Row
    trials: list[Brief]
    behind_the_name: tuple[object, ...]

    @cached_property
    def verdict(self) -> Verdict:
        """`pass` only if every trial passed."""
        verdicts = {trial.verdict for trial in self.trials}
        return "fail" if "fail" in verdicts else overall(verdicts - {"pass"} or verdicts)

    @cached_property
    def failures(self) -> list[Failure]:
        return failures_of(self.trials)

    @property
    def symptom(self) -> str:
        return symptom(self.failures[0].fault)

    @cached_property
    def telling(self) -> Brief:
        own = [each for each in self.trials if each.verdict == self.verdict]
        if self.failures:
            fault, stream = self.failures[0]
            own = [each for each in own if each.stream == stream and str(fault) in each.faults]
        return min(own, key=lambda trial: (trial.repeat, trial.stream))

    @property
    def failed(self) -> int:
        return tally(self.trials)[0]

    @property
    def judged(self) -> int:
        return tally(self.trials)[1]

    def ran_the_case_of(self, other: "Outcome") -> bool:
        """A suite writes a case anew for each model, so across models its hash tells nothing."""
        return self.telling.case_hash == other.telling.case_hash or self.server.model != other.server.model

    def differs_only_in(self, other: "Outcome", *axes: str) -> bool:
        same = all(getattr(self.server, axis) == getattr(other.server, axis) for axis in AXES if axis not in axes)
        same &= self.server.build != other.server.build or self.behind_the_name == other.behind_the_name
        return same and self.telling.case_hash == other.telling.case_hash


class PatchEffect(NamedTuple):
    """What patches do, between two servers that differ in nothing else."""

    without: Outcome
    patched: Outcome
    change: Change

    @property
    def patches(self) -> str:
        return " + ".join(name for name in self.patched.server.patches if name not in self.without.server.patches)

    @property
    def mends(self) -> bool:
        return self.change == "better"

    @property
    def is_sure(self) -> bool:
        return is_sure(self.without.trials, self.patched.trials)


def outcomes_of(survey: Survey, case: CaseTrials) -> list[Outcome]:
    by_cell: dict[str, list[Brief]] = {}
    for trial in case.trials:
        by_cell.setdefault(trial.cell, []).append(trial)
    return [
        Outcome(case.id, survey.name(key), row, own, tuple(map(survey.provenance(own[-1]).get, _BEHIND_THE_NAME)))
        for key, row in survey.cells.items()
        if (own := by_cell.get(key))
    ]


def plainest_failure(outcomes: Iterable[Outcome]) -> Outcome:
    """With the fewest patches, on the newest build."""
    failing = sorted((each for each in outcomes if each.verdict == "fail"), key=lambda each: each.server.spec)
    failing.sort(key=lambda each: build_order(each.server.build), reverse=True)
    return min(failing, key=lambda each: (len(each.server.patches), not each.server.scripted))


def mending_release(failing: Outcome, outcomes: list[Outcome]) -> Outcome | None:
    """The first newer release that passes, if `failing` is on a release too."""
    own = build_order(failing.server.build)
    newer = (
        each for each in outcomes if own < build_order(each.server.build) and build_order(each.server.build)[0] == 0
    )
    alike = (each for each in newer if each.verdict == "pass" and each.differs_only_in(failing, "build"))
    better = (each for each in alike if change_of(failing.trials, each.trials) == "better")
    return next((each for each in better if is_sure(failing.trials, each.trials)), None)


def patch_effects(outcomes: list[Outcome]) -> list[PatchEffect]:
    """Each that makes the case worse, or makes it pass."""
    effects = (
        PatchEffect(without, patched, change_of(without.trials, patched.trials))
        for patched in outcomes
        if patched.server.patches
        for without in outcomes
        if set(without.server.patches) < set(patched.server.patches) and without.differs_only_in(patched, "patches")
    )
    return [each for each in effects if each.change == "worse" or (each.mends and each.patched.verdict == "pass")]


class Twin(NamedTuple):
    label: str
    case: str
    trial: Brief
    is_control: bool = False


def twin_of(survey: Survey, failing: Brief, outcomes: list[Outcome]) -> Twin | None:
    """The trial to set beside a failing one: the most alike that passed, or else its control."""
    own = next(each for each in outcomes if each.telling.cell == failing.cell)
    for trial in own.trials:
        is_reference = trial.verdict == "pass" or (failing.checks == "stream_parity" and not trial.stream)
        if trial.repeat == failing.repeat and trial is not failing and is_reference:
            return Twin("Streamed" if trial.stream else "Not streamed", own.case, trial)

    def passing(trials: list[Brief]) -> Brief | None:
        return next((each for each in trials if (each.verdict, each.stream) == ("pass", failing.stream)), None)

    if again := passing(own.trials):
        return Twin(f"Repeat {again.repeat}", own.case, again)
    for axes in (["patches"], ["spec", "spec_method"], ["options"], ["frontend"], ["build"], ["build", "patches"]):
        alike = [each for each in outcomes if each.verdict == "pass" and each.differs_only_in(own, *axes)]
        for other in sorted(alike, key=lambda each: abs(outcomes.index(each) - outcomes.index(own))):
            if found := passing(other.trials):
                return Twin(f"On {other.name}", own.case, found)
    return control_of(survey, failing)


def control_of(survey: Survey, trial: Brief) -> Twin | None:
    for control in survey.document(trial).get("controls", []):
        ran = survey.by_id.get(control["id"]) if isinstance(control, dict) else None
        for each in ran.trials if ran else []:
            if ran and (each.cell, each.stream, each.verdict) == (trial.cell, trial.stream, "pass"):
                return Twin(f"Control {ran.id}", ran.id, each, is_control=True)
    return None
