"""Runs the faults that hunts found on the newest release: dates them, tries their patches, and drafts their issues.

Writes found.md into the results folder. It exits 1 if a case does not fail, a patch does not mend its case, or a patch
makes another case of that family worse. Run again, it resumes.
"""

import datetime
import functools
import re
from pathlib import Path
from typing import Annotated

import typer

import evalkit
from evalkit.checks.check import HARMS
from evalkit.core import counted
from evalkit.core.paths import CATALOG
from evalkit.formats import Patch, catalog_files, load_patch
from evalkit.jobs.hunt.first_bad import first_bad, releases_up_to
from evalkit.models.profile import load_model
from evalkit.pages import markdown as md
from evalkit.servers.cells import make_cell
from evalkit.sources.catalog_bugs import conformance_cases

ROOT = Path(__file__).parents[1]
_PAGE = """\
# Faults that hunts found in vLLM {build}

Made on {date} by `make found`, on the scripted backend. Each case fails there while its control passes. Harm, input and
whether a thread reports a fault are model-labelled, from vLLM's source and a stored copy of its tracker: search again
before you file a draft. A case's notes give its cause and the other families that have it.

## No report found: {count}

A case's name links to its issue draft. The first bad release is among the last of each minor version.

{unreported}

## Patches

Each ran alone, against the catalog's other cases of that family and its round-trip suite.

{patches}

## Reported upstream

{reported}
"""


def ranked(cases: list[evalkit.Case]) -> list[evalkit.Case]:
    return sorted(cases, key=lambda case: (case.tags["input"] != "plausible", HARMS.index(case.tags["harm"]), case.id))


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
    """Without its folds: the case is in the catalog, and `evalkit issue` writes them again."""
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
    screen = re.split(r"^(?:<details>|Attached: )", issue.read_text(encoding="utf-8"), flags=re.MULTILINE)[0]
    return re.sub(r"No earlier release was tried than \S+", f"**First bad release: {since}.**", screen).rstrip() + "\n"


def main(
    out: Annotated[Path, typer.Argument(help="The results folder.")],
    publish: Annotated[bool, typer.Option(help="Also writes results/published/found.md and docs/drafts/.")] = False,
) -> None:
    cases, cell = ranked(evalkit.load_cases(CATALOG / "cases" / "found")), make_cell(build="latest", model="glm")
    build, newest = str(cell.build), out / "newest"
    with evalkit.warm_pool():
        results = evalkit.run(cases, build, out=newest, resume=True)
        failing = [case for case in cases if results.where(case=case.id, control=False).verdict == "fail"]
        models = {case.id: case.model for case in failing if not case.upstream and "same_as" not in case.tags}
        unreported = [case for case in failing if case.id in models]
        patches = [patch for patch in map(load_patch, catalog_files("patches")) if models.keys() & {*patch.mends}]
        tried, drafts = [], {}
        for patch in patches:
            case = next(case for case in unreported if case.id in patch.mends)
            tried.append(try_patch(patch, case.model, build, out / "patches" / load_model(case.model).id))
            evalkit.run(case, build, patches=patch.id, out=newest, resume=True)
        since = first_bad(unreported, releases_up_to(cell, "0.17"), cell, out / "releases")
        for case in unreported:
            drafts[case.id] = draft(case, build, since[case.id], newest, any(case.id in p.mends for p in patches))

    def line(case: evalkit.Case) -> list[str]:
        return [md.prose(case.title), case.model, case.tags["harm"], case.tags["input"]]

    heading = ["case", "what must hold", "model", "harm", "input"]
    page = _PAGE.format(
        build=build,
        date=datetime.date.today(),
        count=counted(len(unreported), "fault"),
        unreported=md.table(
            [*heading, "first bad release"],
            ([f"[`{case.id}`](../../docs/drafts/{case.id}.md)", *line(case), since[case.id]] for case in unreported),
        ),
        patches=md.table(["patch", "mends", "passes with it", "other cases", "better", "worse"], (t[0] for t in tried)),
        reported=md.table(
            [*heading, "thread"], ([md.code(case.id), *line(case), case.upstream] for case in failing if case.upstream)
        ),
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
    raise typer.Exit(int(bool(gone) or not all(is_good for _, is_good in tried)))


if __name__ == "__main__":
    typer.run(main)
