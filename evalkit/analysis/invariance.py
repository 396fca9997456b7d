"""Whether greedy replies stay the same when the engine schedules them in other ways."""

import itertools
from typing import Any

import pandas as pd

from evalkit.analysis.results import Results
from evalkit.analysis.tables import Frame
from evalkit.core import InputError

_ALIKE = ["build", "patches", "model"]
_NOT_RUN = ("unsupported", "error")


def invariance_table(results: Results) -> pd.DataFrame:
    """For each server: what its engine really did, and the first token that differs from the plainest server's.

    Accepted drafts, cached tokens and preemptions are vLLM's own counters. It has none for the others: async scheduling
    is its engine's setting, and split prompts and neighbours are read from the batches that its scheduler made.
    """
    lines = []
    for alike, trials in results.trials.groupby(_ALIKE, observed=True):
        cells = [results.where(cell=str(key)) for key in trials["cell"].unique()]
        traces = [_traces(cell) for cell in cells]
        seen = [_conditions(cell, own) for cell, own in zip(cells, traces, strict=True) if own]
        if not seen:
            continue
        ran = sorted(zip(seen, filter(None, traces), strict=True), key=lambda each: len(_occurred(each[0])))
        for conditions, own in ran:
            label = {"what occurred": ", ".join(_occurred(conditions)) or "nothing"}
            lines.append(dict(zip(_ALIKE, alike, strict=True)) | label | conditions | _compared(ran[0][1], own))
    if not lines:
        raise InputError("no trial ran on the runner backend; try `evalkit sweep invariance`")
    return Frame(lines)


def _traces(cell: Results) -> dict[str, dict[str, Any]]:
    """By a name for each request of each trial."""
    traces = {}
    for trial in cell.trials.to_dict("records"):
        which = {name: trial[name] for name in ("case", "stream", "repeat")}
        exchanges = [] if trial["verdict"] in _NOT_RUN else cell.detail(**which)["exchanges"]
        for step, exchange in enumerate(exchanges, start=1):
            if (exchange["trace"] or {}).get("engine") and exchange["request"].get("temperature") == 0:
                mode = "streamed" if trial["stream"] else "plain"
                name = f"{trial['case']}, request {step}, {mode}, repeat {trial['repeat']}"
                traces[name] = exchange["trace"] | {"case_hash": trial["case_hash"]}
    return traces


def _conditions(cell: Results, traces: dict[str, dict[str, Any]]) -> dict[str, int]:
    runs, engines = cell.provenance(), [trace["engine"] for trace in traces.values()]
    counted = {
        name.replace("_", " "): sum(run.get("counters", {}).get(name, 0) for run in runs)
        for name in ("accepted_drafts", "cached_tokens", "preemptions")
    }
    return counted | {
        "async scheduling": any(run["engine"]["async_scheduling"] for run in runs),
        "prompt splits": sum(engine["prompt_splits"] for engine in engines),
        "neighbours": max(engine["neighbours"] for engine in engines),
    }


def _occurred(conditions: dict[str, int]) -> list[str]:
    return [name for name, count in conditions.items() if count]


def _compared(plainest: dict[str, dict[str, Any]], own: dict[str, dict[str, Any]]) -> dict[str, Any]:
    shared = [
        name for name in plainest if name in own and own[name].get("case_hash") == plainest[name].get("case_hash")
    ]
    differences = [f"{name}: {found}" for name in shared if (found := _first_difference(plainest[name], own[name]))]
    return {
        "compared": len(shared),
        "not compared": len(plainest.keys() | own.keys()) - len(shared),
        "differ": len(differences),
        "first difference": next(iter(differences), ""),
    }


def _first_difference(expected: dict[str, Any], got: dict[str, Any]) -> str:
    for at, (one, other) in enumerate(itertools.zip_longest(expected["token_ids"], got["token_ids"])):
        if one != other:
            return f"token {at} is {_token(got, at)}, not {_token(expected, at)}"
    return ""


def _token(trace: dict[str, Any], at: int) -> str:
    if trace["stuck"] and at == len(trace["written"]) - 1:
        return f"off the script ({trace['astray'] or 'the grammar left no way on'})"
    return repr(trace["written"][at]) if at < len(trace["written"]) else "missing"
