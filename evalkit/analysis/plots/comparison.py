"""The change in each group's rate between two runs."""

from matplotlib.figure import Figure

from evalkit.analysis.compare.runs import Comparison
from evalkit.analysis.plots import figure, label_rows, rows_size
from evalkit.pages.style import VERDICT_COLOURS

_COLOURS = {"regression": VERDICT_COLOURS["fail"], "improvement": VERDICT_COLOURS["pass"]}


def changes(comparison: Comparison) -> Figure:
    """B's rate less A's in each group, with its paired interval."""
    table = comparison.groups
    lines = table.to_dict("records")
    several = table["servers"].nunique() > 1
    title = "Change in the cases that pass" + ("" if several else f": {lines[0]['servers'][:60]}")
    note = f"{comparison.note} Bars are paired 95% intervals, each taken alone."
    with figure(title, note, rows_size(len(lines))) as drawing:
        axes = drawing.subplots()
        colours = [_COLOURS.get(finding, "#777777") for finding in table["finding"]]
        axes.axvline(0, color="black", linewidth=0.8)
        axes.hlines(table.index, table["low"] * 100, table["high"] * 100, colours, linewidth=2, alpha=0.55)
        axes.scatter(table["change"] * 100, table.index, color=colours, s=22, zorder=3)
        axes.set_xlabel("B less A, in percentage points")
        names = [f"{line['servers'][:60]}  {line['group']}" if several else line["group"] for line in lines]
        counts = [
            f"{line['finding']}: {line['worse']:,} worse, {line['better']:,} better of {line['cases']:,}"
            + (f"; {line['set_aside']:,} set aside" if line["set_aside"] else "")
            for line in lines
        ]
        label_rows(axes, names, counts)
    return drawing
