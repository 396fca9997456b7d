"""What a results folder holds about one case, and which of it an issue should stand on."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from evalkit.analysis.bisection.record import BISECT_FILE
from evalkit.analysis.frames import build_order
from evalkit.analysis.sentences import server_label, server_order
from evalkit.core import AXES, Cell, FullRow, InputError, Provenance, Row, Verdict, overall, suggestion
from evalkit.core.redaction import redact_value, redactor
from evalkit.core.store.folder import ResultsFolder, read_json
from evalkit.formats import Case, validated, with_controls
from evalkit.running.rows import cell_columns, trial_detail, trial_row
from evalkit.running.trial import Pair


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
        return next((trial for trial in self.pair if trial.verdict == "fail"), self.pair[0])

    @property
    def failures(self) -> dict[str, str]:
        return {check: problem for trial in self.pair[::-1] for check, problem in trial.failures.items()}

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
        self.rows: dict[str, list[Row]] = {}
        known = set()
        for row in folder.rows():
            known.add(row.case)
            if row.case == case_id:
                self.rows.setdefault(row.cell, []).append(row.redacted(redactor()))
        if not self.rows:
            raise InputError(f"{folder.path} has no trial of the case {case_id!r}{suggestion(case_id, known)}")
        self.rows = dict(sorted(self.rows.items(), key=lambda each: server_order(each[1][0])))

    def forget_reasons(self) -> None:
        """They may quote the case's texts."""
        self.rows = {key: [row.model_copy(update={"reason": ""}) for row in rows] for key, rows in self.rows.items()}

    def verdict(self, key: str) -> Verdict:
        return overall(row.verdict for row in self.rows[key])

    def failing_cell(self, build: str | None, model: str | None) -> str:
        """The plainest server that shows the fault: on the build where a bisection ended, or else on the newest."""
        asked = {key: rows for key, rows in self.rows.items() if build in (None, rows[0].build)}
        asked = {key: rows for key, rows in asked.items() if model in (None, rows[0].model)}
        failing = {key: rows[0] for key, rows in asked.items() if any(row.verdict == "fail" for row in rows)}
        if not failing:
            seen = ", ".join(dict.fromkeys(f"{self.verdict(key)} on {server_label(asked[key][0])}" for key in asked))
            where = seen[:300] or "no such build or model ran it"
            raise InputError(f"{self.case_id} has no failure to report: {where}")
        beside_good = {key: row for key, row in failing.items() if self.neighbour(key)}
        failing = beside_good or failing
        newest_first = sorted(failing, key=lambda key: build_order(failing[key].build), reverse=True)
        newest = failing[newest_first[0]].build
        rank = {
            key: (len(row.patches), row.build != newest, not row.scripted, row.spec) for key, row in failing.items()
        }
        return min(newest_first, key=rank.__getitem__)

    def alike(self, key: str, *axes: str) -> list[str]:
        """The cells that ran the same case as `key` and differ from it only on these axes."""
        same = {"case_hash", *AXES} - set(axes)
        own = self.rows[key][0]
        return [other for other, rows in self.rows.items() if all(getattr(rows[0], a) == getattr(own, a) for a in same)]

    def passing_cell(self, failing: str) -> str | None:
        """The same build with a patch if there is one, else the next build that passes, else an earlier one."""
        own = self.rows[failing][0]

        def distance(key: str) -> tuple[bool, bool, int]:
            row = self.rows[key][0]
            return row.build != own.build, build_order(row.build) < build_order(own.build), len(row.patches)

        alike = self.alike(failing, "build", "patches")
        passing = [key for key in alike if all(row.verdict == "pass" for row in self.rows[key])]
        return min(passing, key=distance, default=None)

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
