"""Draws what `analysis/context.py` works out."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evalkit.analysis.context import context_points, find_drop
from evalkit.analysis.plots import figure
from evalkit.analysis.results import Results
from evalkit.analysis.statistics import wilson_interval
from evalkit.analysis.tables import backend_note


def context_rates(results: Results, title: str = "Pass rate by prompt length") -> Figure:
    """Pass rate with 95% Wilson intervals at each length. A band marks a significant drop."""
    frame = context_points(results.trials)
    note = f"{backend_note(results.trials)} Bars: 95% Wilson intervals. Not judged: {frame['not judged'].sum()}."
    with figure(title, note, (8, 4.2)) as drawing:
        axis = drawing.add_subplot()
        for series, points in frame[frame["passed"] + frame["failed"] > 0].groupby("series", sort=False):
            totals = points["passed"] + points["failed"]
            (line,) = axis.plot(
                points["tokens"], points["passed"] / totals, "o-", label=f"{series} (n = {totals.sum()})"
            )
            lows, highs = zip(*map(wilson_interval, points["passed"], totals), strict=True)
            axis.vlines(points["tokens"], lows, highs, color=line.get_color(), alpha=0.6)
            if drop := find_drop(points):
                where = f"drop between {drop.last_good:,} and {drop.first_bad:,}"
                axis.axvspan(drop.last_good, drop.first_bad, color=line.get_color(), alpha=0.12, label=where)
        lengths = sorted(frame["tokens"].unique())
        axis.set(xscale="log", xlabel="prompt tokens (log scale)", ylabel="pass rate", ylim=(-0.04, 1.04))
        axis.set_xticks(lengths, [f"{length:,}" for length in lengths], rotation=45 if len(lengths) > 8 else 0)
        axis.minorticks_off()
        axis.yaxis.set_major_formatter(PercentFormatter(1))
        axis.grid(axis="y")
        axis.legend(loc="lower left")
    return drawing
