"""Draws what `analysis/acceptance.py` works out."""

import itertools
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evalkit.analysis.acceptance import acceptance_frame, drafted_trials
from evalkit.analysis.plots import figure
from evalkit.analysis.results import Results
from evalkit.analysis.style import PALETTE
from evalkit.analysis.tables import backend_note


def acceptance(results: Results, title: str = "Acceptance of draft tokens") -> Figure:
    """Acceptance rate and mean accepted length against draft length, and acceptance by position."""
    trials = drafted_trials(results)
    frame = acceptance_frame(trials)
    colours = itertools.cycle(PALETTE)
    with figure(title, f"{frame['drafts'].sum():,} drafts in {backend_note(trials)}", (11, 3.8)) as drawing:
        rate, length, position = drawing.subplots(1, 3)
        for (series, grammar), points in frame.groupby(["series", "grammar"]):
            look: dict[str, Any] = {"color": next(colours), "marker": "o", "markersize": 4}
            if grammar == "grammar":
                look |= {"marker": "s", "linestyle": "--", "fillstyle": "none", "markersize": 7}
            label = ", ".join(filter(None, [str(series), str(grammar)]))
            rate.plot(points["draft length"], points["rate"], **look)
            length.plot(points["draft length"], points["mean accepted length"], label=label, **look)
            shares = points["by position"].iloc[-1]
            position.plot(range(1, len(shares) + 1), shares, **look)
        handles = length.get_legend_handles_labels()[0]
        if frame["theory"].notna().any():
            handles += rate.plot(frame["draft length"], frame["theory"], "kx", markersize=7, label="theory, no grammar")
        rate.set(title="Accepted, of tokens drafted", xlabel="draft length", ylim=(0, 1.04))
        length.set(title="Mean accepted length", xlabel="draft length", ylabel="tokens", ylim=(1, None))
        position.set(title="Accepted at each position", xlabel="position in the longest draft", ylim=(0, 1.04))
        for axis in (rate, length, position):
            axis.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            axis.grid(axis="y")
        for axis in (rate, position):
            axis.yaxis.set_major_formatter(PercentFormatter(1))
        position.legend(handles=handles, loc="upper left", bbox_to_anchor=(1.02, 1))
    return drawing
