"""What may be said of one case across servers. A claim sets like against like, or is not made."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evalkit.analysis.frames import build_order
from evalkit.analysis.statistics import CONFIDENCE, fails_less_p
from evalkit.core import AXES, Row, Verdict, overall
from evalkit.jobs.report.survey import Brief, CaseTrials, Survey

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
    def telling(self) -> Brief:
        """A stream that merely differs from a wrong plain reply may be right, so a plain trial comes first."""
        return min((each for each in self.trials if each.verdict == self.verdict), key=lambda t: (t.repeat, t.stream))

    @cached_property
    def failed(self) -> int:
        return len({trial.repeat for trial in self.trials if trial.verdict == "fail"})

    @cached_property
    def judged(self) -> int:
        return len({trial.repeat for trial in self.trials if trial.verdict in ("pass", "fail")})

    def ran_the_case_of(self, other: "Outcome") -> bool:
        """A suite writes a case anew for each model, so across models its hash tells nothing."""
        return self.telling.case_hash == other.telling.case_hash or self.server.model != other.server.model

    def differs_only_in(self, other: "Outcome", *axes: str) -> bool:
        same = all(getattr(self.server, axis) == getattr(other.server, axis) for axis in AXES if axis not in axes)
        same &= self.server.build != other.server.build or self.behind_the_name == other.behind_the_name
        return same and self.telling.case_hash == other.telling.case_hash

    def beats(self, failing: "Outcome") -> bool:
        """Whether this pass is more than luck. A script writes the same each time; real weights do not."""
        if failing.server.scripted and failing.failed == failing.judged:
            return True
        return fails_less_p(failing.failed, failing.judged, 0, self.judged) < 1 - CONFIDENCE


class PatchEffect(NamedTuple):
    """The verdict turns between two servers that differ in nothing but patches."""

    without: Outcome
    patched: Outcome

    @property
    def patches(self) -> str:
        return " + ".join(name for name in self.patched.server.patches if name not in self.without.server.patches)

    @property
    def mends(self) -> bool:
        return self.patched.verdict == "pass"

    @property
    def is_sure(self) -> bool:
        return self.patched.beats(self.without) if self.mends else self.without.beats(self.patched)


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
    passing = (each for each in newer if each.verdict == "pass" and each.differs_only_in(failing, "build"))
    return next((each for each in passing if each.beats(failing)), None)


def patch_effects(outcomes: list[Outcome]) -> list[PatchEffect]:
    return [
        PatchEffect(without, patched)
        for patched in outcomes
        if patched.server.patches
        for without in outcomes
        if {without.verdict, patched.verdict} == {"pass", "fail"}
        and set(without.server.patches) < set(patched.server.patches)
        and without.differs_only_in(patched, "patches")
    ]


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
    for axes in (["patches"], ["spec", "spec_method"], ["options"], ["build"], ["build", "patches"]):
        alike = [each for each in outcomes if each.verdict == "pass" and each.differs_only_in(own, *axes)]
        for other in sorted(alike, key=lambda each: abs(outcomes.index(each) - outcomes.index(own))):
            if found := passing(other.trials):
                return Twin(f"On {other.name}", own.case, found)
    for control in survey.document(failing).get("controls", []):
        ran = survey.by_id.get(control["id"]) if isinstance(control, dict) else None
        if ran and (found := passing([each for each in ran.trials if each.cell == failing.cell])):
            return Twin(f"Control {ran.id}", ran.id, found, is_control=True)
    return None
