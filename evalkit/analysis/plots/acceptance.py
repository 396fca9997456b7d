"""Acceptance of draft tokens, by draft length and by position."""

import itertools
import math
from typing import TYPE_CHECKING, Any

import pandas as pd

from evalkit.analysis.results import Results
from evalkit.analysis.style import PALETTE, figure
from evalkit.analysis.tables import AXES, Table, axis_label, backend_note, varying
from evalkit.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def expected_rate(accuracy: float, draft_length: int) -> float:
    """A draft token counts only if all before it were right, so position i is accepted with chance p^i."""
    return sum(accuracy**position for position in range(1, draft_length + 1)) / draft_length


def _drafted(results: Results) -> pd.DataFrame:
    trials = results.trials[results.trials["drafts"].fillna(0) > 0]
    if trials.empty:
        raise InputError("no trial drafted any tokens; run with speculation on, such as --spec 3")
    return trials


def _acceptance_frame(trials: pd.DataFrame) -> pd.DataFrame:
    axes = varying(trials, [axis for axis in AXES if axis != "spec"])
    keys = [trials[name] for name in [*axes, "draft_accuracy"]] + [trials["constraint"].notna(), trials["spec"]]
    lines = []
    values: Any
    for values, group in trials.groupby(keys, observed=True, dropna=False):
        accuracy, grammar, length = values[-3:]
        drafts, accepted = group["drafts"].sum(), group["accepted_tokens"].sum()
        counts: Any = group.get("accepted_by_position", [])
        by_position = [sum(column) / drafts for column in itertools.zip_longest(*counts, fillvalue=0)]
        scripted = pd.notna(accuracy)
        words = [*map(axis_label, axes, values), f"accuracy {accuracy:g}" if scripted else ""]
        lines.append(
            {
                "series": ", ".join(filter(None, words)),
                "grammar": "grammar" if grammar else "no grammar",
                "draft length": length or len(by_position),  # a deployment's own setting shows in its counters
                "drafts": drafts,
                "rate": accepted / max(group["draft_tokens"].sum(), 1),
                "theory": expected_rate(accuracy, length) if scripted and length and not grammar else math.nan,
                "mean accepted length": 1 + accepted / drafts,
                "by position": by_position,
            }
        )
    return pd.DataFrame(lines)


def acceptance_table(results: Results) -> Table:
    """Accepted over drafted tokens, by vLLM's counters. Mean accepted length counts the step's own token too."""
    trials = _drafted(results)
    frame = _acceptance_frame(trials)
    frame["by position"] = [" ".join(f"{share:.2f}" for share in shares) for shares in frame["by position"]]
    return Table(frame, backend_note(trials))


def acceptance(results: Results, title: str = "Acceptance of draft tokens") -> "Figure":
    """Acceptance rate and mean accepted length against draft length, and acceptance by position."""
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    trials = _drafted(results)
    frame = _acceptance_frame(trials)
    colours = itertools.cycle(PALETTE)
    with figure(title, f"{frame['drafts'].sum():,} drafts in {backend_note(trials)}", (11, 3.8)) as drawing:
        rate, length, position = drawing.subplots(1, 3)
        for (series, grammar), points in frame.groupby(["series", "grammar"]):
            look: dict[str, Any] = {"color": next(colours), "marker": "o", "markersize": 4}
            look |= (
                {"marker": "s", "linestyle": "--", "fillstyle": "none", "markersize": 7} if grammar == "grammar" else {}
            )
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
