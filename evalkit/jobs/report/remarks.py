"""What a report says beside its bugs: what was not judged, and what passed."""

from collections import defaultdict
from typing import NamedTuple

from evalkit.analysis.bugs.survey import Brief, CaseTrials, Survey
from evalkit.analysis.rates import notes_on_verdicts
from evalkit.core import counted, listed
from evalkit.core.redaction import redact
from evalkit.jobs.hunt.summary import Record
from evalkit.jobs.report.page_data import trial_address

_SET_ASIDE = {
    "error": "ended in an error of evalkit or its set-up, which says nothing about vLLM",
    "inconclusive": "could not be judged",
    "unsupported": "could not run, for want of something in the build",
}


class Remark(NamedTuple):
    verdict: str
    sentence: str
    cases: dict[str, str] = {}
    """The address of a trial of each."""
    example: str = ""
    """What the first case's check reported."""


def _set_aside(survey: Survey, cases: list[CaseTrials], verdict: str) -> list[Remark]:
    groups: dict[str, list[tuple[str, Brief]]] = defaultdict(list)
    for case in cases:
        for trial in case.trials if verdict in case.verdicts else ():
            if trial.verdict == verdict:
                groups[trial.obstacle or verdict].append((case.id, trial))
    remarks = []
    for group in sorted(groups.values(), key=len, reverse=True):
        servers = listed(list(dict.fromkeys(survey.name(trial.cell) for _, trial in group)), most=6)
        first = dict(reversed(group))
        links = {case: trial_address(case, first[case]) for case in dict(group)}
        sentence = f"{counted(len(group), 'trial')} on {servers} {_SET_ASIDE[verdict]}."
        remarks.append(Remark(verdict, sentence, links, group[0][1].reason))
    return remarks


def _without_failing_trial(survey: Survey, hunt: Record) -> list[Remark]:
    """A hunt's findings that hung the server, or did not show again."""
    remarks = []
    for each in hunt["findings"]:
        if not (case := survey.by_id.get(each["id"])) or "fail" not in case.verdicts:
            verdict, how = (
                ("fail", "Found") if each["confirmed"] else ("inconclusive", "Not repeated on a fresh server")
            )
            links = {case.id: trial_address(case.id, case.trials[0])} if case else {}
            remarks.append(Remark(verdict, f"{how}: {each['title']}.", links, each["reason"]))
    return remarks


def remarks_on(survey: Survey, hunt: Record | None = None) -> list[Remark]:
    cases = [case for case in survey.cases if not case.control]
    found = _without_failing_trial(survey, hunt) if hunt else []
    if damaged := sum(map(len, survey.folder.damaged.values())):
        found.append(Remark("error", f"{counted(damaged, 'stored trial')} could not be read, and may have failed."))
    found += [each for verdict in _SET_ASIDE for each in _set_aside(survey, cases, verdict)]
    if (clean := [case for case in cases if case.verdicts == {"pass"}]) and not hunt:
        share = "Every case" if len(clean) == len(cases) else f"{len(clean):,} of {counted(len(cases), 'case')}"
        found.append(Remark("pass", f"{share} passed in every trial."))
    return found + [Remark("note", redact(note)) for note in notes_on_verdicts(survey.trials)]
