"""Runs or resumes the conformance matrix, and writes its picture, its table and a page that sums it up."""

import datetime
import itertools
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

import evalkit
from evalkit import plots
from evalkit.analysis.frames import build_order
from evalkit.analysis.grouping import verdicts_by
from evalkit.analysis.tables import backend_note
from evalkit.core.store.folder import ResultsFolder
from evalkit.core.verdicts import EXIT_STATUS
from evalkit.formats.case import with_controls
from evalkit.formats.catalog import locate
from evalkit.formats.documents import read_document
from evalkit.pages.markdown import frame_table
from evalkit.pages.style import VERDICT_SIGNS
from evalkit.sources.catalog_bugs import verdicts_file

SWEEP = locate("sweeps", "matrix")
NOT_RUN = ""
RUST_BUILDS = "0.32.x..latest"
_PAGE = """\
# Conformance matrix{title}

Made on {date} by `make matrix`. {note}
Every family ran with its stand-in tokenizer. [{verdicts}]({verdicts}) holds each verdict, controls included.

## Failing cases by family

The count of cases that fail, so a lower one is better. `–`: the release lacks the family's parsers. `*`: a plain
answer, call or schema fails too. `?`: a further case was inconclusive. Families with more cases have more to fail:
compare along a row, not down a column.

{families}

## Case by release

![The verdict of each case on each release]({picture})

## Where each case fails

{cases}
"""


def matrix_cases() -> list[evalkit.Case]:
    return with_controls(evalkit.load_cases(read_document(SWEEP)["cases"], beside=SWEEP.parent))


def on_own_model(results: evalkit.Results, cases: list[evalkit.Case]) -> evalkit.Results:
    """A control also runs on the model of each case that it guards. Its line in the table is for its own."""
    trials = results.trials
    own = trials["case"].astype(str).map({case.id: case.model for case in cases}) == trials["model"].astype(str)
    is_known = trials["case"].isin(trials.loc[own, "case"])
    return evalkit.Results(ResultsFolder(results.path), trials[own | ~is_known])


def verdict_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Cases down and releases across. A case fails if it does so in either mode."""
    trials = trials[["case", "build", "verdict"]].astype(str)
    table = verdicts_by(trials, ["case", "build"]).astype(str).unstack(fill_value=NOT_RUN)
    return table[sorted(table.columns, key=build_order)]


def failing_ranges(verdicts: "pd.Series[str]") -> str:
    """Such as `0.17.1 to 0.24.0, 0.32.0`."""
    ran = verdicts[verdicts != NOT_RUN]
    runs = [list(run) for fails, run in itertools.groupby(ran.index, lambda build: ran[build] == "fail") if fails]
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs) or "none"


def family_table(table: pd.DataFrame, cases: list[evalkit.Case], controls: set[str]) -> pd.DataFrame:
    whole = table.loc[:, (table != NOT_RUN).all()]
    lines = {}
    for model in sorted({case.model for case in cases}):
        own = whole.loc[[case.id for case in cases if case.model == model]]
        faults = own.drop(index=list(controls), errors="ignore")
        basics = own.loc[own.index.isin([f"{model}-{name}" for name in ("answer", "call", "schema")])]
        unjudged = faults.eq("inconclusive").any().map({True: "?", False: ""})
        counts = faults.eq("fail").sum().astype(str) + unjudged.mask(basics.eq("fail").any(), "\\*")
        lines[model] = {"cases": str(len(faults)), **counts.mask(own.eq("unsupported").all(), "–").to_dict()}
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis("family")


def case_table(table: pd.DataFrame, cases: list[evalkit.Case]) -> pd.DataFrame:
    lines = {
        case.id: {
            "what must hold": case.title.replace("<", "&lt;"),
            "upstream": _link(case.upstream),
            "fails on": failing_ranges(table.loc[case.id]),
            table.columns[-1]: VERDICT_SIGNS.get(table.loc[case.id].iloc[-1], ""),
        }
        for case in cases
    }
    return pd.DataFrame.from_dict(lines, orient="index").sort_index().rename_axis("case")


def _link(upstream: str) -> str:
    repository, _, number = upstream.partition("#")
    return f"[{number}](https://github.com/{repository}/issues/{number})" if number.isdigit() else upstream


def changes(before: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """The cases whose verdict on the newest release differs between two tables."""
    both = pd.DataFrame({"before": before.iloc[:, -1], "now": now.iloc[:, -1]}).dropna()
    return both[both["before"] != both["now"]].rename_axis("case")


def write(results: evalkit.Results, cases: list[evalkit.Case], out: Path, frontend: str = "python") -> Path:
    suffix = "-rust" * (frontend == "rust")
    table = verdict_table(results.trials)
    controls = {control.id for case in cases for control in case.control_cases}
    controls |= {case.id for case in cases if case.tags.get("kind") == "control"}
    shown = [case for case in cases if case.id not in controls or table.loc[case.id].eq("fail").any()]
    out.mkdir(parents=True, exist_ok=True)
    table.to_csv(out / verdicts_file(frontend))
    picture = plots.verdict_matrix(
        results.where(case=[case.id for case in shown]), "Known faults by vLLM release", most_cases=len(shown)
    )
    picture.savefig(out / f"matrix{suffix}.png", dpi=100)
    page = _PAGE.format(
        title=" of the Rust front end" * bool(suffix),
        verdicts=verdicts_file(frontend),
        picture=f"matrix{suffix}.png",
        date=datetime.date.today(),
        note=backend_note(results.trials),
        families=frame_table(family_table(table, cases, controls)),
        cases=frame_table(case_table(table, shown)),
    )
    (file := out / (f"matrix{suffix}.md" if suffix else "README.md")).write_text(page, encoding="utf-8")
    return file


def main(
    folder: Annotated[Path, typer.Argument(help="The results folder. One that exists is resumed.")],
    builds: Annotated[str | None, typer.Option(help="A build or a range, in place of every minor version.")] = None,
    frontend: Annotated[str, typer.Option(help="python or rust.")] = "python",
    publish: Annotated[Path | None, typer.Option(help="Also write the three files here, if all of it ran.")] = None,
    against: Annotated[
        Path | None, typer.Option(exists=True, help="An earlier verdicts.csv. Exit 1 if a case has stopped passing.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="The most servers at once.")] = None,
) -> None:
    before = pd.read_csv(against, index_col="case", keep_default_na=False) if against else None
    try:
        cases = matrix_cases()
        builds = builds or (RUST_BUILDS if frontend == "rust" else None)
        grid = {"builds": builds, "frontends": frontend, "cases": cases} if builds else SWEEP
        results = evalkit.sweep(grid, folder, jobs=jobs)
    except evalkit.EvalkitError as error:
        print(error)
        raise typer.Exit(EXIT_STATUS["error"]) from None
    errors, results = len(results.where(verdict="error")), on_own_model(results, cases)
    print(f"Wrote {write(results, cases, folder, frontend)}")
    if errors:
        print(f"{errors:,} trials ended in an error; run this again to retry them")
        raise typer.Exit(EXIT_STATUS["error"])
    if publish:
        write(results, cases, publish, frontend)
    if before is not None:
        changed = changes(before, verdict_table(results.trials))
        print(f"Against {before.columns[-1]}: {len(changed)} changed\n\n{frame_table(changed)}")
        raise typer.Exit(int(changed["before"].eq("pass").any()))


if __name__ == "__main__":
    typer.run(main)
