"""Rates over cases. However often a case was sent, it counts once."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analysis.grouping import By, ranked_verdicts, rate_groups, verdicts_by, without_controls
from evalkit.analysis.statistics import wilson_interval
from evalkit.core import BY_WEIGHT, counted

_MOST_NAMED = 12
SET_ASIDE = ("inconclusive", "unsupported", "error")


def attempts(trials: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """One line for each time that a case was tried: `passed` is 1 if both modes passed, and NaN if set aside."""
    keys = list(dict.fromkeys([*by, "cell", "case", "repeat"]))
    table = verdicts_by(trials, keys).reset_index()
    passed = np.array([{"pass": 1, "fail": 0}.get(verdict, np.nan) for verdict in BY_WEIGHT], dtype="float32")
    return table.assign(passed=passed[table["verdict"].cat.codes])


def cases_with(trials: pd.DataFrame, by: Sequence[str], chosen: "pd.Series[bool]") -> "pd.Series[int]":
    """For each group, how many cases have a chosen trial."""
    rows = trials.loc[chosen, list(dict.fromkeys([*by, "case"]))].drop_duplicates()
    return rows.groupby(list(by), observed=True, dropna=False).size()


def rates(trials: pd.DataFrame, by: By = None, pool: By = None) -> pd.DataFrame:
    """For each group: the cases judged, the share that passed with its interval, and the cases set aside.

    A case that was tried several times counts by the share of those tries that passed.
    """
    trials = without_controls(trials)
    columns = rate_groups(trials, by, pool)
    each_case = list(dict.fromkeys([*columns, "case"]))
    shares = attempts(trials, columns).groupby(each_case, observed=True, dropna=False)["passed"].mean()
    groups = shares.astype(float).reset_index().groupby(columns, observed=True, dropna=False)["passed"]
    table = pd.DataFrame({"cases": groups.count(), "passed": groups.sum(), "rate": groups.mean()})
    intervals = [wilson_interval(passed, total) for passed, total in zip(table["passed"], table["cases"], strict=True)]
    table[["low", "high"]] = pd.DataFrame(intervals, table.index, ["low", "high"]).where(table["cases"] > 0)
    table = table.reset_index()
    for verdict in SET_ASIDE:
        counts = cases_with(trials, columns, trials["verdict"] == verdict).rename(verdict).reset_index()
        table[verdict] = table[columns].merge(counts, how="left")[verdict].fillna(0).astype(int)
    return table


def describe_rate(line: Mapping[Any, Any], interval: bool = False) -> str:
    """A line of `rates` in words."""
    bounds = f" ({line['low']:.1%} to {line['high']:.1%})" if interval else ""
    judged = f"{line['rate']:.1%} of {line['cases']:,}{bounds}" if line["cases"] else "none judged"
    return "; ".join([judged, *(f"{line[verdict]:,} {verdict}" for verdict in SET_ASIDE if line[verdict])])


def failures(trials: pd.DataFrame, by: By = None, pool: By = None) -> pd.DataFrame:
    """For each group and check: the cases in which it failed, and their share of the cases judged."""
    trials = without_controls(trials)
    columns = rate_groups(trials, by, pool)
    failed = trials.loc[trials["verdict"] == "fail", list(dict.fromkeys([*columns, "case", "failed_checks"]))]
    failed = failed.drop_duplicates()
    named = failed.assign(check=[names.split(", ") for names in failed["failed_checks"]]).explode("check")
    table = named.groupby([*columns, "check"], observed=True, dropna=False)["case"].nunique().rename("failed")
    judged = cases_with(trials, columns, trials["verdict"].isin(["pass", "fail"])).rename("cases")
    merged = table.reset_index().merge(judged.reset_index(), on=columns)
    return merged.assign(share=merged["failed"] / merged["cases"])


def outcomes(trials: pd.DataFrame, by: By = None, pool: By = None) -> pd.DataFrame:
    """For each group: its cases, and how many had each outcome. A verdict stands in where a suite names none."""
    trials = without_controls(trials)
    columns = rate_groups(trials, by, pool)
    each_case = list(dict.fromkeys([*columns, "cell", "case"]))
    ranked = trials[each_case].assign(weight=ranked_verdicts(trials), outcome=trials["outcome"])
    telling = ranked.sort_values("weight", kind="stable").drop_duplicates(each_case)
    names = telling["outcome"].astype(object).fillna(telling["weight"].astype(object))
    keys = [telling[column] for column in columns]
    counts = pd.get_dummies(names, dtype=int).groupby(keys, observed=True, dropna=False).sum()
    counts.insert(0, "cases", counts.sum(axis=1))
    return counts.reset_index()


def listed_in(trials: pd.DataFrame, column: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """For a column that joins a list: each `entry`, with the `trials` that have it in each group, most first."""
    counts = trials.groupby([*by, column], observed=True, dropna=False).size().rename("trials").reset_index()
    entries = counts.assign(entry=counts[column].astype(str).str.split("\n")).explode("entry")
    totals = entries[entries["entry"] != ""].groupby([*by, "entry"], observed=True)["trials"].sum()
    return totals.sort_values(ascending=False, kind="stable").reset_index()


def notes_on_verdicts(trials: pd.DataFrame) -> list[str]:
    """What the verdicts of these trials do not cover."""
    return [note for note in (*_known_fault_notes(trials), _not_judged_note(trials)) if note]


def _known_fault_notes(trials: pd.DataFrame) -> Iterator[str]:
    named: dict[str, list[str]] = {}
    for line in listed_in(trials, "known_faults", ["build"]).to_dict("records") if len(trials) else []:
        named.setdefault(line["build"], []).append(f"{line['entry']} ({counted(line['trials'], 'trial')})")
    for build in sorted(named):
        yield f"Known faults of {build}, which fail only their own cases: {'; '.join(named[build])}."


def _not_judged_note(trials: pd.DataFrame) -> str:
    entries = listed_in(trials, "not_judged").to_dict("records") if len(trials) else []
    named = [f"{line['entry']} ({counted(line['trials'], 'trial')})" for line in entries]
    more = f"; and {len(named) - _MOST_NAMED:,} more, in the column not_judged" if len(named) > _MOST_NAMED else ""
    return f"Not judged: {'; '.join(named[:_MOST_NAMED])}{more}." if named else ""
