"""Verdicts and traces as tables that read well in a notebook or a terminal."""

import itertools
from collections.abc import Sequence
from typing import Any

import pandas as pd

from evalkit.analysis.grouping import varying
from evalkit.analysis.rates import notes_on_verdicts
from evalkit.core import BY_WEIGHT, axis_label, axis_word, counted, overall
from evalkit.core.notebook import in_notebook, with_parameters
from evalkit.pages.html import as_output
from evalkit.pages.model import Block, Grid, Line, Piece, note
from evalkit.pages.text import as_text
from evalkit.protocol.endpoints import ENDPOINTS, quoted

_SHORT_TABLE, _MOST_LINES = 20, 200
SHARES = (
    "rate",
    "theory",
    "rate_a",
    "rate_b",
    "low",
    "high",
    "share",
    "change",
)  # columns that are shown as percentages


def backend_note(trials: pd.DataFrame) -> str:
    """Says how many trials stand behind a table or plot, and what made their tokens."""
    if trials.empty:
        return "No trials."
    backends = ", ".join(sorted(trials["backend"].unique()))
    note = f"{counted(len(trials), 'trial')} of {counted(trials['case'].nunique(), 'case')}; backend: {backends}."
    if trials["scripted"].any():
        note += " A script shows what the server does if a model writes it, not how often one does."
    elif (trials["backend"].isin(["url", "native"]) & trials["endpoint"].isin(["chat", "completions"])).any():
        note += " To see a vLLM's tokens, evalkit adds return_token_ids to chat and completions requests."
    return note


def verdict_table(trials: pd.DataFrame) -> pd.DataFrame:
    """One line for each case on each cell. `trials` must have been loaded with text."""
    keys = list(dict.fromkeys(["case", "build", "patches", *varying(trials)]))
    lines = []
    for values, group in trials.groupby(keys, observed=True, dropna=False, sort=False):
        verdict = overall(group["verdict"])
        telling = group[group["verdict"] == verdict].iloc[0]
        checks = dict.fromkeys(name for names in group["failed_checks"] for name in names.split(", ") if name)
        lines.append(
            dict(zip(keys, values, strict=True))
            | {"role": "control" if group["control"].all() else "case"}
            | {
                "plain": _tally(group["verdict"][~group["stream"]]),
                "streamed": _tally(group["verdict"][group["stream"]]),
            }
            | {"tokens": telling["completion_tokens"], "failed checks": ", ".join(checks), "why": telling["reason"]}
        )
    return pd.DataFrame(lines)


def verdict_blocks(trials: pd.DataFrame, earlier: pd.DataFrame | None = None) -> list[Block]:
    """What all lines share goes below the table, so that the reason has room. Failures come first in a long one."""
    table, axes = verdict_table(trials), varying(trials)
    if len(table) > _SHORT_TABLE:
        table = table.sort_values("why", key=lambda why: why == "", kind="stable")
    before = {} if earlier is None else dict(iter(earlier.groupby("case", observed=True)["verdict"]))
    rows: list[list[Line]] = []
    for line in table.head(_MOST_LINES).to_dict("records"):
        row: list[Line] = [[line["case"], *[Piece("(control)", style="note")] * (line["role"] == "control")]]
        row += [[axis_label(axis, line[axis])] for axis in axes]
        row += [_cell(_tally(before[line["case"]]) if line["case"] in before else "-")] if before else []
        checks = [Piece(f"{line['failed checks']}:", style="strong")] if line["failed checks"] else []
        why = line["why"] if checks or not in_notebook() else with_parameters(line["why"])
        rows.append([*row, *(_cell(line[key]) for key in ("plain", "streamed", "tokens")), [*checks, why]])
    shared = [axis for axis in ("build", "patches", "model", "frontend", "spec") if axis not in axes]
    server = " ".join(filter(None, (axis_word(axis, trials[axis].iloc[0]) for axis in shared)))
    notes = [f"On {server}." if server else "", backend_note(trials), *notes_on_verdicts(trials)]
    notes += [f"These are the first {_MOST_LINES} of {len(table):,} lines."] * (len(table) > _MOST_LINES)
    heading = ["case", *axes, *["before"] * bool(before), "plain", "streamed", "tokens", "why"]
    return [Grid(heading, rows), note(" ".join(filter(None, notes)))]


