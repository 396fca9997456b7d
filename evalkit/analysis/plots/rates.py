"""How often cases pass, and which checks fail when they do not."""

from collections.abc import Callable

import pandas as pd
from matplotlib.figure import Figure

from evalkit.analysis import rates
from evalkit.analysis.grouping import By, group_label, grouping, without_controls
from evalkit.analysis.plots import figure, label_rows, row_colours, rows_size
from evalkit.analysis.results import Results
from evalkit.analysis.style import PALETTE
from evalkit.analysis.tables import backend_note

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


def _grouped(results: Results, by: By, table_of: Callable[..., pd.DataFrame]) -> tuple[list[str], pd.DataFrame, str]:
    """The columns that make the groups, their table, and the note on the backend."""
    trials = without_controls(results.summary)
    return (columns := grouping(trials, by)), table_of(trials, columns), backend_note(trials)


def validity(results: Results, by: By = None) -> Figure:
    """The share of cases that pass in each group, with its Wilson interval and the cases set aside."""
    columns, table, backends = _grouped(results, by, rates.rates)
    lines = table.to_dict("records")
    note = f"{backends} Bars are 95% Wilson intervals over cases."
    with figure(f"Cases that pass, by {', '.join(columns)}", note, rows_size(len(lines))) as drawing:
        axes = drawing.subplots()
        colours = row_colours(table, columns)
        axes.hlines(table.index, table["low"] * 100, table["high"] * 100, colours, linewidth=2, alpha=0.55)
        axes.scatter(table["rate"] * 100, table.index, color=colours, s=22, zorder=3)
        axes.set(xlim=(-2, 102), xlabel="% of the cases judged")
        label_rows(axes, [group_label(line, columns) for line in lines], [rates.describe_rate(line) for line in lines])
    return drawing


def failure_kinds(results: Results, by: By = None) -> Figure:
    """For each group, the share of cases in which each check failed. A case may fail several."""
    columns, table, backends = _grouped(results, by, rates.failures)
    lines = table.to_dict("records")
    checks = sorted(set(table["check"]))
    note = f"{backends} A case may fail several checks."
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


def outcomes(results: Results, by: By = None) -> Figure:
    """For each group, its cases by what the suite says happened, such as `too_loose` or `refused`."""
    columns, table, backends = _grouped(results, by, rates.outcomes)
    lines = table.to_dict("records")
    width, height = rows_size(len(lines))
    with figure(f"Outcomes, by {', '.join(columns)}", backends, (width, height + 0.3)) as drawing:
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
