"""Runs the board for the newest release, times it against one plain server a recipe, and publishes it small."""

import csv
import dataclasses
import datetime
import os
import shutil
import statistics
import time
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

import evalkit
from evalkit.core import counted
from evalkit.jobs.board.columns import COLUMNS
from evalkit.jobs.board.entries import NO_TOOL_PARSER
from evalkit.jobs.board.page import mark, news_sections
from evalkit.jobs.board.result import Findings, RecipeRow
from evalkit.pages import markdown as md
from evalkit.pages.model import Fold, Section
from evalkit.pages.text import as_text
from evalkit.servers.backends import scripted
from evalkit.servers.cells import make_cell
from evalkit.servers.serving.local import COLD_VARIABLE, LocalServer

PUBLISHED = Path(__file__).parents[1] / "results/published"
_PAGE = """\
# vLLM's recipes on {found.build}

Made on {date} by `make board`, on the scripted backend. [The manual](../../docs/board.md) explains each column, and
`evalkit board` makes the page in which each cell opens.

Of the {with_tools} recipes that name a tool parser, **{judged} got a verdict**, {stand_ins} of them on a stand-in for
the model's own tokenizer. {other} more name no tool parser, and were not tried.

{news}

## The recipes

Each pair is Python · Rust. A number counts the cases that fail, `?` is not judged in full, and `n/a` cannot run there.
Recipes with the same cells and stand-in share a row.

{table}

## Not judged

{not_judged}
"""


def plain_start_seconds(build: str) -> float:
    """As `vllm serve` starts by itself: it imports everything, and spawns an engine that does so again."""
    launch = scripted.BACKEND.launch(make_cell(build=build, model="glm"))
    spawning = {key: value for key, value in launch.environment.items() if key != "VLLM_WORKER_MULTIPROC_METHOD"}
    os.environ[COLD_VARIABLE], start = "1", time.monotonic()
    with LocalServer(scripted.BACKEND, dataclasses.replace(launch, environment=spawning)):
        return time.monotonic() - start


def cells_of(found: Findings, row: RecipeRow) -> tuple[str, ...]:
    own = row.squares.values()
    return tuple(
        " · ".join(mark(found, each[name]) if name in each else "" for each in own).strip(" ·") for name in COLUMNS
    )


def news_in_markdown(section: Section) -> str:
    blocks = (each for block in section.blocks for each in (block.blocks if isinstance(block, Fold) else [block]))
    return f"## {section.title[0]}\n\n" + "\n".join(f"- {md.prose(as_text([block]), 400)}" for block in blocks)


def as_markdown(found: Findings) -> str:
    alike, reasons = defaultdict(list), defaultdict(list)
    for row in found.rows:
        (alike[row.stand_in, cells_of(found, row)] if row.squares else reasons[row.not_judged]).append(row.recipe)
    other = reasons.pop(NO_TOOL_PARSER, [])
    return _PAGE.format(
        found=found,
        date=datetime.date.today(),
        with_tools=len(found.rows) - len(other),
        judged=sum(row.is_judged for row in found.rows),
        stand_ins=sum(row.is_judged and bool(row.stand_in) for row in found.rows),
        other=len(other),
        news="\n\n".join(map(news_in_markdown, news_sections(found))),
        table=md.table(
            ["recipes", *COLUMNS, "stand-in"],
            (
                [
                    md.prose(", ".join(names), 900),
                    *cells,
                    md.prose(stand_in.removeprefix("Stand-in: ").partition(",")[0]),
                ]
                for (stand_in, cells), names in alike.items()
            ),
        ),
        not_judged="\n".join(
            f"- {md.prose(', '.join(names))}: {md.prose(why, 300)}." for why, names in reasons.items()
        ),
    )


def write_reach(found: Findings, path: Path) -> None:
    """For each known bug, the recipes on which it fails, or on which another case fails like it."""
    reached = defaultdict(set)
    for at, recipes in found.recipes_with().items():
        if (remark := found.remarks[at]).known_bug and remark.verdict == "fail":
            reached[remark.known_bug, remark.frontend].update(recipes)
    with path.open("w", encoding="utf-8", newline="") as file:
        lines = [[*key, len(recipes)] for key, recipes in sorted(reached.items())]
        csv.writer(file, lineterminator="\n").writerows([["case", "frontend", "recipes"], *lines])


def main(
    out: Annotated[Path, typer.Argument(help="The results folder. Only a new one gives a true time.")],
    publish: Annotated[
        bool, typer.Option(help="Also writes board.md and board-reach.csv to results/published.")
    ] = False,
) -> None:
    start = time.monotonic()
    board = evalkit.board(out=out)
    seconds, found = time.monotonic() - start, Findings.model_validate(board.findings)
    plain = statistics.median(plain_start_seconds(found.build) for _ in range(3))
    starts = sum(len(row.squares) for row in found.rows) * (1 + bool(found.since))
    print(f"{board}\n{seconds / 60:.1f} min for {counted(found.trials, 'trial')} on {counted(found.servers, 'server')}")
    print(f"{starts} plain starts of {plain:.1f} s, with no request, take {starts * plain / 60:.0f} min")
    print(f"board / plain: {seconds / (starts * plain):.2f}")
    (out / "board.md").write_text(as_markdown(found), encoding="utf-8")
    write_reach(found, out / "board-reach.csv")
    for name in ("board.md", "board-reach.csv") if publish else ():
        shutil.copyfile(out / name, PUBLISHED / name)


if __name__ == "__main__":
    typer.run(main)