def _tally(verdicts: "pd.Series[Any]") -> str:
    if verdicts.empty:
        return "-"
    verdict = overall(verdicts)
    count = int((verdicts == verdict).sum())
    return verdict if count == len(verdicts) else f"{verdict} {count}/{len(verdicts)}"


def trace_table(trace: dict[str, Any]) -> pd.DataFrame:
    """A trace in stretches: a new line starts where the grammar switches, or overrules the model."""
    tokens = zip(itertools.count(), trace["grammar"], trace["wanted"], trace["written"], strict=False)
    lines = []
    for (grammar, _), stretch in itertools.groupby(tokens, lambda t: (t[1], t[2] != t[3] and t[0] + 1)):
        positions, _, wanted, written = zip(*stretch, strict=True)
        span = f"{positions[0]}–{positions[-1]}" if len(positions) > 1 else str(positions[0])
        instead_of = "(the same)" if wanted == written else _visible("".join(wanted))
        if positions[0] in trace.get("bent", ()):
            instead_of += " (white space was written)" if written[0].isspace() else " (white space was skipped)"
        lines.append([span, "on" if grammar else "off", instead_of, _visible("".join(written))])
    return pd.DataFrame(lines, columns=["tokens", "grammar", "wanted", "written"])


def delta_table(events: Sequence[tuple[str, Any]]) -> pd.DataFrame:
    """Text is quoted, so that white space shows."""
    lines = []
    for number, (endpoint, event) in enumerate(events):
        part = ENDPOINTS[endpoint].read_alone(event)
        calls = part.tool_calls
        texts = [part.reasoning, part.content, "".join(c.name for c in calls), "".join(c.arguments for c in calls)]
        lines.append([number, *(quoted(text) if text else "" for text in texts), part.error or part.finish_reason])
    return pd.DataFrame(lines, columns=["delta", "reasoning", "content", "call", "arguments", "end"])


def _visible(text: str, limit: int = 400) -> str:
    text = text.replace("\n", "⏎")
    return text if len(text) <= limit else f"{text[: limit // 2]} … {text[-limit // 2 :]}"


class Shown:
    """Displays its blocks: as HTML in a notebook, and as text anywhere else."""

    def _blocks(self) -> list[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_output(self._blocks())


class Blocks(Shown):
    def __init__(self, blocks: list[Block]) -> None:
        self._given = blocks

    def _blocks(self) -> list[Block]:
        return self._given


class Table(Shown):
    """A data frame that shows whole and wrapped, with every cell as text."""

    def __init__(self, frame: pd.DataFrame, caption: str = "", limit: int = _MOST_LINES) -> None:
        self.frame, self._limit = frame, limit
        self._caption = f"{caption} (first {limit} of {len(frame):,} lines)" if len(frame) > limit else caption

    def _blocks(self) -> list[Block]:
        shown = self.frame.head(self._limit)
        percent = {
            name: shown[name].map("{:.1%}".format, na_action="ignore")
            for name in SHARES
            if name in shown and shown[name].dtype.kind == "f"
        }
        rows = [list(map(_cell, line)) for line in shown.assign(**percent).astype(object).itertuples(index=False)]
        grid = [Grid(list(map(str, self.frame)), rows)] if rows else []
        return [*grid, *([note(self._caption)] if self._caption else [])]


class Frame(pd.DataFrame):
    """A data frame that a notebook shows as it does evalkit's other tables, with rates as percentages."""

    @property
    def _constructor(self) -> type["Frame"]:
        return Frame

    def _repr_html_(self) -> str | None:
        if self.empty or self.columns.nlevels > 1 or not self.columns.is_unique:
            return None
        plain = pd.DataFrame(self)
        is_numbered = self.index.names == [None] and self.index.dtype.kind == "i"
        return Table(plain if is_numbered else plain.reset_index(allow_duplicates=True))._repr_html_()


class ShownAsTable(Shown):
    def table(self) -> Table:
        raise NotImplementedError

    def _blocks(self) -> list[Block]:
        return self.table()._blocks()


def _cell(value: Any) -> Line:
    value = "" if value is None or value is pd.NA or value != value else value
    text = f"{value:.3g}" if isinstance(value, float) and abs(value) < 1000 else str(value)
    return [Piece(text, verdict=word) if len(text) < 24 and (word := text.split(" ")[0]) in BY_WEIGHT else text]
