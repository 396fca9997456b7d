"""Draws what `analysis/acceptance.py` works out."""

import itertools
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evalkit.analysis.acceptance import acceptance_frame, drafted_trials
from evalkit.analysis.plots import figure
from evalkit.analysis.results import Results
from evalkit.analysis.tables import backend_note
from evalkit.pages.style import PALETTE


def acceptance(results: Results, title: str = "Acceptance of draft tokens") -> Figure:
    """Acceptance by position and, given several draft lengths, the rate and mean accepted length against them."""
    trials = drafted_trials(results)
    frame = acceptance_frame(trials)
    colours, by_length = itertools.cycle(PALETTE), frame["draft length"].nunique() > 1
    note = f"{frame['drafts'].sum():,} drafts in {backend_note(trials)}"
    if (frame["grammar"] == "grammar").any():
        note += " vLLM counts a draft only up to the first token that a grammar forbids, which can raise its rate."
    with figure(title, note, (11 if by_length else 8.5, 3.8)) as drawing:
        *panels, position = drawing.subplots(1, 3 if by_length else 1, squeeze=False)[0]
        for (series, grammar), points in frame.groupby(["series", "grammar"]):
            look: dict[str, Any] = {"color": next(colours), "marker": "o", "markersize": 4}
            if grammar == "grammar":
                look |= {"marker": "s", "linestyle": "--", "fillstyle": "none", "markersize": 7}
            for panel, measure in zip(panels, ("rate", "mean accepted length"), strict=False):
                panel.plot(points["draft length"], points[measure], **look)
            shares, label = points["by position"].iloc[-1], ", ".join(filter(None, [str(series), str(grammar)]))
            position.plot(range(1, len(shares) + 1), shares, label=label, **look)
        theory = frame[frame["theory"].notna()]
        cross: dict[str, Any] = {"color": "k", "marker": "x", "markersize": 7, "linestyle": ""}
        longest: dict[Any, Any] = theory.groupby("accuracy")["draft length"].max().to_dict()
        if expected := [(at, chance**at) for chance, length in longest.items() for at in range(1, length + 1)]:
            position.plot(*zip(*expected, strict=True), label="theory, no grammar", **cross)
        if by_length:
            rate, length = panels
            rate.plot(theory["draft length"], theory["theory"], **cross)
            rate.set(title="Accepted, of tokens drafted", xlabel="draft length", ylim=(0, 1.04))
            length.set(title="Mean accepted length", xlabel="draft length", ylabel="tokens", ylim=(1, None))
        where = "position in the longest draft" if by_length else "position in the draft"
        position.set(title="Accepted at each position", xlabel=where, ylim=(0, 1.04))
        for axis in (*panels, position):
            axis.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            axis.grid(axis="y")
        for axis in (*panels[:1], position):
            axis.yaxis.set_major_formatter(PercentFormatter(1))
        position.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
    return drawing
