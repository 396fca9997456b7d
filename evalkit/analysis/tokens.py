"""Tokens spent by each case, against its control's."""

import pandas as pd

from evalkit.analysis.alike import versions
from evalkit.analysis.grouping import axes_within_cases
from evalkit.analysis.results import Results
from evalkit.analysis.tables import Table, backend_note
from evalkit.core import InputError, axis_label, overall


def token_frame(trials: pd.DataFrame) -> pd.DataFrame:
    trials = trials[~trials["control"] & trials["completion_tokens"].notna()]
    if trials.empty:
        raise InputError("no trial has a token count")
    axes = axes_within_cases(trials)
    # An edited case is another case: its bars must not read as one case on several servers.
    names = trials["case"].astype(str) + versions(trials).map(lambda number: f" (version {number})" if number else "")
    groups = trials.assign(case=names).astype({"verdict": str}).groupby(["case", *axes], observed=True, dropna=False)
    frame = groups.agg(
        verdict=("verdict", overall),
        turns=("turns", "mean"),
        tokens=("completion_tokens", "mean"),
        control=("control_tokens", "mean"),
        kind=("blowup", "first"),
    ).astype({"turns": float, "tokens": float, "control": float})
    frame.insert(0, "server", [" ".join(map(axis_label, axes, values[1:])) for values in frame.index])
    frame.insert(5, "ratio", frame["tokens"] / frame["control"].where(frame["control"] > 0))
    return frame.reset_index(level="case").reset_index(drop=True)


def token_table(results: Results) -> Table:
    """Mean completion tokens for each case on each server, their ratio to the control's, and the kind of blowup."""
    return Table(token_frame(results.trials), backend_note(results.trials))
