"""Which trials belong together, what each group is called, and its verdict. Every table, plot and report asks here."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from evalkit.analysis.frames import build_order
from evalkit.core import AXES, BY_WEIGHT, InputError, axis_label, axis_word, suggestion

By = str | Sequence[str] | None
Heading = tuple[str, ...]


def varying(trials: pd.DataFrame, within: Sequence[str] = ()) -> list[str]:
    """The axes that tell the servers apart. `cell` is added if two read the same, so that none are ever pooled."""
    servers = trials[list(dict.fromkeys([*within, *AXES, "cell"]))].drop_duplicates([*within, "cell"])
    axes = [axis for axis in AXES if servers[axis].nunique(dropna=False) > 1]
    return [*axes, "cell"] if servers.duplicated([*within, *AXES]).any() else axes


def axes_within_cases(trials: pd.DataFrame) -> list[str]:
    """The build, and each axis on which some case ran with more than one value.

    Cases for different models thus share a column, unless one of them ran on several models.
    """
    servers = trials.drop_duplicates(["case", "cell"])
    by_case = servers.groupby("case", observed=True)
    axes = [
        axis
        for axis in varying(servers, ["case"])
        if axis in ("patches", "backend", "frontend", "url") or by_case[axis].nunique(dropna=False).max() > 1
    ]
    return list(dict.fromkeys(["build", *axes]))


def grouping(trials: pd.DataFrame, by: By) -> list[str]:
    """The columns that `by` names. Left out, the axes that vary."""
    if not by:
        return varying(trials) or ["build"]
    columns = [by] if isinstance(by, str) else list(dict.fromkeys(by))
    for column in columns:
        if column == "verdict":
            raise InputError("a rate cannot be grouped by verdict")
        if column not in trials:
            raise InputError(f"results have no column {column!r}{suggestion(column, trials.columns)}")
    return columns


def rate_groups(trials: pd.DataFrame, by: By, pool: By = None) -> list[str]:
    """The columns of `by`, and each axis on which a group's servers still differ, unless `pool` names it."""
    pooled = grouping(trials, pool) if pool else []
    columns = grouping(trials, by) if by else [each for each in grouping(trials, by) if each not in pooled] or ["build"]
    servers = trials[list(dict.fromkeys([*columns, *AXES, "cell"]))].drop_duplicates()
    for axis in [axis for axis in (*AXES, *([] if pooled else ["cell"])) if axis not in (*columns, *pooled)]:
        columns += [axis] if servers[[*columns, axis]].drop_duplicates().duplicated(columns).any() else []
    return columns


def without_controls(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[~trials["control"]] if trials["control"].any() else trials


def ranked_verdicts(trials: pd.DataFrame) -> "pd.Series[Any]":
    """Ordered so that the least of several is their overall verdict."""
    return trials["verdict"].astype("category").cat.set_categories(BY_WEIGHT, ordered=True)


def verdicts_by(trials: pd.DataFrame, keys: Sequence[str]) -> "pd.Series[Any]":
    """The overall verdict of each group."""
    return ranked_verdicts(trials).groupby([trials[key] for key in keys], observed=True, dropna=False).min()


def headings(trials: pd.DataFrame) -> dict[str, Heading]:
    """Each cell's column in a grid of verdicts, in order. Cells share one if they differ only by what cases bring."""
    axes = axes_within_cases(without_controls(trials))
    servers = trials.drop_duplicates("cell").to_dict("records")
    named = {line["cell"]: tuple(filter(None, (axis_word(axis, line[axis]) for axis in axes))) for line in servers}
    return dict(sorted(named.items(), key=lambda each: (build_order(each[1][0]), len(each[1]), each[1])))


def verdict_grid(trials: pd.DataFrame) -> pd.DataFrame:
    """Cases down and headings across, without the controls. A case that did not run there has no value."""
    columns, trials = headings(trials), without_controls(trials)
    order = list(dict.fromkeys(columns.values()))
    numbered = trials.assign(column=trials["cell"].astype(str).map({k: order.index(v) for k, v in columns.items()}))
    grid = verdicts_by(numbered.astype({"case": str}), ["case", "column"]).astype(object).unstack()
    return grid.set_axis(pd.Index([order[int(number)] for number in grid.columns], tupleize_cols=False), axis=1)


def group_label(line: Mapping[Any, Any], columns: Sequence[str]) -> str:
    def word(column: str) -> str:
        if column == "stream":
            return "streamed" if line[column] else "plain"
        if pd.isna(line[column]):
            return f"no {column}"
        if column in AXES:
            return axis_label(column, line[column])
        return line[column] if isinstance(line[column], str) else f"{column} {line[column]}"

    text = "  ".join(map(word, columns))
    return text if len(text) <= 70 else f"{text[:69]}…"
