"""What a results folder shows, in plain sentences, most telling first."""

from collections import defaultdict
from typing import NamedTuple

from evalkit.analysis.bisection import BISECT_FILE
from evalkit.analysis.grouping import Heading
from evalkit.analysis.rates import notes_on_verdicts
from evalkit.core import counted, listed
from evalkit.redaction import redact
from evalkit.reports.sentences import capitalised, modes, reason_kind
from evalkit.reports.survey import Brief, CaseTrials, Survey
from evalkit.store.folder import read_json

_MOST_FINDINGS, _MOST_REASONS = 25, 3
_SET_ASIDE = {
    "error": "ended in an error of evalkit or its set-up, which says nothing about vLLM",
    "inconclusive": "could not be judged",
    "unsupported": "could not run, for want of something in the build",
}


class Finding(NamedTuple):
    verdict: str
    sentence: str
    cases: list[str]
    example: str = ""
    """What the first case's check reported."""
    heading: Heading = ()
    """The server that the example is from."""


def _on(headings: list[Heading]) -> str:
    return listed([" ".join(heading) for heading in headings], most=6)


def _unpatched(heading: Heading) -> Heading:
    return tuple(word for word in heading if not word.startswith("+"))


def _story(by_column: dict[Heading, list[Brief]]) -> tuple[bool, str, Heading]:
    """For one failing case: whether only patches break it, the sentences, and the first server that shows it."""
    failing = [heading for heading, trials in by_column.items() if any(t.verdict == "fail" for t in trials)]
    passing = [heading for heading, trials in by_column.items() if {t.verdict for t in trials} == {"pass"}]
    by_symptom: dict[str, list[Heading]] = defaultdict(list)
    for heading in failing:
        by_symptom[next(trial.symptom for trial in by_column[heading] if trial.symptom)].append(heading)
    sentences = []
    for words, headings in by_symptom.items():
        trials = [trial for heading in headings for trial in by_column[heading]]
        how = modes([(trial.stream, trial.checks) for trial in trials])
        failed, judged = (
            {(t.cell, t.repeat) for t in trials if t.verdict in of} for of in (["fail"], ["fail", "pass"])
        )
        often = f", in {len(failed):,} of {len(judged):,} tries" if len(failed) < len(judged) else ""
        sentences.append(
            f"{capitalised(words)} on {_on(headings)}{f', {how}' if how.startswith('only') else ''}{often}."
        )
    fixes = [heading for heading in passing if _unpatched(heading) in failing]
    broken = [heading for heading in failing if _unpatched(heading) in passing]
    if fixes:
        sentences.append(f"A patch fixes it: it passes on {_on(fixes)}.")
    if broken:
        unpatched = list(dict.fromkeys(map(_unpatched, broken)))
        sentences.append(f"A patch breaks it: unpatched, it passes on {_on(unpatched)}.")
    if others := [heading for heading in passing if heading not in [*fixes, *map(_unpatched, broken)]]:
        sentences.append(f"It {'also passes' if fixes or broken else 'passes'} on {_on(others)}.")
    return broken == failing, " ".join(sentences), failing[0]


def _example(trials: list[Brief], verdict: str = "fail") -> str:
    return next(trial.reason for trial in trials if trial.verdict == verdict)


def _failures(survey: Survey, cases: list[CaseTrials]) -> list[Finding]:
    """Cases with the same story share a finding. With too many stories, each server's symptoms are counted."""
    stories: dict[tuple[bool, str], Finding] = {}
    symptoms: dict[tuple[Heading, str], list[tuple[str, str]]] = defaultdict(list)
    judged: dict[Heading, int] = defaultdict(int)
    for case in cases:
        by_column = survey.by_column(case)
        for heading, trials in by_column.items():
            judged[heading] += any(trial.verdict in ("pass", "fail") for trial in trials)
            if words := next((trial.symptom for trial in trials if trial.symptom), ""):
                symptoms[heading, words].append((case.id, _example(trials)))
        if "fail" in case.verdicts and len(stories) <= _MOST_FINDINGS:
            caused, sentence, heading = _story(by_column)
            new = Finding("fail", sentence, [], _example(by_column[heading]), heading)
            stories.setdefault((caused, sentence), new).cases.append(case.id)
    if len(stories) <= _MOST_FINDINGS:
        return [stories[key] for key in sorted(stories, key=lambda key: (key[0], -len(stories[key].cases)))]
    findings = []
    for (heading, words), hit in sorted(symptoms.items(), key=lambda each: -len(each[1]))[:_MOST_FINDINGS]:
        share = f"{len(hit):,} of {counted(judged[heading], 'case')} judged"
        sentence = f"{capitalised(words)} on {_on([heading])}, in {share}."
        findings.append(Finding("fail", sentence, [case for case, _ in hit], hit[0][1], heading))
    if (left := len(symptoms) - len(findings)) > 0:
        findings.append(Finding("fail", f"The matrix shows {counted(left, 'smaller group')} of failures.", []))
    return findings


def _set_aside(survey: Survey, cases: list[CaseTrials], verdict: str) -> list[Finding]:
    groups: dict[str, list[tuple[str, Brief]]] = defaultdict(list)
    for case in cases:
        for trial in case.trials if verdict in case.verdicts else ():
            if trial.verdict == verdict:
                groups[reason_kind(trial.reason)[:40]].append((case.id, trial))
    largest = sorted(groups.values(), key=len, reverse=True)
    if len(largest) > _MOST_REASONS:
        largest[_MOST_REASONS - 1 :] = [[each for group in largest[_MOST_REASONS - 1 :] for each in group]]
    findings = []
    for group in largest:
        headings = list(dict.fromkeys(survey.columns[trial.cell] for _, trial in group))
        sentence = f"{counted(len(group), 'trial')} on {_on(headings)} {_SET_ASIDE[verdict]}."
        ids = list(dict.fromkeys(case for case, _ in group))
        findings.append(Finding(verdict, sentence, ids, group[0][1].reason, headings[0]))
    return findings


def findings(survey: Survey) -> list[Finding]:
    cases = [case for case in survey.cases if not case.control]
    found = _failures(survey, cases)
    if (path := survey.folder.path / BISECT_FILE).exists():
        bisection = read_json(path)
        found.insert(0, Finding("bisection", redact(bisection["summary"]), [bisection["case"]]))
    if damaged := sum(map(len, survey.folder.damaged.values())):
        found.insert(
            0, Finding("error", f"{counted(damaged, 'stored trial')} could not be read, and may have failed.", [])
        )
    found += [finding for verdict in _SET_ASIDE for finding in _set_aside(survey, cases, verdict)]
    if clean := [case for case in cases if case.verdicts == {"pass"}]:
        share = "Every case" if len(clean) == len(cases) else f"{len(clean):,} of {counted(len(cases), 'case')}"
        found.append(Finding("pass", f"{share} passed in every trial.", []))
    return found + [Finding("note", redact(note), []) for note in notes_on_verdicts(survey.trials)]
