"""What a results folder holds about one case, and which of it an issue should stand on."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalkit.analysis.bisection.record import BISECT_FILE
from evalkit.analysis.bugs.grouping import bugs_in
from evalkit.analysis.bugs.outcomes import Outcome, outcomes_of, patch_effects, plainest_failure
from evalkit.analysis.bugs.survey import Survey
from evalkit.analysis.compare.change import failures_of
from evalkit.analysis.frames import build_order
from evalkit.analysis.sentences import server_label
from evalkit.core import Cell, FullRow, InputError, Provenance, Row, suggestion
from evalkit.core.redaction import redact_value, redactor
from evalkit.core.store.folder import ResultsFolder, read_json
from evalkit.formats import Case, validated, with_controls
from evalkit.running.rows import cell_columns, trial_detail, trial_row
from evalkit.running.trial import Pair


def attachment_name(name: str, kind: str) -> str:
    """A catalog name stays; a user's own file is copied beside the issue."""
    return name if "/" not in name else f"{kind}-{Path(name).stem}.yaml"


@dataclass(frozen=True)
class Run:
    """A case and its controls on one cell."""

    case: Case
    cell: Cell
    provenance: Provenance
    trials: dict[str, list[FullRow]]
    """By case id: the plain and the streamed trial."""
    repeats: int = 1
    failed_repeats: int = 1

    @property
    def pair(self) -> list[FullRow]:
        return self.trials[self.case.id]

    @property
    def telling(self) -> FullRow:
        """The trial that shows the fault; the plain one if both do."""
        return next(
            (trial for failure in failures_of(self.pair) for trial in self.pair if trial.stream == failure.stream),
            self.pair[0],
        )

    @property
    def failures(self) -> dict[str, str]:
        return {check: problem for trial in self.pair[::-1] for check, problem in trial.failures.items()}

    @property
    def needs_own_server(self) -> bool:
        """Whether it fails only in what a client cannot see."""
        return self.failures.keys() <= {"cost", "log"}

    @property
    def scripted(self) -> bool:
        return self.telling.scripted

    def served_with(self, flag: str) -> str | None:
        """The value that the server's command gave a flag."""
        command = self.provenance.get("serve_command", [])
        return command[command.index(flag) + 1] if flag in command else None

    def redone(self, case: Case, cell: Cell, provenance: Provenance, pairs: dict[str, Pair]) -> "Run":
        """The same, from trials that have just run."""
        columns = cell_columns(cell, provenance)
        trials = {
            name: [trial_row(t, columns | {"control": name != case.id}).with_detail(trial_detail(t)) for t in pair]
            for name, pair in pairs.items()
        }
        return dataclasses.replace(
            self,
            case=Case.model_validate(redact_value(case.as_document())),
            cell=cell,
            provenance=redact_value(self.provenance | provenance),
            trials={name: [trial.redacted(redactor()) for trial in pair] for name, pair in trials.items()},
        )


class CaseHistory:
    """One case's rows on every cell of a folder."""

    def __init__(self, folder: ResultsFolder, case_id: str) -> None:
        self.folder, self.case_id = folder, case_id
        self.survey = survey = Survey.of(folder)
        if case_id not in survey.by_id:
            raise InputError(f"{folder.path} has no trial of the case {case_id!r}{suggestion(case_id, survey.by_id)}")
        self.outcomes = {each.telling.cell: each for each in outcomes_of(survey, survey.by_id[case_id])}
        self.rows: dict[str, list[Row]] = {
            key: [row.redacted(redactor()) for row in folder.rows([key]) if row.case == case_id]
            for key in self.outcomes
        }

    def forget_reasons(self) -> None:
        """They may quote the case's texts."""
        self.rows = {key: [row.model_copy(update={"reason": ""}) for row in rows] for key, rows in self.rows.items()}

    def failing_cell(self, build: str | None, model: str | None, frontend: str | None = None) -> str:
        """The server that a report shows the fault on, unless a bisection ended on another."""
        asked = [
            each
            for each in self.outcomes.values()
            if build in (None, each.server.build)
            and model in (None, each.server.model)
            and frontend in (None, each.server.frontend)
        ]
        if not (failing := [each for each in asked if each.verdict == "fail"]):
            seen = ", ".join(dict.fromkeys(f"{each.verdict} on {server_label(each.server)}" for each in asked))
            raise InputError(
                f"{self.case_id} has no failure to report: {seen[:300] or 'no such build or model ran it'}"
            )
        return plainest_failure([each for each in failing if self.neighbour(each.telling.cell)] or failing).telling.cell

    def alike(self, key: str, *axes: str) -> list[Outcome]:
        """The servers that ran the same case as `key`, and differ from it only on these axes."""
        return [each for each in self.outcomes.values() if each.differs_only_in(self.outcomes[key], *axes)]

    def passing_cell(self, failing: str) -> str | None:
        """With the fix that a report names first; else the next build that passes, or else an earlier one."""
        own = self.outcomes[failing]
        fixes = [each for each in patch_effects(list(self.outcomes.values())) if each.mends and each.without is own]
        for bug in bugs_in(self.survey) if len(fixes) > 1 else []:
            if any(each.case.id == self.case_id for each in (bug.lead, *bug.variants)):
                fixes = bug.ranked(fixes)

        def distance(other: Outcome) -> tuple[bool, bool, int]:
            row, build = other.server, own.server.build
            return row.build != build, build_order(row.build) < build_order(build), len(row.patches)

        passing = sorted(
            (each for each in self.alike(failing, "build", "patches") if each.verdict == "pass"), key=distance
        )
        passing += [each for each in self.alike(failing, "frontend") if each.verdict == "pass"]
        return next((each.telling.cell for each in [*(fix.patched for fix in fixes), *passing]), None)

    def neighbour(self, failing: str) -> str | None:
        """The good build next to this one, if a bisection of the case ended between the two."""
        found, own = self.bisection(), self.rows[failing][0].build
        ends = (found.get("last_same"), found.get("first_different"))
        steps = [step for step in found.get("steps", []) if {step["build"], step["label"]} & {*ends}]
        good = [str(step["build"]) for step in steps if step["verdict"] == "pass"]
        return good[0] if good and any(own == step["build"] for step in steps) else None

    def bisection(self) -> dict[str, Any]:
        """What the folder's bisection found, if it is of this case."""
        path = self.folder.path / BISECT_FILE
        found = read_json(path) if path.exists() else {}
        return found if found.get("case") == self.case_id else {}

    def run(self, key: str) -> Run:
        rows = self.rows[key]
        failed = {row.repeat for row in rows if row.verdict == "fail"}
        first = next(row for row in rows if row.repeat == min(failed, default=rows[0].repeat))
        record = self.folder.cell_record(key)
        source = self.folder.cell_path(key)
        case = validated(Case, redact_value(self.folder.cases(key)[first.case_hash]), source)
        trials: dict[str, list[FullRow]] = {each.id: [] for each in with_controls([case])}
        for row in self.folder.rows([key]):
            if row.case in trials and row.repeat == first.repeat:
                trials[row.case].append(row.with_detail(self.folder.detail(row)).redacted(redactor()))
        judged = {row.repeat for row in rows if row.verdict in ("pass", "fail")}
        provenance = redact_value(record["runs"][first.run])
        cell = Cell.model_validate(record["settings"])
        return Run(case, cell, provenance, trials, len(judged), len(failed))
