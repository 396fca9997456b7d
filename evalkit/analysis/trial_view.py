"""One trial as a notebook shows it: from the reason down to each token, beside another trial."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from evalkit.analysis.bugs.contrast import FIELDS, contrast, text_of
from evalkit.analysis.bugs.outcomes import control_of, outcomes_of, twin_of
from evalkit.analysis.bugs.survey import Survey
from evalkit.analysis.frames import rows_of
from evalkit.analysis.sentences import server_label, trace_summary
from evalkit.analysis.tables import Shown, delta_table, trace_table
from evalkit.core import FullRow, InputError, Row
from evalkit.core.notebook import with_parameters
from evalkit.core.store.folder import ResultsFolder
from evalkit.pages.markdown import json_text
from evalkit.pages.marks import Marked, marked, marked_against
from evalkit.pages.model import Beside, Block, Grid, Line, Piece, Section, Text, code, note
from evalkit.pages.text import clipped
from evalkit.servers.worker.settings import without_instructions

_MOST_DELTAS, _MOST_STRETCHES, _TRACEBACK = 16, 30, 4000


class Side(NamedTuple):
    label: str
    trial: FullRow
    is_control: bool = False

    @property
    def exchange(self) -> dict[str, Any]:
        return self.trial.exchanges[-1] if self.trial.exchanges else {}


def side_of(folder: ResultsFolder, label: str, line: pd.DataFrame | Row, is_control: bool = False) -> Side:
    row = line if isinstance(line, Row) else rows_of(line)[0]
    return Side(label, row.with_detail(folder.detail(row)), is_control)


def twin_for(folder: ResultsFolder, trial: Row, trials: pd.DataFrame, wants_control: bool) -> Side | None:
    """As a report chooses it."""
    controls = [each["id"] for each in folder.cases(trial.cell).get(trial.case_hash, {}).get("controls", [])]
    survey, rows = Survey.of_held(folder, trials[trials["case"].isin([trial.case, *controls])])
    case = survey.by_id[trial.case]
    brief = next(each for each in case.trials if each[:3] == (trial.cell, trial.repeat, trial.stream))
    twin = control_of(survey, brief) if wants_control else twin_of(survey, brief, outcomes_of(survey, case))
    if wants_control and not twin:
        raise InputError(f"beside: {trial.case} has no control that passed")
    return side_of(folder, twin.label, rows[twin.trial.line], twin.is_control) if twin else None


@dataclass(frozen=True, repr=False)
class Trial(Shown):
    """Only the last request of a conversation is shown. `Results.detail` has them all."""

    _own: Side
    _other: Side | None
    _case: dict[str, Any]

    @property
    def verdict(self) -> str:
        return self._own.trial.verdict

    def _blocks(self) -> list[Block]:
        trial, sides = self._own.trial, [self._own, *filter(None, [self._other])]
        how = ("streamed" if trial.stream else "not streamed") + (f", repeat {trial.repeat}" if trial.repeat else "")
        where = f"on {server_label(trial, model=True)}, {how}; backend: {trial.backend}"
        reasons: list[Line] = [[Piece(f"{name}:", style="strong"), why] for name, why in trial.failures.items()]
        parts: dict[str, list[Block]] = {
            "Tokens": _side_by_side(sides, list(map(_tokens, sides))),
            "Deltas": _side_by_side(sides, _deltas(sides)),
            "Prompt": _texts(sides, [side.exchange.get("prompt") or "" for side in sides]),
            "Request": _texts(sides, [_request(side) for side in sides]),
            "Traceback": [Text([code(clipped(trial.traceback, _TRACEBACK))])] if trial.traceback else [],
        }
        return [
            Text([Piece(trial.verdict, verdict=trial.verdict), Piece(trial.case, style="strong"), where]),
            *map(Text, reasons or [[with_parameters(trial.reason)]]),
            *self._replies(),
            *(Section([title], blocks) for title, blocks in parts.items() if blocks),
        ]

    def _replies(self) -> Iterator[Block]:
        trial, other = self._own.trial, self._other
        rows: list[list[Line]] = []
        if trial.verdict == "fail":
            for line in contrast(trial, self._case, other and other.trial, bool(other and other.is_control)):
                rows.append([[line.field], [line.expected or ""], [line.got], *([[line.twin or ""]] if other else [])])
        for field in FIELDS if trial.verdict != "fail" and trial.exchanges else ():
            own, theirs = text_of(trial, field), text_of((other or self._own).trial, field)
            pair: list[Line] = [[marked_against(own, theirs)], [marked_against(theirs, own)]]
            rows += [[[field], *pair[: 1 + bool(other)]]] if {own, theirs} - {"", "200"} else []
        heading = ["", *["Expected"] * (trial.verdict == "fail"), *map(_name, filter(None, [self._own, other]))]
        yield from [Grid(heading, rows, "sides")] if rows else []


def _name(side: Side) -> str:
    return f"{side.label} ({side.trial.verdict})"


def _side_by_side(sides: list[Side], columns: list[list[Block]]) -> list[Block]:
    if len(columns) < 2 or columns[0] == columns[1]:
        return [*[note("The same in both.")] * (len(columns) - 1), *columns[0]] if columns[0] else []
    titled = [[note(_name(side)), *blocks] for side, blocks in zip(sides, columns, strict=True) if blocks]
    return [Beside(titled)] if titled else []


def _tokens(side: Side) -> list[Block]:
    if not (trace := side.exchange.get("trace")) or not trace["written"]:
        return []
    rows: list[list[Line]] = [
        [[span], [grammar], [code(written)], []]
        if wanted == "(the same)"
        else [[span], [grammar], [marked(written, 0)], [code(wanted)]]
        for span, grammar, wanted, written in trace_table(trace).head(_MOST_STRETCHES).itertuples(index=False)
    ]
    heading = ["tokens", "grammar", "written", *["in place of"] * any(row[-1] for row in rows)]
    return [Text([trace_summary(trace, bool(side.trial.constraint))]), Grid(heading, [r[: len(heading)] for r in rows])]


def _deltas(sides: list[Side]) -> list[list[Block]]:
    """Around the first that differs, or else the last ones."""
    tables = [delta_table([(s.trial.endpoint, each) for each in s.exchange.get("deltas", [])]) for s in sides]
    lines = [
        [(number, name, text) for number, *texts in own.to_numpy().tolist() for name, text in _filled(own, texts)]
        for own in tables
    ]
    pairs = enumerate(itertools.zip_longest(*lines)) if all(lines) else ()
    first = next((at for at, pair in pairs if len({each and each[1:] for each in pair}) > 1), None)
    columns: list[list[Block]] = []
    for own in lines:
        start = max(len(own) - _MOST_DELTAS if first is None else first - _MOST_DELTAS // 4, 0)
        rows: list[list[Line]] = [
            [[str(number)], [name], [Marked("", text) if at == first else code(text)]]
            for at, (number, name, text) in enumerate(own[start : start + _MOST_DELTAS], start)
        ]
        rest = [note(f"{len(rows)} of {len(own):,} are shown; deltas() has all.")] if len(rows) < len(own) else []
        columns.append([Grid(["delta", "adds to", "text"], rows), *rest] if rows else [])
    return columns


def _filled(table: pd.DataFrame, texts: list[Any]) -> list[tuple[str, str]]:
    return [(name, text) for name, text in zip(table.columns[1:], texts, strict=True) if text and isinstance(text, str)]


def _request(side: Side) -> str:
    request = without_instructions(side.exchange.get("request", {}))[0]
    return json_text({k: v for k, v in request.items() if not k.startswith("stream")}) if request else ""


def _texts(sides: list[Side], texts: list[str]) -> list[Block]:
    shown = map(marked_against, texts, reversed(texts))
    return _side_by_side(sides, [[Text([each])] if text else [] for text, each in zip(texts, shown, strict=True)])
