"""Runs the faults of the Rust front end on both front ends of the newest release, dates them and drafts their issues.

Writes rust.md into the results folder. It exits 1 if a case does not fail on Rust. Run again, it resumes.
"""

import datetime
from pathlib import Path
from typing import Annotated

import typer
from found_faults import ROOT, draft

import evalkit
from evalkit.jobs.hunt.first_bad import first_bad, releases_up_to
from evalkit.pages import markdown as md
from evalkit.servers.cells import make_cell
from evalkit.sources.catalog_bugs import conformance_cases, published_verdicts

_PAGE = """\
# Faults of the Rust front end in vLLM {build}

Made on {date} by `make rust-faults`, on the scripted backend. Each case fails there while its control passes. That it
is a fault by vLLM's `rust/AGENTS.md`, and that its input is plausible, is model-labelled. Search the tracker before you
file a draft. A case's name links to its draft, which has the place in `rust/`. No release before {since} was tried.

{faults}

## Where the two differ in the matrix

Of the cases that both judge on {build}, {same} end alike. These fail on only one:

{differences}
"""
SINCE = "0.32"


def main(
    out: Annotated[Path, typer.Argument(help="The results folder.")],
    publish: Annotated[bool, typer.Option(help="Also writes results/published/rust.md and docs/drafts/rust/.")] = False,
) -> None:
    cases, cell = (
        [each for each in conformance_cases() if each.rust_notes],
        make_cell(build="latest", model="glm", frontend="rust"),
    )
    build, newest = str(cell.build), out / "newest"
    with evalkit.warm_pool():
        rust, python = (
            evalkit.run(cases, build, frontend=name, out=newest, resume=True) for name in ("rust", "python")
        )
        failing = [case for case in cases if rust.where(case=case.id, control=False).verdict == "fail"]
        since = first_bad(failing, releases_up_to(cell, SINCE), cell, out / "releases")
        drafts = {case.id: draft(case, build, since[case.id], newest, False, "rust") for case in failing}
    faults = (
        [
            f"[`{case.id}`](../../docs/drafts/rust/{case.id}.md)",
            md.prose(case.title),
            case.model,
            since[case.id],
            python.where(case=case.id, control=False).verdict,
        ]
        for case in failing
    )
    both = {
        name: [published_verdicts(each)[name][build] for each in ("python", "rust")]
        for name in published_verdicts("rust")
    }
    differing = {name: pair for name, pair in both.items() if set(pair) == {"pass", "fail"}}
    page = _PAGE.format(
        build=build,
        date=datetime.date.today(),
        since=SINCE,
        faults=md.table(["case", "what must hold", "model", "first bad release", "on Python"], faults),
        same=sum(pair in (["pass", "pass"], ["fail", "fail"]) for pair in both.values()),
        differences="\n".join(
            f"- **{side}:** {', '.join(md.code(name) for name, pair in differing.items() if pair[index] == 'fail')}."
            for index, side in enumerate(("Python", "Rust"))
        ),
    )
    (out / "rust.md").write_text(page, encoding="utf-8")
    if publish:
        (ROOT / "results/published/rust.md").write_text(page, encoding="utf-8")
        (folder := ROOT / "docs/drafts/rust").mkdir(exist_ok=True)
        for name, text in drafts.items():
            (folder / f"{name}.md").write_text(text, encoding="utf-8")
    gone = [case.id for case in cases if case not in failing]
    print(f"Wrote {out / 'rust.md'}" + (f"\nThese do not fail on {build}: {', '.join(gone)}" if gone else ""))
    raise typer.Exit(int(bool(gone)))


if __name__ == "__main__":
    typer.run(main)
