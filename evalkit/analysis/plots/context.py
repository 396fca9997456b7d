"""Pass rate against prompt length, and where it drops."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from evalkit.analysis.results import Results
from evalkit.analysis.statistics import wilson_interval
from evalkit.analysis.style import figure
from evalkit.analysis.tables import AXES, Table, axis_label, backend_note, varying
from evalkit.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Drop:
    last_good: int
    first_bad: int
    rate_before: float
    rate_after: float
    p_value: float


def find_drop(points: pd.DataFrame) -> Drop | None:
    """The split into shorter and longer prompts that Fisher's exact test finds clearest, if any is significant.

    `points` has `tokens`, `passed` and `failed`. The p-value is multiplied by the number of splits tried.
    """
    from scipy.stats import fisher_exact

    points = points[points["passed"] + points["failed"] > 0].sort_values("tokens")
    counts, lengths = points[["passed", "failed"]].to_numpy(), points["tokens"].tolist()
    drops = []
    for split in range(1, len(points)):
        before, after = counts[:split].sum(axis=0), counts[split:].sum(axis=0)
        p_value = float(fisher_exact(np.array([before, after]), alternative="greater").pvalue) * (len(points) - 1)
        drops.append(
            Drop(lengths[split - 1], lengths[split], before[0] / before.sum(), after[0] / after.sum(), p_value)
        )
    return min((drop for drop in drops if drop.p_value < _SIGNIFICANCE), key=lambda drop: drop.p_value, default=None)


def _points(trials: pd.DataFrame) -> pd.DataFrame:
    """A sample is one case sent once in both modes. A script gives the same reply each time, so it counts once."""
    if "base_case" not in trials:
        raise InputError("no case was run at several lengths; see Case.at_prompt_tokens")
    trials = trials[trials["base_case"].notna() & ~trials["control"] & ~(trials["scripted"] & (trials["repeat"] > 0))]
    axes = varying(trials, AXES)
    marks = trials.assign(
        series=[" ".join(map(axis_label, axes, row)) or "all cases" for row in trials[axes].to_numpy()],
        tokens=trials["case"].astype(str).str.rsplit("@").str[-1].astype(int),
        passed=trials["verdict"] == "pass",
        failed=trials["verdict"] == "fail",
    )
    samples = marks.groupby(["series", "tokens", "case", "repeat"], observed=True).agg(
        {"passed": "all", "failed": "any"}
    )
    samples["not judged"] = ~(samples["passed"] | samples["failed"])
    return samples.groupby(["series", "tokens"]).sum().reset_index()


def context_drops(results: Results) -> Table:
    """For each server, the two lengths between which the pass rate drops."""
    lines = []
    for series, points in _points(results.trials).groupby("series", sort=False):
        finding = "no significant drop"
        if drop := find_drop(points):
            finding = (
                f"drops from {drop.rate_before:.0%} to {drop.rate_after:.0%} "
                f"between {drop.last_good:,} and {drop.first_bad:,} prompt tokens (p = {drop.p_value:.2g})"
            )
        lines.append({"series": series, "finding": finding, **points[["passed", "failed", "not judged"]].sum()})
    return Table(pd.DataFrame(lines), backend_note(results.trials))


def context_rates(results: Results, title: str = "Pass rate by prompt length") -> "Figure":
    """Pass rate with 95% Wilson intervals at each length. A band marks a significant drop."""
    from matplotlib.ticker import PercentFormatter

    frame = _points(results.trials)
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
        axis.set_xticks(lengths, [f"{length:,}" for length in lengths], rotation=45 * (len(lengths) > 8))
        axis.minorticks_off()
        axis.yaxis.set_major_formatter(PercentFormatter(1))
        axis.grid(axis="y")
        axis.legend(loc="lower left")
    return drawing
