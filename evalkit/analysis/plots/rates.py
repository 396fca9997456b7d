"""How often cases pass, and which checks fail when they do not."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from evalkit.analysis import rates
from evalkit.analysis.results import Results
from evalkit.analysis.style import PALETTE, figure
from evalkit.analysis.tables import backend_note, group_label
from evalkit.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_ROWS = 150
# Blues are right, warm colours are wrong, and the rest say nothing of the grammar.
_OUTCOME_COLOURS = {
    **dict.fromkeys(("allowed", "full_marks", "pass"), "#0072B2"),
    **dict.fromkeys(("blocked", "half_marks"), "#56B4E9"),
    **dict.fromkeys(("too_loose", "no_marks"), "#D55E00"),
    "too_tight": "#E69F00",
    "fail": "#000000",
    "order_or_space": "#009E73",
    **dict.fromkeys(("cut_off", "script_blocked", "inconclusive"), "#F0E442"),
    **dict.fromkeys(("refused", "unsupported"), "#BBBBBB"),
    "error": "#CC79A7",
}


def rows_size(count: int) -> tuple[float, float]:
    """The size of a figure with one row for each group."""
    if count > MOST_ROWS:
        raise InputError(f"{count:,} groups are more than the {MOST_ROWS} that a plot can show; group by less")
    return 8.5, 1.5 + 0.24 * max(count, 2)


def label_rows(axes: "Axes", left: Sequence[str], right: Sequence[str] = ()) -> None:
    axes.set_yticks(range(len(left)), left)
    axes.set_ylim(max(len(left), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    if right:
        side = axes.secondary_yaxis("right")
        side.set_yticks(range(len(right)), right, fontsize=8)
        side.tick_params(length=0)
        side.spines["right"].set_visible(False)


def row_colours(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """With several columns, the last one picks the colour, which lets the eye pair the rows."""
    codes = pd.factorize(table[columns[-1]], use_na_sentinel=False)[0]
    return [PALETTE[code % 6 if len(columns) > 1 else 0] for code in codes]


def validity(results: Results, by: rates.By = None) -> "Figure":
    """The share of cases that pass in each group, with its Wilson interval and the cases set aside."""
    trials = rates.without_controls(results.summary)
    columns = rates.grouping(trials, by)
    table = rates.rates(trials, columns)
    lines = table.to_dict("records")
    note = f"{backend_note(trials)} Bars are 95% Wilson intervals over cases."
    with figure(f"Cases that pass, by {', '.join(columns)}", note, rows_size(len(lines))) as drawing:
        axes = drawing.subplots()
        colours = row_colours(table, columns)
        axes.hlines(table.index, table["low"] * 100, table["high"] * 100, colours, linewidth=2, alpha=0.55)
        axes.scatter(table["rate"] * 100, table.index, color=colours, s=22, zorder=3)
        axes.set(xlim=(-2, 102), xlabel="% of the cases judged")
        label_rows(axes, [group_label(line, columns) for line in lines], [rates.describe_rate(line) for line in lines])
    return drawing


def failure_kinds(results: Results, by: rates.By = None) -> "Figure":
    """For each group, the share of cases in which each check failed. A case may fail several."""
    trials = rates.without_controls(results.summary)
    columns = rates.grouping(trials, by)
    table = rates.failures(trials, columns)
    lines = table.to_dict("records")
    checks = sorted(set(table["check"]))
    note = f"{backend_note(trials)} A case may fail several checks."
    with figure(f"Failed checks, by {', '.join(columns)}", note, rows_size(len(lines))) as drawing:
        axes = drawing.subplots()
        colours = [PALETTE[checks.index(check) % len(PALETTE)] for check in table["check"]]
        axes.barh(table.index, table["share"] * 100, color=colours, height=0.7)
        axes.set(xlabel="% of the cases judged", xlim=(0, None if lines else 100))
        names = [f"{group_label(line, columns)}:  {line['check']}" for line in lines]
        label_rows(axes, names, [f"{line['failed']:,} of {line['cases']:,}" for line in lines])
        if not lines:
            axes.text(0.5, 0.5, "No check failed", ha="center", transform=axes.transAxes)
    return drawing


def outcomes(results: Results, by: rates.By = None) -> "Figure":
    """For each group, its cases by what the suite says happened, such as `too_loose` or `refused`."""
    trials = rates.without_controls(results.summary)
    columns = rates.grouping(trials, by)
    table = rates.outcomes(trials, columns)
    lines = table.to_dict("records")
    width, height = rows_size(len(lines))
    with figure(f"Outcomes, by {', '.join(columns)}", backend_note(trials), (width, height + 0.3)) as drawing:
        axes = drawing.subplots()
        left = table["cases"] * 0.0
        for name in filter(table.columns.__contains__, _OUTCOME_COLOURS):
            share = table[name] / table["cases"] * 100
            axes.barh(table.index, share, 0.75, left, color=_OUTCOME_COLOURS[name], label=name.replace("_", " "))
            left = left + share
        axes.set(xlim=(0, 100), xlabel="% of the cases")
        if lines:
            axes.legend(ncols=6, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, fontsize=8)
        label_rows(axes, [group_label(line, columns) for line in lines], [f"n = {x['cases']:,}" for x in lines])
    return drawing
