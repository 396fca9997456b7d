"""A bug's entry in a report: what a maintainer needs to know of it, for the page and the Markdown alike."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from evalkit.analysis.bisection import Bisection
from evalkit.analysis.statistics import wilson_interval
from evalkit.core import counted, listed
from evalkit.redaction import redact
from evalkit.reports import hunts
from evalkit.reports.bugs import Bug, Failing
from evalkit.reports.claims import Outcome, PatchEffect
from evalkit.reports.contrast import Line
from evalkit.reports.markdown import clipped
from evalkit.reports.page_data import Details, trial_address
from evalkit.reports.rerun import Reruns
from evalkit.reports.sentences import capitalised, modes, upstream_url
from evalkit.reports.shell import draft_folder, draft_line
from evalkit.reports.survey import Survey

_MOST_SERVERS, _MOST_CASES, _REASON_LENGTH = 24, 8, 300
BRIEF_FACTS = ("Fails on", "Passes on", "Fixed by", "Upstream", "Harm", "First bad release", "Known as")


class Piece(NamedTuple):
    """Text, a link, or with a verdict a badge."""

    text: str
    href: str = ""
    verdict: str = ""


@dataclass
class Entry:
    case: str
    title: str
    subtitle: str
    group: str
    model: str
    facts: dict[str, list[Piece]]
    in_brief: dict[str, list[Piece]]
    """For the list of all bugs."""
    address: str
    reason: str
    difference: Line | None
    twin: str
    commands: dict[str, str]


def _some(pieces: list[Piece], most: int) -> list[Piece]:
    return pieces if len(pieces) <= most else [*pieces[: most - 1], Piece(f"and {len(pieces) - most + 1:,} more")]


def _server(outcome: Outcome) -> Piece:
    words = [outcome.name]
    if outcome.verdict not in ("pass", "fail"):
        words.append(outcome.verdict)
    elif not outcome.server.scripted or outcome.failed not in (0, outcome.judged):
        words.append(f"{outcome.failed or outcome.judged:,} of {outcome.judged:,} tries")
    return Piece(": ".join(words), trial_address(outcome.case, outcome.telling), outcome.verdict)


def _servers(outcomes: Iterable[Outcome]) -> list[Piece]:
    return _some(list(map(_server, outcomes)), _MOST_SERVERS)


def _cases(outcomes: Iterable[Outcome]) -> list[Piece]:
    links = {each.case: Piece(each.case, trial_address(each.case, each.telling)) for each in outcomes}
    return _some(list(links.values()), _MOST_CASES)


def _effect_words(effects: list[PatchEffect]) -> str:
    builds = listed(list(dict.fromkeys(each.without.name for each in effects)), 4)
    if any(each.is_sure for each in effects):
        builds = listed(list(dict.fromkeys(each.without.name for each in effects if each.is_sure)), 4)
        return f"{effects[0].patches} {'fixes it on' if effects[0].mends else 'breaks it: it passes on'} {builds}."
    way = "with" if effects[0].mends else "without"
    return f"It did not fail {way} {effects[0].patches} on {builds}, but in too few tries to rule out chance."


def _by_patch(effects: Iterable[PatchEffect]) -> dict[str, list[PatchEffect]]:
    groups: dict[str, list[PatchEffect]] = {}
    for effect in effects:
        groups.setdefault(effect.patches, []).append(effect)
    return groups


def _patch_facts(bug: Bug) -> Iterator[tuple[str, list[Piece]]]:
    """Each fix, with the cases that it leaves failing and those that it breaks."""
    fixes = _by_patch(bug.fixes)
    for number, effects in enumerate(fixes.values(), start=1):
        left, broken = ([each for fix in effects for each in of(fix)] for of in (bug.left_by, bug.broken_by))
        pieces = [Piece(_effect_words(effects))]
        pieces += [Piece("With it, these still fail:"), *_cases(left)] if left else []
        pieces += [Piece("It breaks"), *_cases(broken)] if broken else []
        yield "Fix" if len(fixes) == 1 else f"Fix {number}", pieces
    if breaks := _by_patch(each for each in bug.lead.effects if not each.mends):
        yield "Patch", [Piece(_effect_words(effects)) for effects in breaks.values()]
    elif not fixes:
        yield "Fix", [Piece("No patch in these results is shown to fix it.")]


def _server_facts(lead: Failing) -> Iterator[tuple[str, list[Piece]]]:
    shown = lead.shown_on
    alike = [each for each in lead.outcomes if each.ran_the_case_of(shown)]
    failing = [each for each in alike if each.verdict == "fail"]
    how = modes([(trial.stream, trial.checks) for each in failing for trial in each.trials])
    remarks = [how] if how.startswith("only") and len({trial.stream for trial in shown.trials}) > 1 else []
    if not shown.server.scripted and shown.judged > 1:
        low, high = wilson_interval(shown.failed, shown.judged)
        remarks.append(f"95% interval on {shown.name}: {low:.0%} to {high:.0%}")
    symptoms = dict.fromkeys(each.telling.symptom for each in failing)
    for words in list(symptoms)[:4] if len(symptoms) > 1 else ():
        if words != shown.telling.symptom:
            remarks.append(f"on {listed([each.name for each in failing if each.telling.symptom == words], 3)}, {words}")
    yield "Fails on", _servers(failing) + ([Piece("; ".join(remarks))] if remarks else [])
    none = "None that was tried." if all(each.failed == each.judged for each in failing) else "None in every try."
    yield "Passes on", _servers(each for each in alike if each.verdict == "pass") or [Piece(none)]
    yield "Not judged on", _servers(each for each in alike if each.verdict not in ("pass", "fail"))
    if edited := _servers(each for each in lead.outcomes if each not in alike):
        yield "Not compared", [Piece("The case was edited, and another version of it ran on"), *edited]


def _hunt_facts(finding: hunts.Record, summary: hunts.Record) -> Iterator[tuple[str, list[Piece]]]:
    families = listed(finding.get("families", []), 12)
    texts = {"Harm": finding.get("harm"), "Families": families, "Known as": finding.get("known")}
    yield from ((label, [Piece(text)]) for label, text in texts.items() if text)
    if first_bad := finding.get("first_bad"):
        yield "First bad release", [Piece(first_bad)]
    if place := finding.get("place"):
        yield "Likeliest place", [Piece(place, hunts.source_url(place, summary["cell"]))]
    if finding.get("has_control") is False:
        yield "Control", [Piece("None: no turn near it passes.")]


def _in_brief(bug: Bug, facts: dict[str, list[Piece]], is_hunted: bool) -> dict[str, list[Piece]]:
    if is_hunted:
        return {label: facts[label] for label in ("Harm", "First bad release", "Known as") if label in facts}
    fixes = []
    for patches, effects in _by_patch(fix for fix in bug.fixes if fix.is_sure).items():
        failing = {each.case for fix in effects for each in bug.broken_by(fix) + bug.left_by(fix)}
        fixes.append(f"{patches} (fails {counted(len(failing), 'other case')})" if failing else patches)
    alike = [each for each in bug.lead.outcomes if each.ran_the_case_of(bug.lead.shown_on)]
    fixed = [fix.patched for fix in bug.fixes if fix.is_sure]
    brief = {
        "Fails on": _some([_server(each) for each in alike if each.verdict == "fail"][::-1], 4),
        "Passes on": _some([_server(each) for each in alike if each.verdict == "pass" and each not in fixed][::-1], 4),
        "Fixed by": [Piece(" or ".join(fixes))] if fixes else [],
        "Upstream": [each._replace(text=each.text.rpartition("/")[2]) for each in facts["Upstream"] if each.href],
    }
    return {label: pieces for label, pieces in brief.items() if pieces}


def _reason(shown: Outcome, full: dict[str, Any]) -> str:
    """A wrong finish_reason mostly follows from another fault, as wrong text does from a wrong call."""
    failures = full.get("failures", {})
    ranked = sorted(failures, key=lambda c: (c.endswith("finish_reason"), c in ("expect.content", "expect.reasoning")))
    return clipped(failures[ranked[0]] if ranked else shown.telling.reason, _REASON_LENGTH)


class Entries:
    def __init__(
        self, survey: Survey, target: Path, details: Details, hunt: hunts.Record | None, bisection: Bisection | None
    ) -> None:
        self._survey, self._target, self._details = survey, target, details
        self._hunt, self._bisection, self._reruns = hunt or {}, bisection, Reruns(survey, target)
        self._found = {finding["id"]: finding for finding in self._hunt.get("findings", [])}

    def entry(self, bug: Bug) -> Entry:
        case, shown = bug.lead.case, bug.lead.shown_on
        found = self._found.get(case.id)
        title = capitalised(found["title"] if found else shown.telling.symptom)
        failing = [each for each in bug.lead.outcomes if each.verdict == "fail"]
        model = listed(list(dict.fromkeys(each.server.model for each in failing)), 6)
        backends = listed(list(dict.fromkeys(each.server.backend for each in failing)))
        weights = self._survey.provenance(shown.telling).get("weights")
        made = f"{model}, on the {backends} backend" + (f", with the weights {redact(weights)}" if weights else "")
        made += "" if shown.server.scripted else ". The model itself may be at fault."
        facts = {"Should hold": [Piece(case.title)] if case.title and not found else [], "Model": [Piece(made)]}
        facts |= _server_facts(bug.lead)
        if self._bisection and self._bisection.case == case.id:
            facts["Bisection"] = [Piece(self._bisection.summary), Piece("Its steps", "#bisection")]
        facts |= _hunt_facts(found, self._hunt) if found else {}
        if found and not bug.lead.effects:  # a hunt tries one server, and no patch
            facts["Passes on"] = [piece for piece in facts["Passes on"] if piece.href]
        else:
            facts |= _patch_facts(bug)
        facts["Upstream"] = [Piece(case.upstream, upstream_url(case.upstream))] if case.upstream else []
        facts["Cases"] = _cases(each.shown_on for each in [bug.lead, *bug.variants])
        if case.source and bug.variants:
            title += f", in {counted(1 + len(bug.variants), 'case')} made from {case.source}"
            facts["Cases"].append(
                Piece("They share a symptom, and may have several causes. This entry is the first's.")
            )
        commands = {"Rerun": self._reruns.command(shown)}
        for fix in [each for each in bug.fixes if each.without is shown][:1] if commands["Rerun"] else ():
            commands["With the patch"] = self._reruns.command(fix.patched)
        if not commands["Rerun"]:
            facts["Rerun"] = [Piece("It needs the case's prompts, which are not in this report.")]
        if href := self._draft_href(case.id):
            facts["Issue draft"] = [Piece(f"issues/{case.id}/issue.md", href)]
        elif not self._survey.document(shown.telling).get("scenario"):
            further = ["--model", shown.server.model] if model != shown.server.model else []
            further += ["--withhold-prompts"] if self._survey.withhold_prompts else []
            commands["Draft an issue"] = draft_line(self._survey.folder.path, case.id, shown.server.build, *further)
        full = self._details.get((shown.telling.cell, shown.telling.line), {})
        return Entry(
            case.id,
            title,
            "" if found else f"Should hold: {case.title}" if case.title and not case.source else case.id,
            hunts.heading_of(found) if found else "",
            model,
            {label: pieces for label, pieces in facts.items() if pieces},
            _in_brief(bug, facts, is_hunted=bool(found)),
            trial_address(case.id, shown.telling),
            _reason(shown, full),
            full.get("contrast", [None])[0],
            full.get("twin", [""])[0],
            {label: command for label, command in commands.items() if command},
        )

    def _draft_href(self, case: str) -> str:
        """From a report that is written elsewhere, the way there must not spell out a home folder."""
        path = draft_folder(self._survey.folder.path, case) / "issue.md"
        way = Path(os.path.relpath(path, self._target))
        return (
            quote(way.as_posix())
            if path.is_file() and not {"home", "Users", Path.home().name} & {*way.parts[:-3]}
            else ""
        )
