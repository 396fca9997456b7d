"""Groups the failing cases of a results folder into bugs."""

from collections.abc import Container, Hashable
from dataclasses import dataclass, field
from functools import cached_property

from evalkit.reports.claims import Outcome, PatchEffect, outcomes_of, patch_effects, plainest_failure
from evalkit.reports.survey import CaseTrials, Survey


@dataclass(eq=False)
class Failing:
    """A case that fails on some server."""

    case: CaseTrials
    outcomes: list[Outcome]

    @cached_property
    def shown_on(self) -> Outcome:
        return plainest_failure(self.outcomes)

    @cached_property
    def effects(self) -> list[PatchEffect]:
        return patch_effects(self.outcomes)

    def cells(self, verdict: str) -> frozenset[str]:
        return frozenset(each.telling.cell for each in self.outcomes if each.verdict == verdict)

    @cached_property
    def fixes(self) -> list[PatchEffect]:
        """Of the version of the case that is shown."""
        return [each for each in self.effects if each.mends and each.without.ran_the_case_of(self.shown_on)]

    def is_price_of(self, other: "Failing") -> bool:
        """The other's fix breaks it, and it fails only where the other passes."""
        broken_on = {each.patched.telling.cell for each in self.effects if not each.mends}
        is_broken = any(fix.patched.telling.cell in broken_on for fix in other.fixes)
        return is_broken and self.cells("fail") <= other.cells("pass")


@dataclass
class Bug:
    lead: Failing
    variants: list[Failing] = field(default_factory=list)
    prices: list[Failing] = field(default_factory=list)
    """Cases that only its fixes break."""

    def broken_by(self, fix: PatchEffect) -> list[Outcome]:
        effects = (effect for each in [*self.variants, *self.prices] for effect in each.effects)
        return [e.patched for e in effects if not e.mends and e.is_sure and e.patched.server is fix.patched.server]

    def left_by(self, fix: PatchEffect) -> list[Outcome]:
        """The other cases that fail with the fix, but not because of it."""
        others = (outcome for each in [*self.variants, *self.prices] for outcome in each.outcomes)
        failing = [each for each in others if each.verdict == "fail" and each.server is fix.patched.server]
        broken = set(self.broken_by(fix))
        return [each for each in failing if each not in broken]

    @cached_property
    def fixes(self) -> list[PatchEffect]:
        """The one that does least harm first."""
        return sorted(self.lead.fixes, key=lambda fix: (not fix.is_sure, len(self.broken_by(fix) + self.left_by(fix))))


def _kinship(failing: Failing, by_id: dict[str, Failing]) -> Hashable:
    """Cases with the same are one bug. A shared symptom is too little to go by, unless they were made in bulk."""
    case, shown = failing.case, failing.shown_on
    if case.upstream:
        return "upstream", case.upstream
    if case.source:
        return case.source, shown.telling.symptom, failing.cells("fail"), failing.cells("pass")
    stem = case.id
    while stem := stem.rpartition("-")[0]:
        if (parent := by_id.get(stem)) and failing.cells("fail") & parent.cells("fail"):
            return _kinship(parent, by_id)
    return "case", case.id


def bugs_in(survey: Survey, apart: Container[str] = ()) -> list[Bug]:
    """Those of official builds first. Each case in `apart` is known to be a bug of its own."""
    by_id = {
        case.id: Failing(case, outcomes_of(survey, case))
        for case in survey.cases
        if not case.control and "fail" in case.verdicts
    }
    groups: dict[Hashable, list[Failing]] = {}
    fixed: list[Failing] = sorted((each for each in by_id.values() if each.fixes), key=_leading)
    prices: dict[str, list[Failing]] = {}
    for id_, failing in by_id.items():
        may_be_price = id_ not in apart and failing.effects and not failing.fixes
        if owner := next(filter(failing.is_price_of, fixed if may_be_price else []), None):
            prices.setdefault(owner.case.id, []).append(failing)
        else:
            groups.setdefault(("case", id_) if id_ in apart else _kinship(failing, by_id), []).append(failing)
    bugs = []
    for group in groups.values():
        lead, *variants = sorted(group, key=_leading)
        bugs.append(Bug(lead, variants, [price for each in group for price in prices.get(each.case.id, [])]))
    return sorted(bugs, key=lambda bug: (bool(bug.lead.shown_on.server.patches), -len(bug.variants)))


def _leading(failing: Failing) -> tuple[bool, int, str]:
    return bool(failing.shown_on.server.patches), len(failing.case.id), failing.case.id
