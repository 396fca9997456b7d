"""One pass over a results folder: what a report needs of every trial, small enough for 100,000 of them."""

import functools
import json
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from evalkit.analysis.frames import load_trials, rows_of
from evalkit.analysis.grouping import headings
from evalkit.analysis.results import Results
from evalkit.analysis.sentences import server_order
from evalkit.core import AXES, BY_WEIGHT, Obstacle, Provenance, Row, Verdict
from evalkit.core.redaction import Redactor, redactor
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats import is_from_log
from evalkit.pages.disguising import Disguiser
from evalkit.pages.shell import option_word
from evalkit.pages.withholding import Withholder

_REASON_LENGTH = 240


class Brief(NamedTuple):
    """A trial, without what the model wrote."""

    cell: str
    repeat: int
    stream: bool
    verdict: Verdict
    obstacle: Obstacle | None
    faults: tuple[str, ...]
    scripted: bool
    checks: str
    reason: str
    tokens: int | None
    line: int  # among its cell's rows
    case_hash: str
    run: str


@dataclass
class CaseTrials:
    id: str
    title: str
    upstream: str
    source: str  # the suite or log that it is one of
    control: bool = True
    trials: list[Brief] = field(default_factory=list)

    @functools.cached_property
    def verdicts(self) -> set[Verdict]:
        return {trial.verdict for trial in self.trials}


def _short_options(values: Iterable[str], clean: Redactor) -> dict[str, str]:
    """Each server's options in words, without those that all servers with options share."""
    given = {value: clean.value(json.loads(value), "options") for value in values}
    spelled = {value: [option_word(*each) for each in options.items()] for value, options in given.items() if options}
    shared = set.intersection(*map(set, spelled.values())) if len(spelled) > 1 else set()
    return {value: " ".join([word for word in own if word not in shared] or own) for value, own in spelled.items()}


class Survey:
    def __init__(
        self, folder: ResultsFolder, withhold_prompts: bool, show_text: bool = False, trials: pd.DataFrame | None = None
    ) -> None:
        self.folder, self.withhold_prompts, self._show_text = folder, withhold_prompts, show_text
        self.quotes_a_log = False
        self.cells: dict[str, Row] = {}  # the first row of each
        self.by_id: dict[str, CaseTrials] = {}
        self._redactor = redactor()
        self._documents = functools.lru_cache(maxsize=32)(folder.cases)
        self.record = functools.cache(folder.cell_record)
        self.trials = self.load() if trials is None else trials
        self.columns = headings(self.trials)  # by cell
        self.headings = list(dict.fromkeys(self.columns.values()))

    def load(self, cells: list[str] | None = None, text: bool = False) -> pd.DataFrame:
        """The folder's trials, with labels that are fit to publish."""
        trials = load_trials(self.folder, cells, text=text)
        for axis in AXES:
            values = trials[axis].dropna().unique()
            short = _short_options(values, self._redactor) if axis == "options" else {}
            clean = {value: short.get(value) or self._redactor.value(value, axis) for value in values}
            if any(value != redacted for value, redacted in clean.items()):
                trials[axis] = trials[axis].astype(object).map(clean).astype("category")
        return trials

    @classmethod
    def of(cls, folder: ResultsFolder) -> "Survey":
        survey = cls(folder, withhold_prompts=False)
        deque(survey.published_rows(), maxlen=0)
        return survey

    @classmethod
    def of_held(cls, folder: ResultsFolder, trials: pd.DataFrame) -> tuple["Survey", list[Row]]:
        """Of trials that a notebook holds, which the folder may since have replaced. A line is a place in the rows."""
        survey, rows = cls(folder, withhold_prompts=False, show_text=True, trials=trials), rows_of(trials)
        for line, row in enumerate(rows):
            survey._note(row.cell, line, row, {})
        survey.cells = dict(sorted(survey.cells.items(), key=lambda each: server_order(each[1])))
        return survey, rows

    def published_rows(self) -> Iterator[Row]:
        """Every row, fit to publish. The survey is whole once they have all been taken."""
        for key in self.folder.cell_keys():
            documents = self.folder.cases(key)
            withholder = functools.lru_cache(maxsize=1)(lambda name, documents=documents: Withholder(documents[name]))
            for line, stored in enumerate(self.folder.rows([key])):
                document = documents.get(stored.case_hash, {})
                row = stored.redacted(self._redactor)
                row = withholder(stored.case_hash).row(row) if self.withhold_prompts else row
                self.quotes_a_log |= is_from_log(row.tags)
                row = Disguiser(document).row(row) if self.disguises(row.tags) else row
                self._note(key, line, row, document)
                yield row
        self.cells = dict(sorted(self.cells.items(), key=lambda each: server_order(each[1])))

    def disguises(self, tags: dict[str, str]) -> bool:
        """Whether a case with these tags is shown in made-up words."""
        return is_from_log(tags) and not self._show_text

    @property
    def hides_text(self) -> bool:
        return self.withhold_prompts or (self.quotes_a_log and not self._show_text)

    def _note(self, key: str, line: int, row: Row, document: dict[str, Any]) -> None:
        self.cells.setdefault(key, row)
        if row.case not in self.by_id:
            title, upstream = (self._redactor.text(document.get(k, ""), content=True) for k in ("title", "upstream"))
            source = row.tags.get("suite") or ("a log" if is_from_log(row.tags) else "")
            self.by_id[row.case] = CaseTrials(row.case, title, upstream, source)
        case = self.by_id[row.case]
        case.control &= row.control
        judged = row.verdict, row.obstacle, tuple(map(sys.intern, row.faults)), row.scripted
        checks, reason = ", ".join(row.failed_checks), row.reason[:_REASON_LENGTH]
        origin = line, sys.intern(row.case_hash), sys.intern(row.run)
        case.trials.append(Brief(key, row.repeat, row.stream, *judged, checks, reason, row.completion_tokens, *origin))

    @functools.cached_property
    def cases(self) -> list[CaseTrials]:
        """Those that need attention first."""

        def order(case: CaseTrials) -> tuple[bool, bool, bool, str]:
            return case.control, "fail" not in case.verdicts, case.verdicts == {"pass"}, case.id

        return sorted(self.by_id.values(), key=order)

    @functools.cached_property
    def drafted(self) -> Results:
        """The trials of the servers that drafted any tokens."""
        cells = self.trials.loc[self.trials["drafts"].fillna(0) > 0, "cell"].unique()
        return Results(self.folder, self.load(list(cells), text=True))

    def name(self, cell: str) -> str:
        """Tells a case's servers apart."""
        return " ".join(self.columns[cell])

    def document(self, trial: Brief) -> dict[str, Any]:
        """The case as this trial ran it, with its prompts; empty if its line is damaged."""
        return dict(self._redactor.value(self._documents(trial.cell).get(trial.case_hash, {})))

    def provenance(self, trial: Brief) -> Provenance:
        return self.record(trial.cell)["runs"].get(trial.run, {})

    def counts(self, controls: bool = True) -> dict[str, int]:
        asked = self.trials["case"].isin([case.id for case in self.by_id.values() if controls or not case.control])
        counts = self.trials.loc[asked, "verdict"].value_counts()
        return {verdict: int(counts[verdict]) for verdict in BY_WEIGHT if counts.get(verdict)}
