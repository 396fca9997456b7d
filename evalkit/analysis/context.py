"""Pass rate against prompt length, and where it drops."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from evalkit.analysis.grouping import varying
from evalkit.analysis.results import Results
from evalkit.analysis.tables import Table, backend_note
from evalkit.core import InputError, axis_label

_SIGNIFICANCE = 0.05


class Drop(NamedTuple):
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
        rates = before[0] / before.sum(), after[0] / after.sum()
        drops.append(Drop(lengths[split - 1], lengths[split], *rates, p_value))
    return min((drop for drop in drops if drop.p_value < _SIGNIFICANCE), key=lambda drop: drop.p_value, default=None)


def context_points(trials: pd.DataFrame) -> pd.DataFrame:
    """A sample is one case sent once in both modes. A script gives the same reply each time, so it counts once."""
    if "base_case" not in trials:
        raise InputError("no case was run at several lengths; see Case.at_prompt_tokens")
    trials = trials[trials["base_case"].notna() & ~trials["control"] & ~(trials["scripted"] & (trials["repeat"] > 0))]
    axes = varying(trials)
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
    for series, points in context_points(results.trials).groupby("series", sort=False):
        finding = "no significant drop"
        if drop := find_drop(points):
            finding = (
                f"drops from {drop.rate_before:.0%} to {drop.rate_after:.0%} "
                f"between {drop.last_good:,} and {drop.first_bad:,} prompt tokens (p = {drop.p_value:.2g})"
            )
        lines.append({"series": series, "finding": finding, **points[["passed", "failed", "not judged"]].sum()})
    return Table(pd.DataFrame(lines), backend_note(results.trials))
