"""Which trials may be set against each other: those of the same cases, unedited."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from evalkit.core import AXES, counted


class CaseSet(NamedTuple):
    """Cases that all met the same servers."""

    trials: pd.DataFrame
    """Without the verdicts on cases that another of the servers did not judge."""
    cases: int
    left_out: int

    @property
    def label(self) -> str:
        names = self.trials["case"].astype(str)
        first = min(names.unique(), key=lambda name: (len(name), name))[:40]
        return first if self.cases == 1 else f"{first} and {counted(self.cases - 1, 'more case')}"


def versions(trials: pd.DataFrame) -> "pd.Series[int]":
    """For each trial: 0, or, if its case was edited between runs, which version it ran, from 1 for the oldest.

    A suite writes a case anew for each model, which is no edit.
    """
    keys = ["case", "model", "case_hash"]
    seen = trials[[*keys, "run"]].drop_duplicates()
    seen = seen.astype({"run": str}).sort_values("run").drop_duplicates(keys)
    by_case = seen.groupby(["case", "model"], observed=True)
    seen["version"] = (by_case.cumcount() + 1).where(by_case["run"].transform("size") > 1, 0)
    return trials[keys].merge(seen, how="left")["version"].set_axis(trials.index)


def case_sets(trials: pd.DataFrame, columns: Sequence[str]) -> list[CaseSet]:
    """Splits trials so that, within a part, the servers that `columns` tell apart are rated on the same cases."""
    axes = [column for column in columns if column in (*AXES, "cell")]
    if not axes or trials.empty:
        return [CaseSet(trials, trials["case"].nunique(), 0)]
    marks = pd.DataFrame(
        {
            "case": trials.groupby([trials["case"], versions(trials)], observed=True).ngroup(),
            "server": trials.groupby(axes, observed=True, dropna=False).ngroup(),
            "judged": trials["verdict"].isin(["pass", "fail"]),
        }
    )
    servers: dict[int, set[int]] = {}
    for case, server in marks[["case", "server"]].drop_duplicates().itertuples(index=False):
        servers.setdefault(case, set()).add(server)
    numbers: dict[tuple[int, ...], int] = {}
    number_of = {case: numbers.setdefault(tuple(sorted(met)), len(numbers)) for case, met in servers.items()}
    sets = []
    for _, own in marks.groupby(marks["case"].map(number_of)):
        judged = own[own["judged"]]
        # A server that judged nothing has no rate, so it takes no case from the others.
        counts = judged.groupby("case")["server"].nunique()
        uneven = counts.index[counts < judged["server"].nunique()]
        kept = own.index[~(own["judged"] & own["case"].isin(uneven))]
        sets.append(CaseSet(trials.loc[kept], own["case"].nunique(), len(uneven)))
    return sorted(sets, key=lambda each: -each.cases)
