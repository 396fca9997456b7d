"""The verdict matrix: cases down, servers across."""

import textwrap

from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from evalkit.analysis.grouping import verdict_grid, without_controls
from evalkit.analysis.plots import figure
from evalkit.analysis.results import Results
from evalkit.analysis.tables import backend_note
from evalkit.core import InputError
from evalkit.pages.style import VERDICT_COLOURS, VERDICT_SIGNS

_MOST_COLUMNS, _MOST_WORDED_COLUMNS = 60, 10


def verdict_matrix(results: Results, title: str = "Verdicts", *, most_cases: int = 150) -> Figure:
    """One square for each case on each server. Past `most_cases`, those that fail most are shown."""
    if without_controls(results.trials).empty:
        raise InputError("there are no trials to draw")
    whole = verdict_grid(results.trials)
    telling = whole.isin(["fail", "error"]).sum(axis=1).nlargest(most_cases).index
    grid = whole.loc[whole.index.isin(telling)].iloc[:, :_MOST_COLUMNS]
    worded = len(grid.columns) <= _MOST_WORDED_COLUMNS
    note = backend_note(results.trials)
    if grid.isna().any(axis=None):
        note += " Blank: not run."
    if grid.shape != whole.shape:
        note += f" Shown: {len(grid)} of {len(whole):,} cases, and {grid.shape[1]} of {whole.shape[1]} servers."
    names = [textwrap.shorten(name, 60) if " " in name else name[:60] for name in grid.index]
    width = 0.6 + 0.068 * max(map(len, names)) + len(grid.columns) * (1.05 if worded else 0.3)
    with figure(title, note, (max(width, 6), 1.9 + len(grid) * (0.34 if worded else 0.19))) as drawing:
        axis = drawing.add_subplot()
        for y, line in enumerate(grid.to_numpy()):
            for x, verdict in enumerate(line):
                known = verdict in VERDICT_COLOURS
                colour = VERDICT_COLOURS[verdict] if known else "#F6F6F6"
                axis.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=colour, edgecolor="white", linewidth=1.5))
                if known:
                    ink = "white" if verdict in ("pass", "fail") else "black"
                    axis.text(x, y, verdict if worded else VERDICT_SIGNS[verdict], ha="center", va="center", color=ink)
        axis.set(xlim=(-0.5, grid.shape[1] - 0.5), ylim=(len(grid) - 0.5, -0.5))
        axis.set_yticks(range(len(grid)), names)
        headings = [
            "\n".join(textwrap.fill(label, 16, max_lines=5, break_long_words=False) for label in labels)
            if worded
            else " ".join(labels)[:60]
            for labels in grid.columns
        ]
        axis.set_xticks(range(grid.shape[1]), headings, rotation=0 if worded else 90, fontsize=8)
        axis.tick_params(length=0, labeltop=True, labelbottom=False)
        axis.spines[:].set_visible(False)
        if not worded:
            present = [verdict for verdict in VERDICT_SIGNS if grid.eq(verdict).any(axis=None)]
            keys = [
                Patch(color=VERDICT_COLOURS[verdict], label=f"{VERDICT_SIGNS[verdict]} {verdict}")
                for verdict in present
            ]
            axis.legend(handles=keys, ncols=len(keys), loc="upper right", bbox_to_anchor=(1, 0))
    return drawing
