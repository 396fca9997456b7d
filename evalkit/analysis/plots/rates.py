"""How often cases pass, and which checks fail when they do not."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evalkit.analysis import rates
from evalkit.analysis.alike import case_sets
from evalkit.analysis.grouping import By, group_label, rate_groups, without_controls
from evalkit.analysis.plots import MOST_ROWS, figure, label_rows, row_colours, rows_size
from evalkit.analysis.results import Results
from evalkit.analysis.tables import backend_note
from evalkit.core import counted
from evalkit.pages.style import PALETTE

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


def _in_sets(
    results: Results, by: By, pool: By, table_of: Callable[..., pd.DataFrame]
) -> tuple[list[str], pd.DataFrame, str]:
    """The columns that make the groups, their table, and its note.

    With several sets of cases, each gets a line of its own, in which only `heading` is filled.
    """
    trials = without_controls(results.summary).reset_index(drop=True)
    columns, note = rate_groups(trials, by, pool), backend_note(trials)
    sets, parts = case_sets(trials, columns), list[pd.DataFrame]()
    shown = 0
    for each in sets:
        table = table_of(each.trials, columns, pool).astype(dict.fromkeys(columns, object)).assign(heading="")
        if shown and sum(map(len, parts)) + len(table) >= MOST_ROWS:
            break
        shown += 1
        parts += [pd.DataFrame({"heading": [each.label]})] if len(sets) > 1 and len(table) else []
        parts.append(table)
    if len(sets) > 1:
        note += " Compare only under one heading: its servers ran the same cases."
    if left_out := sum(each.left_out for each in sets):
        note += f" Left out, as only some servers judged them: {counted(left_out, 'case')}."
    if shown < len(sets):
        note += f" Shown: the largest {shown} of {len(sets):,} sets of cases."
    filled = [part.astype(object) for part in parts if len(part)] or parts[:1]
    return columns, pd.concat(filled, ignore_index=True), note


def _label_sets(axes: Axes, table: pd.DataFrame, left: Callable[[Any], str], right: Callable[[Any], str]) -> None:
    lines = table.to_dict("records")
    label_rows(axes, [x["heading"] or left(x) for x in lines], ["" if x["heading"] else right(x) for x in lines])
    for label, line in zip(axes.get_yticklabels(), lines, strict=True):
        label.set_fontweight("bold" if line["heading"] else "normal")


def validity(results: Results, by: By = None, pool: By = None) -> Figure:
    """The share of cases that pass in each group, with its Wilson interval and the cases set aside.

    Servers stand together only where they ran the same cases, and are rated on those that all of them judged.
    """
    columns, table, note = _in_sets(results, by, pool, rates.rates)
    note += " Bars are 95% Wilson intervals over cases."
    with figure(f"Cases that pass, by {', '.join(columns)}", note, rows_size(len(table))) as drawing:
        axes, rated = drawing.subplots(), table[table["heading"] == ""]
        colours = row_colours(rated, columns)
        low, rate, high = (rated[name].astype(float) * 100 for name in ("low", "rate", "high"))
        axes.hlines(rated.index, low, high, colours, linewidth=2, alpha=0.55)
        axes.scatter(rate, rated.index, color=colours, s=22, zorder=3)
        axes.set(xlim=(-2, 102), xlabel="% of the cases judged")
        _label_sets(axes, table, lambda line: group_label(line, columns), rates.describe_rate)
    return drawing


def failure_kinds(results: Results, by: By = None, pool: By = None) -> Figure:
    """For each group, the share of cases in which each check failed. A case may fail several."""
    columns, table, note = _in_sets(results, by, pool, rates.failures)
    failed = table[table["heading"] == ""]
    checks = sorted(set(failed["check"]))
    note += " A case may fail several checks."
    with figure(f"Failed checks, by {', '.join(columns)}", note, rows_size(len(table))) as drawing:
        axes = drawing.subplots()
        colours = [PALETTE[checks.index(check) % len(PALETTE)] for check in failed["check"]]
        axes.barh(failed.index, failed["share"].astype(float) * 100, color=colours, height=0.7)
        axes.set(xlabel="% of the cases judged", xlim=(0, None if checks else 100))
        _label_sets(
            axes,
            table,
            lambda line: f"{group_label(line, columns)}:  {line['check']}",
            lambda line: f"{line['failed']:,} of {line['cases']:,}",
        )
        if not checks:
            axes.text(0.5, 0.5, "No check failed", ha="center", transform=axes.transAxes)
    return drawing


def outcomes(results: Results, by: By = None, pool: By = None) -> Figure:
    """For each group, its cases by what the suite says happened, such as `too_loose` or `refused`."""
    trials = without_controls(results.summary)
    columns, backends = rate_groups(trials, by, pool), backend_note(trials)
    table = rates.outcomes(trials, columns, pool)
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
