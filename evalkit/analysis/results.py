"""Stored results, as a notebook sees them."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from evalkit.analysis.costs import reuse_table
from evalkit.analysis.distributions import distributions
from evalkit.analysis.exploring import Exploration
from evalkit.analysis.frames import load_trials, rows_of
from evalkit.analysis.grouping import By, group_label, ranked_verdicts, varying
from evalkit.analysis.rates import failures, notes_on_verdicts, outcomes, rates
from evalkit.analysis.sentences import server_label
from evalkit.analysis.tables import (
    Frame,
    Shown,
    Table,
    backend_note,
    delta_table,
    trace_table,
    verdict_blocks,
    verdict_table,
)
from evalkit.core import Cell, EvalkitError, InputError, Verdict, axis_label, listed, overall, suggestion
from evalkit.core.store.folder import ResultsFolder
from evalkit.pages.model import Block, note
from evalkit.running.plan import Plan

if TYPE_CHECKING:
    from evalkit.analysis.trial_view import Trial


class Results(Shown):
    """The trials of a results folder, or a part of them. Displays as a table of verdicts."""

    def __init__(self, folder: ResultsFolder, trials: pd.DataFrame | None = None) -> None:
        self._folder, self._given = folder, trials
        self._whole = self  # of which this is a part
        self._earlier: Results | None = None  # the same cases' last run on a live server
        self._why_empty = "These results hold no trial."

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
        return Frame(rates(self.summary, by, pool))

    def failures(self, by: By = None, pool: By = None) -> pd.DataFrame:
        """For each group and check: the cases in which it failed."""
        return Frame(failures(self.summary, by, pool))

    def outcomes(self, by: By = None, pool: By = None) -> pd.DataFrame:
        """For each group: its cases by what the suite says happened, such as `too_loose` or `refused`."""
        return Frame(outcomes(self.summary, by, pool))

    def distributions(self, by: By = None, pool: By = None) -> pd.DataFrame:
        """For each group: quantiles over its cases of tokens, of their ratio to the control's, and of latency."""
        return Frame(distributions(self.summary, by, pool))

    def reuse(self) -> pd.DataFrame:
        """For each turn of a conversation: the tokens that it keeps of the turn before, where they part, and why."""
        return Frame(reuse_table(self._folder, self.trials))

    @property
    def verdict(self) -> Verdict:
        """The verdict of all the trials together. Controls count only through the cases that they guard.

        A damaged line may have held a failure, so with one the verdict is `error`.
        """
        verdict = overall(self.summary.loc[~self.summary["control"], "verdict"].unique())
        return "error" if self._folder.damaged else verdict

    def where(self, **values: Any) -> "Results":
        """The trials whose columns have these values. A list means any of its items."""
        trials, why_empty = self.trials, self._why_empty
        for column, value in values.items():
            if column not in trials:
                raise InputError(f"results have no column {column!r}{suggestion(column, trials.columns)}")
            chosen = trials[trials[column].isin(value if isinstance(value, list) else [value])]
            if chosen.empty and not trials.empty:
                known = [str(each) for each in trials[column].dropna().unique()] if column != "tool_calls" else []
                hint = suggestion(str(value), known) or (f"; they have {listed(known, 6)}" if known else "")
                why_empty = f"No trial has {column}={value!r}{hint}."
            trials = chosen
        part = Results(self._folder, trials)
        part._whole, part._earlier, part._why_empty = self._whole, self._earlier, why_empty
        return part

    def table(self) -> Table:
        return Table(verdict_table(self.trials), " ".join([backend_note(self.trials), *notes_on_verdicts(self.trials)]))

    def _blocks(self) -> list[Block]:
        if self.trials.empty:
            return [note(self._why_empty)]
        return verdict_blocks(self.trials, self._earlier.trials if self._earlier else None)

    def _some(self, case: str | None, values: dict[str, Any]) -> "Results":
        found = self.where(**({"case": case} if case else {}) | values)
        if found.trials.empty:
            raise InputError(found._why_empty)
        return found

    def _telling(self, streamed_first: bool = True) -> pd.DataFrame:
        """For each case and server, the trial that says most: a failing one, and a stream for its deltas."""
        weights = self.trials.assign(_weight=ranked_verdicts(self.trials)).reset_index(drop=True)
        order = weights.sort_values(["_weight", "repeat", "stream"], ascending=[True, True, not streamed_first])
        return order.drop_duplicates(["case", "cell"]).drop(columns="_weight")

    def explore(self) -> Exploration:
        """Lists the trials that did not pass, and opens the one that you pick."""
        return Exploration(self)

    def trial(self, case: str | None = None, *, beside: "Results | str | None" = None, **values: Any) -> "Trial":
        """The matching trial that says most, with its reply, tokens, deltas, prompt and request.

        It stands beside its last run on a live server, or else the most alike trial that passed.
        `beside` chooses another: other results, a build, a patch, or `"control"`.
        """
        from evalkit.analysis.trial_view import Side, Trial, side_of, twin_for

        line = self._some(case, values)._telling().sort_values("control", kind="stable").head(1)
        row, trials = rows_of(line)[0], self._whole.trials
        if beside is None and self._earlier and row.case in set(self._earlier.trials["case"]):
            beside = self._earlier
        elif isinstance(beside, str) and beside != "control":
            named = (trials[["cell", "build", "patches"]].astype(str) == beside).any(axis=1)
            if not (named := named & (trials["case"] == row.case) & (trials["cell"] != row.cell)).any():
                raise InputError(f"beside: {row.case} has no other trial with the build or patch {beside!r}")
            beside = Results(self._folder, trials[named])
        other: Side | None
        if isinstance(beside, Results):
            theirs = beside._some(row.case if row.case in set(beside.trials["case"]) else None, {}).trials
            alike = Results(beside._folder, theirs[theirs["stream"] == row.stream])
            other = side_of(beside._folder, "Before", (alike._telling() if len(alike) else theirs).head(1))
            other = other if other.trial.cell == row.cell else other._replace(label=f"On {server_label(other.trial)}")
            other = other._replace(is_control=other.trial.case_hash != row.case_hash)
        else:
            other = twin_for(self._folder, row, trials, bool(beside)) if beside or row.verdict == "fail" else None
        return Trial(side_of(self._folder, "Got", row), other, self._folder.cases(row.cell).get(row.case_hash, {}))

    def _others(self, case: str, cell: str) -> list[tuple[str, str]]:
        """What a trial can stand beside, each with its value for `beside`."""
        own, axes = self._whole.where(case=case)._telling(), varying(self._whole.trials)
        lines = [line for line in own.to_dict("records") if line["cell"] != cell]
        try:
            self.trial(case, cell=cell, beside="control")
            control = [("its control", "control")]
        except InputError:
            control = []
        return control + [(f"{group_label(line, axes)} ({line['verdict']})", line["cell"]) for line in lines]

    def detail(self, case: str | None = None, **values: Any) -> dict[str, Any]:
        """The first matching trial's `failures`, `traceback` and `exchanges` (request, body, deltas, trace)."""
        return dict(self._folder.detail(self._some(case, values).trials.iloc[0]))

    def trace(self, *cases: str, **values: Any) -> Table:
        """For each cell that ran the cases: what the model wanted, whether a grammar was on, and what it wrote.

        It shows a failing trial if there is one. `stream` and `repeat` choose another.
        """
        for case in cases:
            self._some(case, values)
        trials = self.where(**values | ({"case": list(cases)} if cases else {}))._telling(False).sort_index()
        axes = varying(trials)
        parts = [pd.DataFrame(columns=["trial", "verdict"])]
        for _, row in trials.iterrows():
            exchanges = self._folder.detail(row)["exchanges"]
            if exchanges and exchanges[-1]["trace"]:
                table = trace_table(exchanges[-1]["trace"])
                how = ["streamed"] * row["stream"] + [f"repeat {row['repeat']}"] * bool(row["repeat"])
                name = " ".join([row["case"], *(axis_label(axis, row[axis]) for axis in axes), *how])
                parts.append(pd.concat([pd.DataFrame({"trial": [name], "verdict": [row["verdict"]]}), table], axis=1))
        return Table(pd.concat(parts, ignore_index=True), backend_note(trials))

    def deltas(self, case: str | None = None, **values: Any) -> Table:
        """What each delta added to the reply, in the matching streamed trial that says most."""
        trials = self._some(case, values).where(stream=True)._telling().sort_values("control", kind="stable").head(1)
        events = [
            (row["endpoint"], delta)
            for _, row in trials.iterrows()
            for exchange in self._folder.detail(row)["exchanges"][-1:]
            for delta in exchange["deltas"]
        ]
        return Table(delta_table(events), backend_note(trials))

    def servers(self) -> Table:
        """The versions, template and command of each server. `provenance` has more."""
        lines = [
            {
                "server": Cell.model_validate(each["settings"]).label,
                "versions": ", ".join(f"{name} {version}" for name, version in each.get("versions", {}).items()),
                "template": each.get("chat_template", ""),
                "command": " ".join(each.get("serve_command", [])) or each.get("not_run", ""),
            }
            for each in self.provenance()
        ]
        return Table(pd.DataFrame(lines))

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

    def _over(self, earlier: "Results | None") -> "Results":
        """These trials, and those of `earlier` whose cases are not among them."""
        rest = [earlier.trials[~earlier.trials["case"].isin(self.trials["case"])]] if earlier else []
        return Results(self._folder, pd.concat([*filter(len, rest), self.trials], ignore_index=True))

    def __len__(self) -> int:
        return len(self.summary)


def results_of(folder: ResultsFolder, plans: Sequence[Plan], earlier: Results | None = None) -> Results:
    """The trials of these plans, which have run. One that went missing must not read as a pass."""
    planned = {plan.cell.key: plan for plan in plans}
    trials = load_trials(folder, list(planned), text=True)
    keys = zip(trials["cell"], trials["case"], trials["repeat"], strict=True)
    ours = [key in planned and case in planned[key].cases and n < planned[key].settings.repeat for key, case, n in keys]
    if sum(ours) != (count := sum(plan.trial_count() for plan in planned.values())):
        raise EvalkitError(f"{folder.path} holds {sum(ours):,} of this run's trials, but {count:,} were planned")
    results = Results(folder, trials.loc[ours].reset_index(drop=True))
    results._earlier = earlier.where(case=list(results.trials["case"].unique())) if earlier else None
    return results
