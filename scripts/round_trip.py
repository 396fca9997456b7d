"""Runs or resumes the round-trip suite on each catalog profile of a published model, and writes its table."""

import datetime
import re
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

import evalkit
from evalkit.analysis.tables import backend_note
from evalkit.formats import catalog_files, read_document
from evalkit.pages import markdown
from evalkit.sources.turns.named import EXAMPLES

JUDGMENTS = Path(__file__).parents[1] / "results" / "published" / "round-trip-judgments.yaml"
TURNS = [*EXAMPLES, "thinking-off"]
_PAGE = """\
# Round trip on vLLM {build}, with its {frontend} front end

Made on {date} by `make round-trip`. {note}
Every profile ran with a stand-in tokenizer. [{name}.csv]({name}.csv) holds each trial.

{summary}

## Profiles by turns

A cell stands for up to six trials: {endpoints}, each streamed and not. `✓`: all pass. A number: some fail, and that
line of [the failures](#failures) says why. `–`: the template cannot write this turn, or a parser or endpoint is
missing. `?`: inconclusive. `!`: an error of evalkit's. An empty cell: the model has no such turn.

The spelling is `derived` from the model's own template, `guessed` where evalkit put back reasoning that the template
drops, or `written` by us. A written spelling shows less: it may be wrong in the same way as the parser.

{table}

## Failures

The judgments are model-labelled, from the replies, the templates and vLLM's source.

{failures}
"""


def profiles() -> list[str]:
    return [name for name, file in catalog_files("models").items() if file.parent.name != "models"]


def judged(trials: pd.DataFrame, judgments: list[dict[str, Any]]) -> pd.DataFrame:
    """The trials, each failure with the number of the first judgment that fits it, or 0."""

    def number(trial: Any) -> int:
        facts = {"models": trial.model, "turns": trial.turn, "endpoints": trial.endpoint, "stream": trial.stream}
        for index, judgment in enumerate(judgments, start=1):
            fits = all(value in judgment[key] for key, value in facts.items() if key in judgment)
            if trial.verdict == "fail" and fits and re.search(judgment.get("reason", ""), trial.reason):
                return index
        return 0

    return trials.assign(judgment=[number(trial) for trial in trials.itertuples()])


def cell_sign(trials: pd.DataFrame) -> str:
    failed = trials[trials["verdict"] == "fail"]
    if len(failed):
        return " ".join(str(number or "✗") for number in sorted(set(failed["judgment"])))
    signs = {"error": "!", "inconclusive": "?", "unsupported": "–", "pass": "✓"}
    return next(sign for verdict, sign in signs.items() if verdict in set(trials["verdict"]))


def write(results: evalkit.Results, out: Path, frontend: str) -> Path:
    name = "round-trip" + "-rust" * (frontend == "rust")
    rows = results.trials.rename(columns={"part": "turn"})
    texts = dict.fromkeys(["model", "turn", "endpoint", "spelling", "verdict", "reason"], str)
    judgments = [each for each in read_document(JUDGMENTS) if each.get("frontend", "python") == frontend]
    trials = judged(rows[[*texts, "stream"]].astype(texts), judgments).sort_values(
        ["model", "turn", "endpoint", "stream"]
    )
    table = [
        [f"`{model}`", min(set(own["spelling"]), key=["guessed", "derived", "written"].index)]
        + [cell_sign(cell) if len(cell := own[own["turn"] == turn]) else "" for turn in TURNS]
        for model, own in trials.groupby("model")
    ]
    failed = trials[trials["verdict"] == "fail"]
    counts = failed["judgment"].value_counts()
    failures = [
        [str(index), each["fault"], str(counts[index]), " ".join(each["why"].split())]
        for index, each in enumerate(judgments, start=1)
        if index in counts
    ] + ([["✗", "not judged", str(counts[0]), ""]] if 0 in counts else [])
    verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in trials["verdict"].value_counts().items())
    page = _PAGE.format(
        build=rows["build"].iloc[0],
        frontend=frontend.capitalize(),
        name=name,
        date=datetime.date.today(),
        note=backend_note(results.trials),
        summary=f"{len(table)} profiles and {len(trials):,} trials: {verdicts}.",
        endpoints=", ".join(sorted(set(trials["endpoint"]))),
        table=markdown.table(["profile", "spelling", *TURNS], table),
        failures=markdown.table(["", "whose fault", "trials", "what happens"], failures),
    )
    (out / f"{name}.md").write_text(page, encoding="utf-8")
    trials[["model", "turn", "endpoint", "stream", "verdict", "judgment"]].to_csv(out / f"{name}.csv", index=False)
    return out / f"{name}.md"


def main(
    folder: Annotated[Path, typer.Argument(help="The results folder. One that exists is resumed.")],
    build: str = "latest",
    frontend: str = "python",
    publish: Annotated[Path | None, typer.Option(help="Also write the two files here.")] = None,
) -> None:
    with evalkit.warm_pool():
        for model in profiles():
            evalkit.run(
                "suite:round-trip", build, model=model, frontend=frontend, out=folder, resume=True, concurrency=8
            )
    for out in filter(None, [folder, publish]):
        print(f"Wrote {write(evalkit.load(folder), out, frontend)}")


if __name__ == "__main__":
    typer.run(main)
