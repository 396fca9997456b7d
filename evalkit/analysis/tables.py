"""Verdicts and traces as tables that read well in a notebook or a terminal."""

import html
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from evalkit.analysis.frames import NO_PATCH
from evalkit.analysis.style import VERDICT_TINTS
from evalkit.core.verdicts import overall
from evalkit.endpoints.reply import Reply, read_reply
from evalkit.endpoints.values import quoted
from evalkit.formats.case import Endpoint

AXES = ("build", "patches", "model", "backend", "spec", "spec_method", "hardware", "options")


def varying(trials: pd.DataFrame, axes: Sequence[str] = AXES) -> list[str]:
    return [axis for axis in axes if trials[axis].nunique(dropna=False) > 1]


def axes_within_cases(trials: pd.DataFrame) -> list[str]:
    """The axes on which one case was run several ways. A model that each case merely brings along is none."""
    return [
        axis
        for axis in varying(trials)
        if axis in ("build", "patches") or trials.groupby("case", observed=True)[axis].nunique(dropna=False).max() > 1
    ]


def axis_label(axis: str, value: Any) -> str:
    if axis == "patches":
        return "no patch" if value == NO_PATCH else f"+{value}"
    if axis == "spec":
        return f"spec {value}" if value else "spec off"
    if axis == "options":
        return "default options" if value == "{}" else str(value)
    return "" if pd.isna(value) else str(value)


def group_label(line: Mapping[Any, Any], columns: Sequence[str]) -> str:
    def word(column: str) -> str:
        if column == "stream":
            return "streamed" if line[column] else "plain"
        if pd.isna(line[column]):
            return f"no {column}"
        named = column in AXES or isinstance(line[column], str)
        return axis_label(column, line[column]) if named else f"{column} {line[column]}"

    text = "  ".join(map(word, columns))
    return text if len(text) <= 70 else f"{text[:69]}…"


def backend_note(trials: pd.DataFrame) -> str:
    """Says how many trials stand behind a table or plot, and what made their tokens."""
    if trials.empty:
        return "No trials."
    backends = ", ".join(sorted(trials["backend"].unique()))
    cases = trials["case"].nunique()
    note = (
        f"{len(trials):,} trial{'s' * (len(trials) != 1)} of {cases:,} case{'s' * (cases != 1)}; backend: {backends}."
    )
    if trials["scripted"].any():
        note += " A script shows what the server does if a model writes it, not how often one does."
    return note


def verdict_table(trials: pd.DataFrame) -> pd.DataFrame:
    """One line for each case on each cell. `trials` must have been loaded with text."""
    keys = ["case", "build", "patches", *varying(trials, AXES[2:])]
    lines = []
    for values, group in trials.groupby(keys, observed=True, dropna=False, sort=False):
        verdict = overall(group["verdict"])
        telling = group[group["verdict"] == verdict].iloc[0]
        checks = dict.fromkeys(name for names in group["failed_checks"] for name in names.split(", ") if name)
        lines.append(
            dict(zip(keys, values, strict=True))
            | {"role": "control" if group["control"].all() else "case"}
            | {
                mode: _tally(group.loc[group["stream"] == (mode == "streamed"), "verdict"])
                for mode in ("plain", "streamed")
            }
            | {"tokens": telling["completion_tokens"], "failed checks": ", ".join(checks), "why": telling["reason"]}
        )
    return pd.DataFrame(lines)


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
        lines.append(
            {
                "tokens": f"{positions[0]}–{positions[-1]}" if len(positions) > 1 else str(positions[0]),
                "grammar": "on" if grammar else "off",
                "wanted": "(the same)" if wanted == written else _visible("".join(wanted)),
                "written": _visible("".join(written)),
            }
        )
    return pd.DataFrame(lines, columns=["tokens", "grammar", "wanted", "written"])


def delta_table(events: Sequence[tuple[Endpoint, Any]]) -> pd.DataFrame:
    """Text is quoted, so that white space shows."""
    lines = []
    for number, (endpoint, event) in enumerate(events):
        try:
            part = read_reply(endpoint, [event])
        except (LookupError, TypeError, AttributeError):
            part = Reply(error=f"malformed: {quoted(event)}")
        texts = [
            part.reasoning,
            part.content,
            *("".join(vars(c)[k] for c in part.tool_calls) for k in ("name", "arguments")),
        ]
        lines.append([number, *(quoted(text) if text else "" for text in texts), part.error or part.finish_reason])
    return pd.DataFrame(lines, columns=["delta", "reasoning", "content", "call", "arguments", "end"])


def _visible(text: str, limit: int = 400) -> str:
    text = text.replace("\n", "⏎")
    return text if len(text) <= limit else f"{text[: limit // 2]} … {text[-limit // 2 :]}"


class Table:
    """A data frame that shows whole and wrapped, with every cell as text."""

    def __init__(self, frame: pd.DataFrame, caption: str = "", limit: int = 200) -> None:
        self.frame = frame
        self._shown = frame.head(limit).astype(object).fillna("")
        self._caption = caption + f" (first {limit} of {len(frame):,} lines)" * (len(frame) > limit)

    def __repr__(self) -> str:
        return f"{self._caption}\n{self._shown.to_string(index=False)}"

    def _repr_html_(self) -> str:
        head = "".join(f'<th style="text-align:left">{html.escape(str(name))}</th>' for name in self._shown)
        body = "".join(f"<tr>{''.join(map(_cell, line))}</tr>" for line in self._shown.itertuples(index=False))
        caption = f'<caption style="text-align:left;caption-side:top">{html.escape(self._caption)}</caption>'
        # The class keeps MathJax from reading a model's dollar signs as mathematics.
        opening = '<table class="tex2jax_ignore mathjax_ignore" style="table-layout:auto">'
        return f"{opening}{caption}<tr>{head}</tr>{body}</table>"


def _cell(value: object) -> str:
    text = f"{value:.3g}" if isinstance(value, float) and abs(value) < 1000 else str(value)
    tint = VERDICT_TINTS.get(text.split(" ")[0]) if len(text) < 24 else None
    style = "text-align:left;max-width:40em;white-space:" + ("pre-wrap;min-width:14em" if len(text) > 36 else "pre")
    return f'<td style="{style}{f";background:{tint};color:#000" if tint else ""}">{html.escape(text)}</td>'
