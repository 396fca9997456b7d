"""One pass over a results folder: what a report needs of every trial, small enough for 100,000 of them."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from evalkit.analysis.frames import load_trials
from evalkit.analysis.grouping import headings
from evalkit.core import AXES, BY_WEIGHT, Row, Verdict
from evalkit.redaction import redactor
from evalkit.reports.sentences import server_order, symptom
from evalkit.reports.withholding import Withholder
from evalkit.store.folder import ResultsFolder

_REASON_LENGTH = 240


class Brief(NamedTuple):
    """A trial, without what the model wrote."""

    cell: str
    repeat: int
    stream: bool
    verdict: Verdict
    checks: str
    symptom: str
    reason: str
    tokens: int | None
    line: int  # among its cell's rows


@dataclass
class CaseTrials:
    id: str
    title: str
    control: bool = True
    trials: list[Brief] = field(default_factory=list)

    @functools.cached_property
    def verdicts(self) -> set[Verdict]:
        return {trial.verdict for trial in self.trials}


class Survey:
    def __init__(self, folder: ResultsFolder, withhold_prompts: bool) -> None:
        self.folder, self.withhold_prompts = folder, withhold_prompts
        self.cells: dict[str, Row] = {}  # the first row of each
        self._cases: dict[str, CaseTrials] = {}
        self._redactor = redactor()
        self.trials = self.load()
        self.columns = headings(self.trials)  # by cell
        self.headings = list(dict.fromkeys(self.columns.values()))

    def load(self, cells: list[str] | None = None, text: bool = False) -> pd.DataFrame:
        """The folder's trials, with labels that are fit to publish."""
        trials = load_trials(self.folder, cells, text=text)
        for axis in AXES:
            clean = {value: self._redactor.value(value, axis) for value in trials[axis].dropna().unique()}
            if any(value != redacted for value, redacted in clean.items()):
                trials[axis] = trials[axis].astype(object).map(clean).astype("category")
        return trials

    def published_rows(self) -> Iterator[Row]:
        """Every row, fit to publish. The survey is whole once they have all been taken."""
        for key in self.folder.cell_keys():
            documents = self.folder.cases(key)
            withholder = functools.lru_cache(maxsize=1)(lambda name, documents=documents: Withholder(documents[name]))
            for line, stored in enumerate(self.folder.rows([key])):
                document = documents.get(stored.case_hash, {})
                row = stored.redacted(self._redactor)
                row = withholder(stored.case_hash).row(row) if self.withhold_prompts else row
                self._note(key, line, row, document)
                yield row
        self.cells = dict(sorted(self.cells.items(), key=lambda each: server_order(each[1])))

    def _note(self, key: str, line: int, row: Row, document: dict[str, Any]) -> None:
        self.cells.setdefault(key, row)
        if row.case not in self._cases:
            title = self._redactor.text(document.get("title", ""), content=True)
            self._cases[row.case] = CaseTrials(row.case, title)
        case = self._cases[row.case]
        case.control &= row.control
        words = symptom(row, document) if row.verdict == "fail" else ""
        checks, reason = ", ".join(row.failed_checks), row.reason[:_REASON_LENGTH]
        brief = Brief(key, row.repeat, row.stream, row.verdict, checks, words, reason, row.completion_tokens, line)
        case.trials.append(brief)

    @functools.cached_property
    def cases(self) -> list[CaseTrials]:
        """Those that need attention first."""

        def order(case: CaseTrials) -> tuple[bool, bool, bool, str]:
            return case.control, "fail" not in case.verdicts, case.verdicts == {"pass"}, case.id

        return sorted(self._cases.values(), key=order)

    def by_column(self, case: CaseTrials) -> dict[tuple[str, ...], list[Brief]]:
        found: dict[tuple[str, ...], list[Brief]] = {}
        for trial in case.trials:
            found.setdefault(self.columns[trial.cell], []).append(trial)
        return {heading: found[heading] for heading in self.headings if heading in found}

    def counts(self) -> dict[str, int]:
        counts = self.trials["verdict"].value_counts()
        return {verdict: int(counts[verdict]) for verdict in BY_WEIGHT if counts.get(verdict)}
