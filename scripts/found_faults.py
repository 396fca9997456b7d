"""Runs the faults that hunts found on the newest release: dates them, tries their patches, and drafts their issues.

Writes found.md into the results folder. It exits 1 if a case does not fail, a patch does not mend its case or makes
another worse, or one of the first ten lacks a patch or a test that shows it. Run again, it resumes.
"""

import csv
import datetime
import functools
import re
from pathlib import Path
from typing import Annotated

import typer
from vllm_tests import added_tests, failing_tests

import evalkit
from evalkit.core import counted
from evalkit.core.paths import CATALOG
from evalkit.formats import Patch, catalog_files, load_patch
from evalkit.jobs.hunt.first_bad import first_bad, releases_up_to
from evalkit.models.profile import load_model
from evalkit.pages import markdown as md
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.cells import make_cell
from evalkit.sources.catalog_bugs import conformance_cases

ROOT = Path(__file__).parents[1]
FIRST = 10
_WEIGHTS = {"crash": 3, "wrong value": 2, "broken stream": 2, "cosmetic": 0.5}
_PAGE = """\
# Faults found in vLLM {build}

Made on {date} by `make found`, on the scripted backend. Each case fails there while its control passes. Harm, input and
whether a thread reports a fault are model-labelled, from vLLM's source and a stored copy of its tracker: search again
before you file a draft. A case's notes give its cause and the other families that have it.

No report was found for {count}. They are ranked by the recipes on which [the board](board.md) shows them with the
Python front end, times 3 for a crash, 2 for a wrong value and 0.5 for a cosmetic fault. The board tries most cases only
on the parsers that they were written for, so a count is a lower bound. A case's name links to its issue draft. The
first bad release is among the last of each minor version.

## The first ten

Each has a patch, with a test in vLLM's own suite that fails on the release and passes with it. A language model helped
to write them. The ten apply together, and then {together}.
They change Python, so none mends the Rust front end.

{first}

## The others

{others}

## Patches

Each ran alone, against the catalog's other cases of that family and its round-trip suite.

{patches}

## Reported upstream

A thread marked `near` is about a like fault, into which a maintainer might fold this one.

{reported}

## Dropped as doubtful

Their cases stay in the catalog, but get no draft, and the board leaves them out.

{doubtful}
"""


def reach() -> dict[str, int]:
    with (ROOT / "results/published/board-reach.csv").open(encoding="utf-8") as file:
        return {line["case"]: int(line["recipes"]) for line in csv.DictReader(file) if line["frontend"] == "python"}


def ranked(cases: list[evalkit.Case], recipes: dict[str, int]) -> list[evalkit.Case]:
    def rank(case: evalkit.Case) -> tuple[object, ...]:
        weight = _WEIGHTS[case.tags["harm"]]
        return case.tags["input"] != "plausible", -weight * recipes.get(case.id, 0), -weight, case.id

    return sorted(cases, key=rank)


@functools.cache
def family_cases(model: str) -> list[evalkit.Case]:
    family = load_model(model).family
    own = [case for case in conformance_cases() if load_model(case.model).family == family]
    return [*own, *evalkit.load_cases("suite:round-trip", model=model)]


def try_patch(patch: Patch, model: str, build: str, out: Path) -> tuple[list[str], bool]:
    before, after = (
        evalkit.run(family_cases(model), build, patches=patches, out=out, resume=True).where(control=False).trials
        for patches in ([], [patch.id])
    )
    both = before.merge(after, on=["case", "model", "stream"], suffixes=("", "_after"))
    worse = sorted(set(both.loc[both["verdict"].eq("pass") & both["verdict_after"].ne("pass"), "case"]))
    better = set(both.loc[both["verdict"].eq("fail") & both["verdict_after"].eq("pass"), "case"])
    is_mended = both.loc[both["case"].isin(patch.mends), "verdict_after"].eq("pass").all() and better >= {
        *patch.mends
    } & {*both["case"]}
    line = [md.code(patch.id), ", ".join(map(md.code, patch.mends)), "yes" if is_mended else "**no**"]
    counts = [str(len({*both["case"]} - {*patch.mends})), str(len(better - {*patch.mends}))]
    return [*line, *counts, ", ".join(map(md.code, worse)) or "0"], bool(is_mended and not worse)


def draft(case: evalkit.Case, build: str, since: str, out: Path, explain: bool, frontend: str = "python") -> str:
    """With no fold but the environment's: the case is in the catalog, and `evalkit issue` writes them again."""
    issue = evalkit.write_issue(
        out,
        case.id,
        out / "issues" / case.id,
        build=build,
        model=load_model(case.model).id,
        frontend=frontend,
        shrink=False,
        explain=explain,
    )
    screen = re.sub(r"(?ms)(^Evidence: [^\n]*).*", r"\1", issue.read_text(encoding="utf-8"))
    return re.sub(r"No earlier release was tried than \S+", f"**First bad release: {since}.**", screen).rstrip() + "\n"


