"""The catalog's bugs on one deployment: which show there, in which requests, and what mends them."""

from collections import defaultdict
from collections.abc import Callable

from evalkit.analysis.compare.change import change_of, failures_of
from evalkit.core import Cell, merge_options, overall
from evalkit.formats import Case, catalog_files, load_patch
from evalkit.jobs.audit.replaying import Replayed, Replayer, Side
from evalkit.jobs.audit.result import KnownBug, Name
from evalkit.jobs.audit.shapes import traits_of
from evalkit.models.profile import load_model
from evalkit.running.wording import symptom
from evalkit.sources.catalog_bugs import bugs_sharing, parsers_of


def cases_for(cell: Cell) -> list[Case]:
    """Those that share a parser with the deployment, and need no flag that it lacks."""
    options = merge_options(load_model(cell.model).options, cell.options)
    return [
        case.model_copy(update={"options": {}})
        for case in bugs_sharing(cell.model, parsers_of(cell))
        if case.spec <= cell.spec and merge_options(case.options, options) == options
    ]


def known_bugs(
    cases: list[Case],
    sides: list[Side],
    replayed: Replayed,
    replayer: Replayer,
    requests_like: Callable[[Callable[[str, frozenset[str]], bool]], list[Name]],
) -> tuple[list[KnownBug], list[str]]:
    """The bugs that fail on any of the builds, of which the first is today's; and the cases that were not judged."""
    verdicts = {(s, c.id): overall(row.verdict for row in replayed.rows[s, c.id]) for s in sides for c in cases}
    by_report: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        if any(verdicts[side, case.id] == "fail" for side in sides):
            # One report may have cases with different stories, such as a fix that cured one and not the other.
            story = [verdicts[side, case.id] for side in sides]
            by_report[f"{case.upstream or case.id} {story}"].append(case)
    shown = [sorted(alike, key=lambda case: len(case.id)) for alike in by_report.values()]
    last_failing = {c.id: [s for s in sides if verdicts[s, c.id] == "fail"][-1] for c, *_ in shown}
    mends = _mending([alike[0] for alike in shown], last_failing, replayer)
    bugs = []
    for case, *others in shown:
        fault = failures_of(replayed.rows[last_failing[case.id], case.id])[0].fault
        changes = {side.label: change_of(*(replayed.rows[s, case.id] for s in (sides[0], side))) for side in sides}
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
                shape=[f"/v1{case.api.path}", *sorted(traits_of(case.api, case.request))],
                requests=requests_like(_shape_test([case, *others])),
                mended_by=mends[case.id],
            )
        )
    unjudged = [case.id for case in cases if any(verdicts[s, case.id] not in ("pass", "fail") for s in sides[1:])]
    return sorted(bugs, key=lambda bug: -len(bug.requests)), unjudged


def _shape_test(cases: list[Case]) -> Callable[[str, frozenset[str]], bool]:
    """Responses and Messages use the chat endpoint's parsers, so a chat case speaks for them too."""
    shapes = [(case, traits_of(case.api, case.request)) for case in cases]

    def has_shape(endpoint: str, traits: frozenset[str]) -> bool:
        def is_reached(case: Case) -> bool:
            is_shared = case.endpoint == "chat" and not case.build_wide and endpoint != "completions"
            return is_shared or endpoint == case.endpoint

        return any(is_reached(case) and needed <= traits for case, needed in shapes)

    return has_shape


def _mending(cases: list[Case], failing: dict[str, Side], replayer: Replayer) -> dict[str, list[str]]:
    """A patch is named only if the case passes with it, on this deployment."""
    tries: dict[Side, list[Case]] = defaultdict(list)
    for patch in map(load_patch, catalog_files("patches")):
        for case in cases:
            if case.id in patch.mends and patch.id not in failing[case.id].patches:
                tries[Side(failing[case.id].build, (*failing[case.id].patches, patch.id))].append(case)
    replayed, mends = replayer.run(tries.items()), defaultdict(list)
    for side, tried in tries.items():
        for case in tried:
            if {row.verdict for row in replayed.rows[side, case.id]} == {"pass"}:
                mends[case.id].append(side.patches[-1])
    return mends
