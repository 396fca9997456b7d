"""One pass over a results folder: what a report needs of every trial, small enough for 100,000 of them."""

import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evalkit.core.verdicts import BY_WEIGHT, Verdict, overall
from evalkit.issues.evidence import Row, server_order
from evalkit.redaction import redactor
from evalkit.reports.sentences import symptom
from evalkit.reports.withholding import Withholder
from evalkit.store.folder import ResultsFolder

_SERVER_AXES = ("model", "backend", "hardware", "spec", "spec_method", "options")
_FREE_TEXT = ("case", "build", "options", "tokenizer", "tags", "reason", "content", "reasoning", "tool_calls")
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

    def published_rows(self) -> Iterator[Row]:
        """Every row, fit to publish. The survey is whole once they have all been taken."""
        for key in self.folder.cell_keys():
            documents = self.folder.cases(key)
            withholder = functools.lru_cache(maxsize=1)(lambda name, documents=documents: Withholder(documents[name]))
            for line, stored in enumerate(self.folder.rows([key])):
                document = documents[stored["case_hash"]]
                row = stored | {name: self._redactor.value(stored[name], name) for name in _FREE_TEXT}
                row = withholder(stored["case_hash"]).trial(row) if self.withhold_prompts else row
                self._note(key, line, row, document)
                yield row
        self.cells = dict(sorted(self.cells.items(), key=lambda each: server_order(each[1])))

    def _note(self, key: str, line: int, row: Row, document: dict[str, Any]) -> None:
        self.cells.setdefault(key, row)
        if row["case"] not in self._cases:
            title = self._redactor.text(document.get("title", ""), content=True)
            self._cases[row["case"]] = CaseTrials(row["case"], title)
        case = self._cases[row["case"]]
        case.control &= row["control"]
        words = symptom(row, document) if row["verdict"] == "fail" else ""
        checks, reason = ", ".join(row["failed_checks"]), row["reason"][:_REASON_LENGTH]
        case.trials.append(
            Brief(
                key, row["repeat"], row["stream"], row["verdict"], checks, words, reason, row["completion_tokens"], line
            )
        )

    @functools.cached_property
    def cases(self) -> list[CaseTrials]:
        """Those that need attention first."""

        def order(case: CaseTrials) -> tuple[bool, bool, bool, str]:
            return case.control, "fail" not in case.verdicts, case.verdicts == {"pass"}, case.id

        return sorted(self._cases.values(), key=order)

    @functools.cached_property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """Each cell's heading. Cells share one where they differ only by what their cases bring, such as a model."""
        groups = {frozenset(trial.cell for trial in case.trials) for case in self.cases if not case.control}
        axes = [a for a in _SERVER_AXES if any(len({self.cells[key][a] for key in group}) > 1 for group in groups)]
        backends = {row["backend"] for row in self.cells.values()}
        axes += ["backend"] * (len(backends) > 1 and "backend" not in axes)

        def heading(row: Row) -> tuple[str, ...]:
            worded = row | {"spec": row["spec"] and f"spec {row['spec']}", "options": row["options"].replace("{}", "")}
            worded["spec_method"] = row["spec_method"] != "scripted" and row["spec_method"]
            return row["build"], *(f"+{patch}" for patch in row["patches"]), *filter(None, map(worded.get, axes))

        headings = {key: heading(row) for key, row in self.cells.items()}
        builds = list(dict.fromkeys(words[0] for words in headings.values()))
        return dict(sorted(headings.items(), key=lambda each: (builds.index(each[1][0]), len(each[1]), each[1])))

    @functools.cached_property
    def headings(self) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(self.columns.values()))

    def by_column(self, case: CaseTrials) -> dict[tuple[str, ...], list[Brief]]:
        found: dict[tuple[str, ...], list[Brief]] = {}
        for trial in case.trials:
            found.setdefault(self.columns[trial.cell], []).append(trial)
        return {heading: found[heading] for heading in self.headings if heading in found}

    def counts(self) -> dict[str, int]:
        counted = Counter(trial.verdict for case in self.cases for trial in case.trials)
        return {verdict: counted[verdict] for verdict in BY_WEIGHT if counted[verdict]}


def verdict_of(trials: list[Brief]) -> Verdict:
    return overall(trial.verdict for trial in trials)
