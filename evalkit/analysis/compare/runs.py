"""Compares two runs, and decides whether the second is worse."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analysis.compare.pairing import CELLS, paired_attempts, warnings_about
from evalkit.analysis.grouping import By, group_label, grouping
from evalkit.analysis.results import Results
from evalkit.analysis.statistics import holm, mcnemar_p, paired_interval
from evalkit.analysis.tables import Shown, Table
from evalkit.core import AXES, InputError, Verdict, axis_label, counted
from evalkit.core.store.folder import ResultsFolder
from evalkit.pages.model import Block, Section, Text

ALL = "all"
_MISSING = "missing"  # in place of a verdict
_FLIPS = ("worse", "lost", "changed", "better", "gained")


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
    groups: pd.DataFrame
    """One line for each test: the two rates, their difference with its interval, p-values and a `finding`."""
    cases: pd.DataFrame
    """One line for each case on each pair of servers, with its `change`."""
    warnings: list[str]
    note: str
    _has_damaged_lines: bool = False

    @property
    def flips(self) -> pd.DataFrame:
        """The cases that are `worse`, `changed` or `better`, or that pass in one run and are unjudged in the other."""
        flips = self.cases[self.cases["change"].isin(_FLIPS)]
        return flips.sort_values("change", key=lambda each: each.map(_FLIPS.index), kind="stable", ignore_index=True)

    @property
    def verdict(self) -> Verdict:
        """`fail` on a regression. Never `pass` if a run had an error, or a case that passed is no longer judged."""
        if (self.groups["finding"] == "regression").any():
            return "fail"
        if self._has_damaged_lines or (self.cases[["a", "b"]] == "error").any(axis=None):
            return "error"
        return "inconclusive" if (self.cases["change"] == "lost").any() or not self.groups["cases"].any() else "pass"

    @property
    def conclusion(self) -> str:
        """The verdict in one line, with what was not judged."""
        unjudged = int(self.cases["change"].isin(["lost", "gained", "unjudged"]).sum())
        judged = counted(len(self.cases) - unjudged, "case")
        verdict = {
            "pass": f"No regression in the {judged} judged" if unjudged else "No regression",
            "fail": "Regression",
            "error": "Cannot tell: some trials ended in an error or are damaged, and should be run again",
            "inconclusive": "Cannot tell: cases that passed in A were not judged in B, or none was judged in both",
        }[self.verdict]
        return f"{verdict}; {unjudged:,} of {len(self.cases):,} were not judged." if unjudged else f"{verdict}."

    def _blocks(self) -> list[Block]:
        opening = [
            Text([self.conclusion], f"answer {self.verdict}"),
            *(Text([f"Warning: {w}."]) for w in self.warnings),
        ]
        flips = [Section(["Cases that flipped"], Table(self.flips)._blocks())] if len(self.flips) else []
        return [*opening, *Table(self.groups, self.note)._blocks(), *flips]


def compare(
    a: Results | str | Path,
    b: Results | str | Path,
    *,
    by: By = None,
    alpha: float = 0.05,
    strict: bool = False,
    varied: str | Sequence[str] = (),
) -> Comparison:
    """Compares run `b` with the baseline `a`, over all their shared cases and within each group of `by`.

    On real weights a regression must be significant at `alpha`, after Holm's correction. A script leaves nothing
    to chance, so there, or with `strict`, one case that got worse is a regression.
    """
    if not 0 < alpha < 1:
        raise InputError(f"alpha: expected a number between 0 and 1, not {alpha}")
    a, b = (each if isinstance(each, Results) else Results(ResultsFolder(each)) for each in (a, b))
    columns = grouping(a.summary, by) and grouping(b.summary, by) if by else []
    pairs = paired_attempts(a.summary, b.summary, [column for column in columns if column != "stream"])
    servers = _servers(a, b, pairs)
    cases = _by_case(pairs, [])
    lines = [servers[key] | {"group": ALL} | _test(group) for key, group in cases.groupby(CELLS, sort=False)]
    if columns:
        parts = _by_case(paired_attempts(a.summary, b.summary, columns), columns)
        for key, group in parts.groupby([*CELLS, *columns], dropna=False):
            label = group_label(dict(zip(columns, key[2:], strict=True)), columns)
            lines.append(servers[key[:2]] | {"group": label} | _test(group))
    groups = pd.DataFrame(lines).sort_values("order", kind="stable", ignore_index=True)
    groups["p_adjusted"] = groups["p"].where(groups["cases"] > 0).dropna().pipe(_holm)
    exact = groups.pop("scripted") | strict
    groups["finding"] = [
        _finding(line, alpha, each) for line, each in zip(groups.to_dict("records"), exact, strict=True)
    ]
    cases.insert(0, "servers", [servers[key]["servers"] for key in zip(cases["cell_a"], cases["cell_b"], strict=True)])
    cases["why"] = _reasons(a, b, cases)
    warnings = warnings_about(a, b, pairs, [varied] if isinstance(varied, str) else varied)
    shown = cases[["servers", "case", "a", "b", "change", "why"]]
    damaged = bool(a._folder.damaged or b._folder.damaged)
    return Comparison(groups.drop(columns="order"), shown, warnings, _note(a, b, cases, exact, alpha), damaged)


def _holm(p_values: "pd.Series[float]") -> "pd.Series[float]":
    return pd.Series(holm(p_values.tolist()), p_values.index, dtype=float)


def _servers(a: Results, b: Results, pairs: pd.DataFrame) -> dict[Any, dict[str, Any]]:
    """For each pair of cells: a name made of the settings that tell servers apart, and whether both are scripted."""
    first, second = ({x["cell"]: x for x in each.summary.drop_duplicates("cell").to_dict("records")} for each in (a, b))
    keys = list(pairs[CELLS].drop_duplicates().itertuples(index=False, name=None))
    sides = {key: (first[key[0]], second.get(key[1], first[key[0]])) for key in keys}  # B may lack the server
    labels = {key: {axis: [axis_label(axis, side[axis]) for side in sides[key]] for axis in AXES} for key in keys}
    axes = [axis for axis in AXES if len({word for each in labels.values() for word in each[axis]}) > 1] or ["build"]

    def name(key: Any) -> str:
        return ", ".join(filter(None, (" → ".join(filter(None, dict.fromkeys(labels[key][axis]))) for axis in axes)))

    scripted = {key: all(side["scripted"] for side in sides[key]) for key in keys}
    return {key: {"servers": name(key), "scripted": scripted[key], "order": n} for n, key in enumerate(keys)}


def _by_case(pairs: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Each case's share of passes on each side, over the repeats that could be compared, and which way most went."""
    change = pairs["change"].fillna("unknown")
    added: dict[str, Any] = {
        f"share_{side}": pairs[f"passed_{side}"].astype(float).fillna(0).where(change != "unknown") for side in "ab"
    }
    added |= {"gain": (change == "better").astype(int) - (change == "worse"), "changed": change == "changed"}
    groups = pairs.assign(**added).groupby(list(dict.fromkeys([*CELLS, *columns, "case"])), dropna=False, sort=False)
    cases = groups.agg(
        share_a=("share_a", "mean"),
        share_b=("share_b", "mean"),
        gain=("gain", "sum"),
        changed=("changed", "any"),
        a=("verdict_a", "min"),
        b=("verdict_b", "min"),
    ).reset_index()
    is_judged = cases["share_a"].notna()
    ways = {
        "worse": cases["gain"] < 0,
        "lost": (cases["a"] == "pass") & (~is_judged | (cases["b"] == "inconclusive")),
        "better": cases["gain"] > 0,
        "changed": cases["changed"],
        "same": is_judged,
        "gained": cases["b"] == "pass",
    }
    cases["change"] = np.select(list(ways.values()), list(ways), "unjudged")
    return cases.astype({"a": object, "b": object}).fillna({"b": _MISSING})


