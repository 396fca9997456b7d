"""What requests cost: vLLM's CPU time by size, and the prompt tokens that each turn computes again."""

import itertools
from typing import Any

import pandas as pd

from evalkit.analysis.grouping import group_label, varying
from evalkit.checks.prefix import CAUSES
from evalkit.core import InputError
from evalkit.core.store.folder import ResultsFolder
from evalkit.protocol.endpoints.exchange import Reuse

_SHOWN = 40  # characters from where two prompts part


def cost_points(trials: pd.DataFrame) -> pd.DataFrame:
    """For each server, part and size, the CPU seconds of the streamed request. A twin has a tenth of the size."""
    if "size" not in trials or (own := trials[trials["twin_cpu_seconds"].notna() & trials["stream"]]).empty:
        raise InputError("these results hold no costs by size; run suite:cost")
    axes = varying(trials)
    points = [
        (group_label(line, axes or ["build"]), line["part"], int(line["size"]) // less, line[column])
        for line in own[own["size"].notna()].to_dict("records")
        for less, column in ((1, "cpu_seconds"), (10, "twin_cpu_seconds"))
    ]
    frame = pd.DataFrame(points, columns=["server", "part", "size", "cpu_seconds"])
    return frame.groupby(["part", "server", "size"], sort=False, as_index=False).min()


def reuse_table(folder: ResultsFolder, trials: pd.DataFrame) -> pd.DataFrame:
    """One row for each turn that continues another, from the streamed trials, as agents send them."""
    own, axes = trials[trials["cached_share"].notna() & trials["stream"] & (trials["repeat"] == 0)], varying(trials)
    if own.empty:
        raise InputError("these results hold no conversation whose tokens the server shows; run suite:agents")
    lines = []
    for _, row in own.iterrows():
        exchanges = folder.detail(row)["exchanges"]
        for turn, (last, now) in enumerate(itertools.pairwise(exchanges), start=2):
            names = {"server": group_label(row.to_dict(), axes or ["build"]), "case": row["case"], "turn": turn}
            lines += [names | _of_turn(last, now)] if "reuse" in now else []
    return pd.DataFrame(lines)


def _of_turn(last: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    reuse, was = Reuse(**now["reuse"]), last["prompt"] + "".join((last["trace"] or {}).get("written", []))
    was, has = (text[reuse.at : reuse.at + _SHOWN] if reuse.place else "" for text in (was, now["prompt"]))
    return {
        "last prompt": reuse.last_prompt,
        "last reply": reuse.last_reply,
        "kept": reuse.kept,
        "share": reuse.share,
        "parts in": reuse.place,
        "was": was,
        "now": has,
        "cause": CAUSES[reuse.cause] if reuse.place else "",
    }
