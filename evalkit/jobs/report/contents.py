"""All that a report says, worked out once for the page and the Markdown."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.analysis.bisection.record import Bisection
from evalkit.analysis.bugs.grouping import Bug, bugs_in
from evalkit.analysis.bugs.survey import Survey
from evalkit.analysis.frames import build_order
from evalkit.analysis.results import Results
from evalkit.analysis.sentences import server_label
from evalkit.core import counted, listed
from evalkit.core.redaction import redact_value
from evalkit.jobs.hunt import summary as hunts
from evalkit.jobs.report import figures
from evalkit.jobs.report.details import trials_in_full
from evalkit.jobs.report.entries import Entries
from evalkit.jobs.report.facts import BRIEF_FACTS
from evalkit.jobs.report.measurements import sections
from evalkit.jobs.report.remarks import Remark, remarks_on
from evalkit.pages.shell import shell_line
from evalkit.servers.backends import evidence_of

MOST_ENTRIES = 200


class Start(NamedTuple):
    """One start of a server."""

    name: str
    facts: dict[str, str]


class Contents:
    def __init__(self, survey: Survey, hunt: hunts.Record | None, target: Path) -> None:
        self.survey, self.hunt = survey, hunt
        bisection = Bisection.saved_in(Results(survey.folder, survey.trials))
        ranks = {finding["id"]: rank for rank, finding in enumerate(hunt["findings"] if hunt else [])}
        bugs = sorted(bugs_in(survey, ranks), key=lambda bug: ranks.get(bug.lead.case.id, len(ranks)))
        shown = bugs[:MOST_ENTRIES]
        self.details = trials_in_full(survey, {bug.lead.shown_on.telling for bug in shown})
        self.entries = list(map(Entries(survey, target, self.details, hunt, bisection).entry, shown))
        self.index_facts = [label for label in BRIEF_FACTS if any(label in each.in_brief for each in self.entries)]
        self.remarks = remarks_on(survey, hunt)
        if left := len(bugs) - len(shown):
            more = f"The verdicts below hold {counted(left, 'further bug')}, for which there is no room here."
            self.remarks.insert(0, Remark("fail", more))
        self.sections = sections(survey, bisection)
        self.pictures = {each.name: each for each in figures.pictures(survey, bisection, rates=not (hunt or bisection))}
        self.headline = self._headline(bugs)
        self.backends = {row.backend: evidence_of(row) for row in survey.cells.values()}
        self.starts = [start for key in survey.cells for start in self._starts(key)]

    def _headline(self, bugs: list[Bug]) -> str:
        if self.hunt:
            count = sum(finding["confirmed"] for finding in self.hunt["findings"])
            cell = self.hunt["cell"]
            build = " +".join([cell["build"], *(Path(patch).stem for patch in cell.get("patches", []))])
            examples = self.hunt["verdicts"]
            none = f"no finding, but only {examples.get('pass', 0):,} of {sum(examples.values()):,} examples passed"
            none = "no finding" if set(examples) == {"pass"} else none
            return f"A hunt on vLLM {build}: {counted(count, 'finding') if count else none}"
        if bugs:
            builds = {each.server.build for bug in bugs for each in bug.lead.outcomes if each.verdict == "fail"}
            patched = sum(bool(bug.lead.shown_on.server.patches) for bug in bugs)
            # On real weights the model may be at fault, and a suite's cases are grouped only by symptom.
            are_bugs = all(bug.lead.shown_on.server.scripted and not bug.lead.case.source for bug in bugs)
            what = counted(len(bugs), "bug") if are_bugs else f"{counted(len(bugs), 'kind')} of failure"
            where = f"on vLLM {listed(sorted(builds, key=build_order), 4)}"
            return f"{what} {where}" + (f", {patched:,} seen only with a patch" if patched else "")
        verdicts = {verdict for case in self.survey.cases if not case.control for verdict in case.verdicts}
        if "pass" not in verdicts:
            return "Nothing could be judged"
        if any(section.verdict == "fail" for section in self.sections):
            return "Every check holds, but scheduling changes a reply"
        is_whole = verdicts == {"pass"} and not any(self.survey.folder.damaged.values())
        return "No case fails" if is_whole else "No case fails, but some were not judged"

    @property
    def overview(self) -> list[str]:
        survey = self.survey
        trials, cases = sum(survey.counts(controls=False).values()), sum(not case.control for case in survey.cases)
        ran = f"{counted(trials, 'trial')} of {counted(cases, 'case')} on {counted(len(survey.cells), 'server')}"
        if not self.hunt:
            controls = len(survey.cases) - cases
            return [f"{ran}, besides {counted(controls, 'control')}." if controls else f"{ran}."]
        models = self.hunt.get("models") or [self.hunt["cell"]["model"]]
        against = f", against {self.hunt['against']}" if self.hunt.get("against") else ""
        tried = f"Generated examples for {listed(models)}, from seed {self.hunt.get('seed', 0)}{against}."
        return [f"{tried} {ran} then confirmed the findings." if trials else tried, *hunts.extent(self.hunt)]

    def _starts(self, key: str) -> list[Start]:
        row, starts = self.survey.cells[key], []
        used = set(self.survey.trials.loc[self.survey.trials["cell"] == key, "run"].unique())  # others were replaced
        for started, run in redact_value(
            {k: v for k, v in self.survey.record(key)["runs"].items() if k in used}
        ).items():
            facts = {"started": started, "backend": row.backend}
            facts |= {name.replace("_", " "): _worded(value) for name, value in run.items() if value not in (None, {})}
            facts |= {"serve command": shell_line(run["serve_command"])} if "serve_command" in run else {}
            starts.append(Start(server_label(row, model=True), facts))
        return starts


def _worded(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {json.dumps(item) if isinstance(item, dict) else item}" for key, item in value.items())
    return str(value)