def first_ten(
    cases: list[evalkit.Case], patches: list[Patch], build: str, out: Path
) -> tuple[list[list[str]], str, bool]:
    """For each its patch, its test and its verdict on Rust; what they do together; and whether all is as it must be."""
    own = [next(patch for patch in patches if case.id in patch.mends) for case in cases]
    before, after = failing_tests(own, ensure_build(build), out / "vllm-tests")
    rust = evalkit.run(cases, build, frontend="rust", out=out / "newest", resume=True)
    kin = {case.id: case for each in cases for case in [each, *family_cases(each.model)] if "suite" not in case.tags}
    plain, patched = (
        evalkit.run(kin.values(), build, patches=names, out=out / "together", resume=True)
        for names in ([], [patch.id for patch in own])
    )
    was, now = ({name: each.where(case=name).verdict for name in kin} for each in (plain, patched))
    mended = sum(now[case.id] == "pass" for case in cases)
    worse = [name for name in kin if was[name] == "pass" != now[name]]
    lines = []
    for case, patch in zip(cases, own, strict=True):
        tests = added_tests(patch, build)
        shown = md.code(tests[0].partition("::")[0]) if tests and {*tests} <= before - after else "**none**"
        diff = Path(patch.variants[0].diff).relative_to(CATALOG)
        link = f"[`{patch.id}`](../../evalkit/catalog/{diff})"
        lines.append([rust.where(case=case.id, control=False).verdict, link, shown])
    others = f"{len(worse)} of the {len(kin) - len(cases)} other cases of those families"
    words = f"{mended} of their cases pass, and {others} get worse"
    return lines, words, mended == len(cases) and not worse and all(line[-1] != "**none**" for line in lines)


def main(
    out: Annotated[Path, typer.Argument(help="The results folder.")],
    publish: Annotated[bool, typer.Option(help="Also writes results/published/found.md and docs/drafts/.")] = False,
) -> None:
    recipes, cell = reach(), make_cell(build="latest", model="glm")
    cases, build, newest = ranked(evalkit.load_cases(CATALOG / "cases" / "found"), recipes), cell.build, out / "newest"
    with evalkit.warm_pool():
        results = evalkit.run(cases, build, out=newest, resume=True)
        failing = [case for case in cases if results.where(case=case.id, control=False).verdict == "fail"]
        unreported = [case for case in failing if not (case.upstream or {"same_as", "doubt"} & case.tags.keys())]
        names = {case.id for case in unreported}
        patches = [patch for patch in map(load_patch, catalog_files("patches")) if names & {*patch.mends}]
        ten, together, are_good = first_ten(unreported[:FIRST], patches, build, out)
        tried = []
        for patch in patches:
            case = next(case for case in unreported if case.id in patch.mends)
            tried.append(try_patch(patch, case.model, build, out / "patches" / load_model(case.model).id))
            evalkit.run(case, build, patches=patch.id, out=newest, resume=True)
        since = first_bad(unreported, releases_up_to(cell, "0.17"), cell, out / "releases")
        drafts = {
            case.id: draft(case, build, since[case.id], newest, case in unreported[:FIRST]) for case in unreported
        }

    def line(case: evalkit.Case) -> list[str]:
        name = f"[`{case.id}`](../../docs/drafts/{case.id}.md)" if case.id in drafts else md.code(case.id)
        harm = case.tags["harm"] + ", contrived" * (case.tags["input"] != "plausible")
        return [name, md.prose(case.title), harm, str(recipes.get(case.id, 0))]

    heading = ["case", "what must hold", "harm", "recipes"]
    page = _PAGE.format(
        build=build,
        date=datetime.date.today(),
        count=counted(len(unreported), "fault"),
        together=together,
        first=md.table(
            [*heading, "first bad release", "on Rust", "patch", "test"],
            ([*line(case), since[case.id], *more] for case, more in zip(unreported, ten, strict=False)),
        ),
        others=md.table(
            [*heading, "first bad release"], ([*line(case), since[case.id]] for case in unreported[FIRST:])
        ),
        patches=md.table(["patch", "mends", "passes with it", "other cases", "better", "worse"], (t[0] for t in tried)),
        reported=md.table(
            [*heading, "thread"],
            (
                [*line(case), f"{case.upstream} {case.tags.get('thread', '')}".strip()]
                for case in failing
                if case.upstream
            ),
        ),
        doubtful=md.table(["case", "doubt"], ([md.code(c.id), c.tags["doubt"]] for c in failing if "doubt" in c.tags)),
    )
    (out / "found.md").write_text(page, encoding="utf-8")
    if publish:
        (ROOT / "results/published/found.md").write_text(page, encoding="utf-8")
        (folder := ROOT / "docs/drafts").mkdir(exist_ok=True)
        for file in folder.glob("*.md"):
            file.unlink()
        for name, text in drafts.items():
            (folder / f"{name}.md").write_text(text, encoding="utf-8")
    gone = [case.id for case in cases if case not in failing]
    print(f"Wrote {out / 'found.md'}" + (f"\nThese do not fail on {build}: {', '.join(gone)}" if gone else ""))
    raise typer.Exit(int(bool(gone) or not are_good or not all(is_good for _, is_good in tried)))


if __name__ == "__main__":
    typer.run(main)