def _test(cases: pd.DataFrame) -> dict[str, Any]:
    """With repeats, this is the sign test on the cases' shares; with none, that is McNemar's test."""
    first, second = cases["share_a"].dropna(), cases["share_b"].dropna()
    worse, better = (int((cases["change"] == way).sum()) for way in ("worse", "better"))
    both, neither = first.clip(upper=second).sum(), (1 - first.clip(lower=second)).sum()
    low, high = paired_interval(both, first.sum() - both, second.sum() - both, neither)
    return {
        "cases": len(first),
        "rate_a": first.mean(),
        "rate_b": second.mean(),
        "change": second.mean() - first.mean(),
        "low": low if len(first) else np.nan,
        "high": high if len(first) else np.nan,
        "worse": worse,
        "better": better,
        "set_aside": len(cases) - len(first),
        "p": mcnemar_p(worse, better) if len(first) else np.nan,
    }


def _finding(line: dict[Any, Any], alpha: float, exact: bool) -> str:
    if not line["cases"]:
        return "not judged"
    if not line["worse"] and not line["better"]:
        return "no change"
    if exact:
        return "regression" if line["worse"] else "improvement"
    if line["p_adjusted"] > alpha:
        return "not significant"
    return "regression" if line["worse"] > line["better"] else "improvement"


def _reasons(a: Results, b: Results, cases: pd.DataFrame) -> list[str]:
    """For each flip or error, what went wrong. Rows are read one by one, as a large run's text may not fit memory."""
    places = [
        (side, line[f"cell_{side}"], line["case"], line[side]) if side else None
        for line in cases.to_dict("records")
        for side in [_side_to_explain(line)]
    ]
    reasons: dict[Any, str] = dict.fromkeys(filter(None, places), "")
    for side, results in (("a", a), ("b", b)):
        cells = list({place[1] for place in reasons if place[0] == side})
        held: Any = results.summary.itertuples() if "reason" in results.summary else results._folder.rows(cells)
        for row in held if cells else ():  # what a notebook holds may have been run again since
            if reasons.get(place := (side, row.cell, row.case, row.verdict)) == "":
                reasons[place] = row.reason
    return ["B did not run it" if place and place[3] == _MISSING else reasons.get(place, "") for place in places]


def _side_to_explain(line: dict[Any, Any]) -> str | None:
    if line["change"] in ("worse", "lost", "changed") or line["b"] == "error":
        return "b"
    return "a" if line["change"] in ("better", "gained") or line["a"] == "error" else None


def _note(a: Results, b: Results, cases: pd.DataFrame, exact: "pd.Series[bool]", alpha: float) -> str:
    backends = " and ".join(sorted({*a.summary["backend"].unique(), *b.summary["backend"].unique()}))
    rules = {True: "any case that got worse", False: f"a loss with an adjusted p of at most {alpha:g}"}
    rule = rules[bool(exact.iloc[0])] if exact.nunique() == 1 else f"{rules[True]} on a script, or else {rules[False]}"
    shared = cases.loc[cases["b"] != _MISSING, "case"].nunique()
    return f"Cases in both runs: {shared:,}; backend: {backends}. A regression is {rule}."
