"""A bug's entry in a report: what a maintainer needs to know of it, for the page and the Markdown alike."""

import contextlib
import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from evalkit.analysis.bisection.record import Bisection
from evalkit.analysis.bugs.contrast import Line
from evalkit.analysis.bugs.grouping import Bug
from evalkit.analysis.bugs.outcomes import PatchEffect
from evalkit.analysis.bugs.survey import Survey
from evalkit.analysis.sentences import capitalised
from evalkit.core import EvalkitError, as_arguments, counted, listed
from evalkit.core.redaction import redact, redact_value, redactor
from evalkit.formats import load_patch
from evalkit.jobs.hunt import summary as hunts
from evalkit.jobs.report.facts import Facts, facts_of, in_brief
from evalkit.jobs.report.page_data import Details, trial_address
from evalkit.jobs.report.rerun import Reruns
from evalkit.pages.model import Piece
from evalkit.pages.shell import draft_folder, draft_line
from evalkit.pages.text import clipped
from evalkit.servers.builds.overlay import patch_hash

_REASON_LENGTH, _DIFF_LENGTH = 300, 30_000


@dataclass
class Entry:
    case: str
    title: str
    subtitle: str
    group: str
    model: str
    facts: Facts
    in_brief: Facts
    address: str  # of the trial that the next three speak of
    reason: str
    difference: Line | None
    twin: str
    commands: dict[str, str]
    diffs: dict[str, str]  # of its fixes, by name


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
        title = capitalised(found["title"] if found else shown.symptom)
        if case.source and bug.variants:
            title += f", in {counted(1 + len(bug.variants), 'case')} made from {case.source}"
        failing = [each.server for each in bug.lead.outcomes if each.verdict == "fail"]
        models, backends = (list(dict.fromkeys(getattr(s, axis) for s in failing)) for axis in ("model", "backend"))
        made = f"{listed(models, 6)}, on the {listed(backends)} backend"
        if weights := self._survey.provenance(shown.telling).get("weights"):
            made += f", with the weights {redact(weights)}"
        made += "" if shown.server.scripted else ". The model itself may be at fault."
        facts = {"Should hold": [Piece(case.title)] if case.title and not found else [], "Model": [Piece(made)]}
        if self._bisection and self._bisection.case == case.id:
            facts["Bisection"] = [Piece(self._bisection.summary), Piece("Its steps", "#bisection", style="jump")]
        facts |= facts_of(bug, found, self._hunt)
        draft = self._draft_href(case.id)
        commands = self._commands(bug, names_model=len(models) > 1, has_draft=bool(draft))
        facts["Rerun"] = [] if "Rerun" in commands else [Piece("It needs prompts that are not in this report.")]
        facts["Issue draft"] = [Piece(f"issues/{case.id}/issue.md", draft)] if draft else []
        facts = {label: pieces for label, pieces in facts.items() if pieces}
        full = self._details.get((shown.telling.cell, shown.telling.line), {})
        return Entry(
            case=case.id,
            title=title,
            subtitle="" if found else f"Should hold: {case.title}" if case.title and not case.source else case.id,
            group=hunts.heading_of(found) if found else "",
            model=listed(models, 3),
            facts=facts,
            in_brief=in_brief(bug, facts, is_hunted=bool(found)),
            address=trial_address(case.id, shown.telling),
            reason=clipped(
                full.get("failures", {}).get(shown.failures[0].fault.check, shown.telling.reason), _REASON_LENGTH
            ),
            difference=next((line for line in full.get("contrast", [])[:1] if line.is_of_a_field), None),
            twin=full.get("twin", [""])[0],
            commands=commands,
            diffs=dict(each for fix in bug.fixes for each in self._diffs(fix)),
        )

    def _diffs(self, fix: PatchEffect) -> Iterator[tuple[str, str]]:
        """Only what was tried is shown, and the file may have changed since."""
        telling = fix.patched.telling
        tried, sources = self._survey.provenance(telling), self._survey.record(telling.cell)["settings"]["patches"]
        for name, source in zip(fix.patched.server.patches, sources, strict=False):
            text = "Its file has changed or is gone since the run."
            with contextlib.suppress(EvalkitError, KeyError):
                patch, version = load_patch(source), tried["versions"]["vllm"]
                if patch_hash(patch, version) == tried["patch_hashes"][patch.id]:
                    flags = shlex.join(as_arguments(redact_value(patch.options)))
                    text = "\n".join(filter(None, [flags and f"vllm serve ... {flags}", patch.diff_for(version)]))
            if name not in fix.without.server.patches:
                yield name, clipped(redactor().text(text, content=True), _DIFF_LENGTH)

    def _commands(self, bug: Bug, *, names_model: bool, has_draft: bool) -> dict[str, str]:
        shown, survey = bug.lead.shown_on, self._survey
        commands = {"Rerun": self._reruns.command(shown)}
        if fix := next((each for each in bug.fixes if each.without is shown), None):
            commands["With the patch"] = self._reruns.command(fix.patched)
        if not has_draft and not survey.document(shown.telling).get("scenario"):  # no issue can repeat a scenario
            further = ["--model", shown.server.model] if names_model else []
            further += ["--withhold-prompts"] if survey.withhold_prompts else []
            commands["Draft an issue"] = draft_line(
                self._target, survey.folder.path, shown.case, shown.server.build, *further
            )
        return {label: command for label, command in commands.items() if command}

    def _draft_href(self, case: str) -> str:
        """From a report that is written elsewhere, the way there must not spell out a home folder."""
        path = draft_folder(self._survey.folder.path, case) / "issue.md"
        way = Path(os.path.relpath(path, self._target))
        names_a_home = {"home", "Users", Path.home().name} & set(way.parts[:-3])
        return quote(way.as_posix()) if path.is_file() and not names_a_home else ""
