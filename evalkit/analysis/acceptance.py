"""Acceptance of draft tokens, by draft length and by position."""

import itertools
import math
from typing import Any

import pandas as pd

from evalkit.analysis.grouping import varying
from evalkit.analysis.results import Results
from evalkit.analysis.tables import Table, backend_note
from evalkit.core import InputError, axis_label


def expected_rate(accuracy: float, draft_length: int) -> float:
    """A draft token counts only if all before it were right, so position i is accepted with chance p^i."""
    return sum(accuracy**position for position in range(1, draft_length + 1)) / draft_length


def drafted_trials(results: Results) -> pd.DataFrame:
    trials = results.trials[results.trials["drafts"].fillna(0) > 0]
    if trials.empty:
        raise InputError("no trial drafted any tokens; run with speculation on, such as --spec 3")
    return trials


def acceptance_frame(trials: pd.DataFrame) -> pd.DataFrame:
    axes = [axis for axis in varying(trials) if axis != "spec"]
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
                "accuracy": accuracy,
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
    trials = drafted_trials(results)
    frame = acceptance_frame(trials).drop(columns="accuracy")  # the series names it
    frame["by position"] = [" ".join(f"{share:.2f}" for share in shares) for shares in frame["by position"]]
    return Table(frame, backend_note(trials))
