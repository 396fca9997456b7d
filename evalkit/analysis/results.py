"""Stored results, as a notebook sees them."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evalkit.analysis.distributions import distributions
from evalkit.analysis.frames import load_trials
from evalkit.analysis.grouping import By, varying
from evalkit.analysis.rates import failures, notes_on_verdicts, outcomes, rates
from evalkit.analysis.tables import ShownAsTable, Table, backend_note, delta_table, trace_table, verdict_table
from evalkit.core import EvalkitError, InputError, Verdict, axis_label, overall
from evalkit.core.store.folder import ResultsFolder
from evalkit.running.plan import Plan


class Results(ShownAsTable):
    """The trials of a results folder, or a part of them. Displays as a table of verdicts."""

    def __init__(self, folder: ResultsFolder, trials: pd.DataFrame | None = None) -> None:
        self._folder = folder
        self._given = trials

    @property
    def path(self) -> Path:
        return self._folder.path

    @functools.cached_property
    def trials(self) -> pd.DataFrame:
        """One row a trial, with the columns of `evalkit export` and one for each tag."""
        return load_trials(self._folder, text=True) if self._given is None else self._given

    @functools.cached_property
    def summary(self) -> pd.DataFrame:
        """`trials` without reading what the model wrote, so that a million of them fit in memory."""
        return self.trials if self._given is not None or "trials" in vars(self) else load_trials(self._folder)

    def rates(self, by: By = None, pool: By = None) -> pd.DataFrame:
        """For each group: cases judged, the share that passed, its 95% Wilson interval, and cases set aside.

        Servers that differ on an axis are never one group, unless `pool` names that axis.
        """
        return rates(self.summary, by, pool)

    def failures(self, by: By = None, pool: By = None) -> pd.DataFrame:
        """For each group and check: the cases in which it failed."""
        return failures(self.summary, by, pool)

    def outcomes(self, by: By = None, pool: By = None) -> pd.DataFrame:
        """For each group: its cases by what the suite says happened, such as `too_loose` or `refused`."""
        return outcomes(self.summary, by, pool)

    def distributions(self, by: By = None, pool: By = None) -> pd.DataFrame:
        """For each group: quantiles over its cases of tokens, of their ratio to the control's, and of latency."""
        return distributions(self.summary, by, pool)

    @property
    def verdict(self) -> Verdict:
        """The verdict of all the trials together. Controls count only through the cases that they guard.

        A damaged line may have held a failure, so with one the verdict is `error`.
        """
        verdict = overall(self.summary.loc[~self.summary["control"], "verdict"].unique())
        return "error" if self._folder.damaged else verdict

    def where(self, **values: Any) -> "Results":
        """The trials whose columns have these values. A list means any of its items."""
        trials = self.trials
        for column, value in values.items():
            if column not in trials:
                raise InputError(f"results have no column {column!r}")
            trials = trials[trials[column].isin(value if isinstance(value, list) else [value])]
        return Results(self._folder, trials)

    def table(self) -> Table:
        return Table(verdict_table(self.trials), " ".join([backend_note(self.trials), *notes_on_verdicts(self.trials)]))

    def detail(self, case: str | None = None, **values: Any) -> dict[str, Any]:
        """The first matching trial's `failures`, `traceback` and `exchanges` (request, body, deltas, trace)."""
        trials = self.where(**values | ({"case": case} if case else {})).trials
        if trials.empty:
            raise InputError(f"no trial matches {values | {'case': case}}")
        return dict(self._folder.detail(trials.iloc[0]))

    def trace(self, *cases: str, stream: bool = False, **values: Any) -> Table:
        """For each cell that ran the cases: what the model wanted, whether a grammar was on, and what it wrote."""
        trials = self.where(**values | ({"case": list(cases)} if cases else {}), stream=stream, repeat=0).trials
        axes = varying(trials)
        parts = [pd.DataFrame(columns=["trial", "verdict"])]
        for _, row in trials.iterrows():
            exchanges = self._folder.detail(row)["exchanges"]
            if exchanges and exchanges[-1]["trace"]:
                table = trace_table(exchanges[-1]["trace"])
                name = " ".join([row["case"], *(axis_label(axis, row[axis]) for axis in axes)])
                parts.append(pd.concat([pd.DataFrame({"trial": [name], "verdict": [row["verdict"]]}), table], axis=1))
        return Table(pd.concat(parts, ignore_index=True), backend_note(trials))

    def deltas(self, case: str | None = None, **values: Any) -> Table:
        """What each delta of the first matching streamed trial added to the reply."""
        trials = self.where(**values | ({"case": case} if case else {}) | {"stream": True}).trials.head(1)
        events = [
            (row["endpoint"], delta)
            for _, row in trials.iterrows()
            for exchange in self._folder.detail(row)["exchanges"][-1:]
            for delta in exchange["deltas"]
        ]
        return Table(delta_table(events), backend_note(trials))

    def provenance(self) -> list[dict[str, Any]]:
        """For each server behind these trials: its cell's settings, versions, patch hashes and command."""
        runs = self.trials[["cell", "run"]].drop_duplicates().itertuples(index=False)
        records = ((self._folder.cell_record(cell), str(run)) for cell, run in runs)
        return [{"settings": record["settings"]} | dict(record["runs"][run]) for record, run in records]

    def __add__(self, other: "Results") -> "Results":
        """The trials of two runs into one folder, together."""
        if self.path.resolve() != other.path.resolve():
            raise InputError("only results of one folder can be added; give both runs the same `out`")
        key = ["cell", "case", "repeat", "stream"]
        wanted = pd.MultiIndex.from_frame(pd.concat([self.trials[key], other.trials[key]]))
        trials = load_trials(self._folder, list(wanted.unique("cell")), text=True)
        return Results(self._folder, trials[pd.MultiIndex.from_frame(trials[key]).isin(wanted)])

    def __len__(self) -> int:
        return len(self.summary)


def results_of(folder: ResultsFolder, plans: Sequence[Plan]) -> Results:
    """The trials of these plans, which have run. One that went missing must not read as a pass."""
    planned = {plan.cell.key: plan for plan in plans}
    trials = load_trials(folder, list(planned), text=True)
    keys = zip(trials["cell"], trials["case"], trials["repeat"], strict=True)
    ours = [key in planned and case in planned[key].cases and n < planned[key].settings.repeat for key, case, n in keys]
    if sum(ours) != (count := sum(plan.trial_count() for plan in planned.values())):
        raise EvalkitError(f"{folder.path} holds {sum(ours):,} of this run's trials, but {count:,} were planned")
    return Results(folder, trials.loc[ours].reset_index(drop=True))
