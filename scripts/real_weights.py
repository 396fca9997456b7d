"""Measures a small real model on two releases, then replays some of its replies on the backends that follow scripts."""

import datetime
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

import evalkit
from evalkit.analysis.frames import build_order
from evalkit.analysis.tables import backend_note
from evalkit.core import Cell
from evalkit.formats import locate, read_document, write_document
from evalkit.models.profile import load_model
from evalkit.pages.markdown import frame_table
from evalkit.running.sending.recording import Recorder
from evalkit.servers.backends.url import RemoteServer
from evalkit.servers.cells import make_cell

SWEEP = read_document(locate("sweeps", "granite-rates"))
(MODEL,) = SWEEP["models"]
RECORDED = dict(zip(SWEEP["cases"], (40, 10), strict=True))  # how many replies of each suite
CAP = SWEEP["options"]["override-generation-config"]["max_new_tokens"]
PART_OF_SUITE = {"bfcl": "category", "jsonschemabench": "split"}
REPLAYED_ON = ("scripted", "runner")
SAME = ["verdict", "failed_checks", "finish_reason", "content", "reasoning", "tool_calls", "completion_tokens"]
_PAGE = """\
# Real weights: {model}

Made on {date} by `make real-weights`. {note}
The model has its own tokenizer and template, and writes greedily, with at most {cap} tokens a reply. A value that this
limit cuts is `inconclusive`, and a schema that the server refuses is `unsupported`; neither is part of a rate.

## Rates

{rates}

{changes}

## Why cases fail

{failures}

## Replay

{count} replies were recorded on {build}, and each was replayed plain and streamed. A trial agrees with the live one if
these are the same: {same}.

{agreement}
"""


def record(live: Cell, folder: Path) -> None:
    """The cases that `folder` lacks, each scripted with what the model writes now."""
    cases = [case for suite, n in RECORDED.items() for case in evalkit.load_cases(suite, limit=n, model=MODEL)]
    if not (missing := [case for case in cases if not (folder / f"{case.id}.yaml").exists()]):
        return
    with (
        evalkit.serve(live.build, MODEL, backend=live.backend, options=live.options) as server,
        RemoteServer(make_cell(url=server.base_url, model=MODEL)) as remote,
        ThreadPoolExecutor(SWEEP["concurrency"]) as threads,
    ):
        recorder = Recorder(remote, load_model(MODEL), None, SWEEP["timeout"])
        capped = [case.replace(request=case.api.with_limit(case.request, CAP)) for case in missing]
        for case in threads.map(lambda case: recorder.record(case, MODEL), capped):
            write_document(folder / f"{case.id}.yaml", case.as_document())


def differences(live: evalkit.Results, replayed: evalkit.Results) -> pd.Series:
    """For each replayed trial, the columns in which it differs from the live one."""
    before, after = (each.trials.astype({"case": str}).set_index(["case", "stream"]) for each in (live, replayed))
    unequal = before.loc[after.index, SAME].astype(object).map(repr) != after[SAME].astype(object).map(repr)
    return unequal.apply(lambda line: ", ".join(line.index[line]), axis="columns")


def rate_table(results: evalkit.Results) -> pd.DataFrame:
    lines: dict[str, dict[str, str]] = {}
    for suite, part in PART_OF_SUITE.items():
        for by in ([], [part]):
            for rate in results.where(suite=suite).rates(["build", *by]).reset_index().to_dict("records"):
                name = f"· {rate[part]}" if by else f"**{suite}**"
                text = "{passed:g} of {cases:g}, {rate:.0%} ({low:.0%} to {high:.0%})".format_map(rate)
                unjudged = ", ".join(f"{rate[key]} {key}" for key in ("inconclusive", "unsupported") if rate[key])
                lines.setdefault(name, {})[rate["build"]] = text + (f"; {unjudged}" if unjudged else "")
    return pd.DataFrame.from_dict(lines, orient="index").fillna("").rename_axis("cases that pass, with 95% intervals")


def changes(results: evalkit.Results, old: str, new: str) -> str:
    lines = []
    for suite in PART_OF_SUITE:
        comparison = evalkit.compare(*(results.where(build=build, suite=suite) for build in (old, new)))
        lines.append(f"- {suite}: {comparison.conclusion}")
    return f"`evalkit compare`, with {old} as A and {new} as B:\n\n" + "\n".join(lines)


def failure_table(results: evalkit.Results) -> pd.DataFrame:
    trials = results.where(verdict="fail").trials.astype({"build": str, "suite": str})
    why = trials["failed_checks"].astype(str)
    label = trials["suite"] + ": " + why.map("`{}`".format)
    counts = trials.groupby([label.rename("cases, by the checks that failed"), "build"])["case"].nunique()
    return counts.unstack(fill_value=0).astype(str)


def main(
    folder: Annotated[Path, typer.Argument(help="The results folder. One that exists is resumed.")],
    publish: Annotated[Path | None, typer.Option(help="Also write the page here.")] = None,
) -> None:
    rates = evalkit.sweep("granite-rates", folder / "rates")
    if rates.verdict == "error":
        raise typer.Exit(2)
    old, new = sorted(set(rates.summary["build"]), key=build_order)
    record(make_cell(build=new, model=MODEL, backend="cpu", options=SWEEP["options"]), folder / "recorded")
    replay = {"cases": [str((folder / "recorded").absolute())], "builds": new, "backends": list(REPLAYED_ON)}
    replayed = evalkit.sweep(replay | {"timeout": SWEEP["timeout"]}, folder / "replayed")
    found = {name: differences(rates.where(build=new), replayed.where(backend=name)) for name in REPLAYED_ON}
    agreement = {name: {"trials that agree": f"{each.eq('').sum()} of {len(each)}"} for name, each in found.items()}
    page = _PAGE.format(
        model=MODEL,
        date=datetime.date.today(),
        note=backend_note(rates.trials),
        cap=CAP,
        rates=frame_table(rate_table(rates)),
        changes=changes(rates, old, new),
        failures=frame_table(failure_table(rates)),
        count=sum(RECORDED.values()),
        build=new,
        same=", ".join(f"`{name}`" for name in SAME),
        agreement=frame_table(pd.DataFrame.from_dict(agreement, orient="index").rename_axis("backend")),
    )
    for out in filter(None, [folder, publish]):
        (out / "real-weights.md").write_text(page, encoding="utf-8")
    disagreeing = pd.concat(found).loc[lambda columns: columns != ""]
    print(
        f"Wrote {folder / 'real-weights.md'}", disagreeing.to_string() if len(disagreeing) else "All agree.", sep="\n"
    )
    raise typer.Exit(int(len(disagreeing) > 0))


if __name__ == "__main__":
    typer.run(main)
