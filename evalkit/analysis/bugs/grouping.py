"""Groups the failing cases of a results folder into bugs."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

from evalkit.analysis.bugs.outcomes import (
    Outcome,
    PatchEffect,
    mending_release,
    outcomes_of,
    patch_effects,
    plainest_failure,
)
from evalkit.analysis.bugs.survey import CaseTrials, Survey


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

    @cached_property
    def mended_in(self) -> Outcome | None:
        return mending_release(self.shown_on, self.outcomes)

    @cached_property
    def broken(self) -> list[Outcome]:
        """Where a patch is sure to break it."""
        return [each.patched for each in self.effects if not each.mends and each.is_sure]

    def is_price_of(self, other: "Failing") -> bool:
        """The other's fix breaks it, and it fails only where the other passes."""
        is_broken = any(fix.patched.server is each.server for fix in other.fixes for each in self.broken)
        return is_broken and self.cells("fail") <= other.cells("pass")


@dataclass
class Bug:
    lead: Failing
    variants: list[Failing]
    _broken: dict[str, list[Outcome]]  # all the folder's cases that patches break, by cell

    def broken_by(self, fix: PatchEffect) -> list[Outcome]:
        return self._broken.get(fix.patched.telling.cell, [])

    def left_on(self, passing: Outcome) -> list[Outcome]:
        """The variants that fail where the lead passes, unless a patch is what breaks them."""
        others = (outcome for each in self.variants for outcome in each.outcomes if outcome not in each.broken)
        return [each for each in others if each.verdict == "fail" and each.server is passing.server]

    @cached_property
    def fixes(self) -> list[PatchEffect]:
        return self.ranked(self.lead.fixes)

    def ranked(self, fixes: Iterable[PatchEffect]) -> list[PatchEffect]:
        """The one that does least harm first. A patch is weighed on all its builds, so that each names the same."""
        harm = Counter[str]()
        for fix in self.lead.fixes:
            harm[fix.patches] = max(harm[fix.patches], len(self.broken_by(fix) + self.left_on(fix.patched)))
        return sorted(
            fixes, key=lambda fix: (not fix.is_sure, harm[fix.patches], len(fix.patched.server.patches), fix.patches)
        )


def _kinship(failing: Failing, by_id: dict[str, Failing]) -> Hashable:
    """Cases with the same are one bug. A shared fault is too little to go by, unless they were made in bulk."""
    case, shown = failing.case, failing.shown_on
    if case.upstream:
        return "upstream", case.upstream
    if case.source:
        return case.source, shown.failures[0].fault, failing.cells("fail"), failing.cells("pass")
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
    groups: dict[Hashable, list[Failing]] = defaultdict(list)
    broken: dict[str, list[Outcome]] = defaultdict(list)
    for failing in sorted(by_id.values(), key=_leading):
        groups[("case", failing.case.id) if failing.case.id in apart else _kinship(failing, by_id)].append(failing)
        for outcome in failing.broken:
            broken[outcome.telling.cell].append(outcome)
    fixed = [lead for lead, *_ in groups.values() if lead.fixes]
    bugs = []
    for group in groups.values():
        # The price of a fix is named beside that fix.
        if own := [f for f in group if f.fixes or f.case.id in apart or not any(map(f.is_price_of, fixed))]:
            bugs.append(Bug(own[0], own[1:], broken))
    return sorted(bugs, key=lambda bug: (bool(bug.lead.shown_on.server.patches), -len(bug.variants)))


def _leading(failing: Failing) -> tuple[bool, int, str]:
    return bool(failing.shown_on.server.patches), len(failing.case.id), failing.case.id
