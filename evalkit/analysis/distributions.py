"""How tokens and time are spread over cases. Each case counts once, by the mean of its trials."""

import pandas as pd

from evalkit.analysis.grouping import By, rate_groups, without_controls
from evalkit.analysis.rates import cases_with

MEASURES = ("completion_tokens", "blowup_ratio", "first_token_seconds", "seconds")
_QUANTILES = {"p5": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95, "max": 1.0}


def distributions(trials: pd.DataFrame, by: By = None, pool: By = None) -> pd.DataFrame:
    """For each group and measure: the cases that have it, its quantiles, and the cases that never finished.

    Only judged trials count: a refusal is quick, and would flatter the latency.
    """
    trials = without_controls(trials)
    columns = rate_groups(trials, by, pool)
    judged = trials["verdict"].isin(["pass", "fail"])
    values = trials[[measure for measure in MEASURES if measure in trials]].astype("float32")
    control = trials["control_tokens"].astype("float32")
    values["blowup_ratio"] = values["completion_tokens"] / control.where(control > 0)
    keys = [trials[column] for column in dict.fromkeys([*columns, "case"])]
    means = values.where(judged).groupby(keys, observed=True, dropna=False).mean().reset_index()
    groups = means.groupby(columns, observed=True, dropna=False)
    parts = {
        measure: pd.DataFrame(
            {"cases": groups[measure].count()} | {name: groups[measure].quantile(q) for name, q in _QUANTILES.items()}
        )
        for measure in MEASURES
    }
    table = pd.concat([part.reset_index().assign(measure=measure) for measure, part in parts.items()])
    unfinished = cases_with(trials, columns, trials["blowup"].notna()).rename("unfinished").reset_index()
    table = table[table["cases"] > 0].merge(unfinished, on=columns, how="left").fillna({"unfinished": 0})
    return table[[*columns, "measure", "cases", *_QUANTILES, "unfinished"]].astype({"unfinished": int})
