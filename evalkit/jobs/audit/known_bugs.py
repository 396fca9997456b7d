"""The catalog's bugs on one deployment: which show there, and in which requests."""

import functools
from collections import defaultdict

from evalkit.analysis.compare.change import Failure, change_of, failures_of
from evalkit.core import Cell, merge_options, overall
from evalkit.formats import Case
from evalkit.jobs.audit.result import Cause, KnownBug
from evalkit.jobs.audit.tally import Observed
from evalkit.jobs.replaying import Replayed, Side
from evalkit.models.profile import load_model
from evalkit.running.wording import symptom
from evalkit.sources.catalog_bugs import bugs_sharing, has_flags_for, parsers_of
from evalkit.sources.traits import traits_of

Traits = tuple[str, frozenset[str]]


def cases_for(cell: Cell, sides: list[Side]) -> list[Case]:
    """Those that share a parser with the deployment, and need no flag that it lacks."""
    options = merge_options(load_model(cell.model).options, cell.options)
    frontend = "python" if all(side.frontend == "python" for side in sides) else "rust"
    return [
        case.model_copy(update={"options": {}})
        for case in bugs_sharing(cell.model, parsers_of(cell), frontend)
        if case.spec <= cell.spec and has_flags_for(case, options)
    ]


class KnownBugs:
    """Those that fail on any of the builds, of which the first is today's."""

    def __init__(self, cases: list[Case], sides: list[Side], replayed: Replayed, shapes: dict[str, Traits]) -> None:
        """`shapes` are those of the log's requests, each with its endpoint."""
        self._sides, self._rows, self._shapes = sides, replayed.rows, shapes
        verdicts = {(s, c.id): overall(row.verdict for row in replayed.rows[s, c.id]) for s in sides for c in cases}
        self.unjudged = [c.id for c in cases if any(verdicts[s, c.id] not in ("pass", "fail") for s in sides[1:])]
        by_report: dict[str, list[Case]] = defaultdict(list)
        for case in sorted(cases, key=lambda case: len(case.id)):
            # One report may have cases with different stories, such as a fix that cured one and not the other.
            if "fail" in (story := [verdicts[side, case.id] for side in sides]):
                by_report[f"{case.upstream or case.id} {story}"].append(case)
        self._verdicts, self._alike = verdicts, {alike[0].id: alike for alike in by_report.values()}
        self._traits = {case.id: traits_of(case.api, case.request) for case in cases}
        self._link = functools.cache(self._best_match)

    def link(self, found: Observed, shape: str | None) -> str:
        """The bug that has this very fault, in this mode and on these builds, and whose shape the request has."""
        effect = found.effect
        if not (shape and effect.fault and effect.kind in ("worse", "broken")):
            return ""
        return self._link(found.side, Failure(effect.fault, effect.stream), effect.kind == "broken", shape)

    def _best_match(self, side: Side, failure: Failure, is_broken_today: bool, shape: str) -> str:
        matches = [
            (len(self._traits[case.id]), name)
            for name, alike in self._alike.items()
            for case in alike
            if self._has_shape(case, shape)
            and failure in failures_of(self._rows[side, case.id])
            and (failure in failures_of(self._rows[self._sides[0], case.id])) == is_broken_today
        ]
        return max(matches, default=(0, ""))[1]

    def _has_shape(self, case: Case, shape: str) -> bool:
        endpoint, traits = self._shapes[shape]
        return endpoint == case.endpoint and self._traits[case.id] <= traits

    def described(self, causes: list[Cause]) -> list[KnownBug]:
        sides, verdicts, bugs = self._sides, self._verdicts, []
        last_failing = {name: [s for s in sides if verdicts[s, name] == "fail"][-1] for name in self._alike}
        for case, *others in self._alike.values():
            fault = failures_of(self._rows[last_failing[case.id], case.id])[0].fault
            changes = {side.label: change_of(*(self._rows[s, case.id] for s in (sides[0], side))) for side in sides}
            own = [cause for cause in causes if cause.known_bug == case.id]
            met = (name for cause in own for name in cause.requests)
            bugs.append(
                KnownBug(
                    case=case.id,
                    other_cases=[each.id for each in others],
                    title=case.title,
                    upstream=case.upstream,
                    what=symptom(fault),
                    fault=str(fault),
                    gets_worse_on=[label for label, change in changes.items() if change == "worse"],
                    verdicts={side.label: verdicts[side, case.id] for side in sides},
                    shape=[f"/v1{case.api.path}", *sorted(self._traits[case.id])],
                    requests=list(dict.fromkeys(met)),
                    could_be_met=any(self._has_shape(c, shape) for c in (case, *others) for shape in self._shapes),
                    mended_by=sorted({each.patch for cause in own for each in cause.remedies or [] if each.patch}),
                )
            )
        return sorted(bugs, key=lambda bug: (-len(bug.requests), not bug.could_be_met))
