"""A board as a page, in brief, and as tests for CI."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from evalkit.analysis.sentences import capitalised, upstream_url
from evalkit.core import counted, listed
from evalkit.jobs.board.columns import COLUMNS, LINE
from evalkit.jobs.board.result import Findings, RecipeRow, Remark, Square
from evalkit.models.sources.recipes import PREFIX
from evalkit.pages.junit import Reported, as_junit
from evalkit.pages.model import Block, Facts, Fold, Grid, Line, Page, Piece, Section, Text, Widget, code, commands, note
from evalkit.pages.shell import evalkit_line
from evalkit.servers.backends import BACKENDS

_NEWS = {"new": "New", "lost": "No longer judged", "mended": "Mended"}
_ENDINGS = {"pass": None, "error": "error"}
_MOST_IN_BRIEF, _MOST_ROWS_IN_BRIEF, _AGAIN = 8, 12, "again"


def board_page(findings: Findings, folder: Path) -> Page:
    reached = findings.recipes_with()
    shown = {at: _section(findings, at, recipes, folder) for at, recipes in reached.items()}
    faults = [at for at in reached if findings.remarks[at].verdict == "fail" or findings.remarks[at].news]
    frontends = list(dict.fromkeys(name for row in findings.rows for name in row.squares))
    values = {"findings": findings, "rows": _ordered(findings), "columns": COLUMNS, "frontends": frontends}
    rest = [section for at, section in shown.items() if at not in faults]
    sections = [
        *news_sections(findings),
        Section(["Recipes"], [Widget("board.html", values | {"mark": mark})], "recipes", link="Recipes"),
        Section(
            ["Faults"],
            [
                Fold(
                    [f"{len(faults):,} that fail or have changed, those of the most recipes first"],
                    [shown[at] for at in faults],
                ),
                Fold([f"{len(rest):,} that were not judged"], rest),
            ],
            "faults",
            link="Faults",
        ),
        Section(["How this was judged"], _method(findings), "method", link="Method"),
    ]
    return Page("board", f"vLLM's recipes on {findings.build}", list(_answer(findings)), sections, ["board.js"])


def in_brief(findings: Findings) -> list[Block]:
    rows = [row for row in _ordered(findings) if row.squares][:_MOST_ROWS_IN_BRIEF]
    lines: list[list[Line]] = [
        [[row.recipe], [frontend], *([_badge(findings, own[name])] if name in own else [] for name in COLUMNS)]
        for row in rows
        for frontend, own in row.squares.items()
    ]
    grid = [Grid(["recipe", "front end", *COLUMNS], lines)] if lines else []
    is_whole = len(rows) == sum(bool(row.squares) for row in findings.rows)
    asides = [
        (row.recipe, row.stand_in or f"Not judged: {row.not_judged}")
        for row in findings.rows
        if row.stand_in or row.not_judged
    ]
    notes = (
        [note(f"{recipe}. {words}.") for recipe, words in asides] if len(findings.rows) <= _MOST_ROWS_IN_BRIEF else []
    )
    return [
        *_answer(findings),
        *news_sections(findings, _MOST_IN_BRIEF),
        Text([""]),
        *(grid + notes if is_whole else []),
    ]


def board_junit(findings: Findings) -> str:
    """A fault that the build before had too is skipped, so that only what is new fails."""

    def test(name: str, square: Square) -> Reported:
        remarks = [findings.remarks[at] for at in square.remarks]
        new = [each for each in remarks if each.news == "new"]
        words = (
            f"{each.news or ('known' if each.verdict == 'fail' else each.verdict)}: {each.case}: {each.what}"
            for each in new or remarks
        )
        ending = "failure" if new and square.verdict != "error" else _ENDINGS.get(square.verdict, "skipped")
        return Reported(name, ending, "\n".join(words))

    suites = {
        row.recipe: [
            test(f"{frontend}: {column}", square)
            for frontend, own in row.squares.items()
            for column, square in own.items()
        ]
        or [Reported("recipe", "skipped", f"not judged: {row.not_judged}")]
        for row in findings.rows
    }
    return as_junit(f"evalkit board {findings.build}", suites, f"Backend: {findings.backend}.")


def _ordered(findings: Findings) -> list[RecipeRow]:
    def order(row: RecipeRow) -> tuple[bool, ...]:
        news = {findings.remarks[at].news for at in row.remarks} if findings.since else set()
        return (*(each not in news for each in _NEWS), not row.squares)

    return sorted(findings.rows, key=order)


def mark(findings: Findings, square: Square) -> str:
    failing = sum(findings.remarks[at].verdict == "fail" for at in square.remarks)
    return {"pass": "✓", "fail": str(failing), "error": "!", "inconclusive": "?", "unsupported": "n/a"}[square.verdict]


def _badge(findings: Findings, square: Square) -> Piece:
    count = f" {mark(findings, square)}" if square.verdict == "fail" else ""
    return Piece(square.verdict + count, verdict=square.verdict)


def _answer(findings: Findings) -> Iterator[Block]:
    remarks = ([findings.remarks[at] for at in row.remarks] for row in findings.rows)
    recipes = Counter(word for own in remarks for word in {word for each in own for word in (each.news, each.verdict)})
    judged, since = [row for row in findings.rows if row.is_judged], findings.since
    words = [f"evalkit ended in an error on {counted(recipes['error'], 'recipe')}."] * bool(recipes["error"])
    if not judged:
        words.append("No recipe could be judged.")
    elif since:
        new, mended = counted(recipes["new"], "recipe"), recipes["mended"]
        words.append(f"Since {since}, there is a new fault in {new}, and a mended one in {mended}.")
        words += [f"In {recipes['lost']}, a case that passed is no longer judged."] * bool(recipes["lost"])
    else:
        words.append(f"There is a fault in {counted(recipes['new'], 'recipe')}.")
    yield Text([" ".join(words)], f"answer {findings.verdict}")
    yield note(
        f"Of {counted(len(findings.rows), 'recipe')}, {len(judged)} got a verdict.",
        f"Of those, {recipes['fail']} have a fault, new or old,",
        f"and {sum(bool(row.stand_in) for row in judged)} ran on a stand-in for the model's own files.",
        f"Backend: {findings.backend}.",
    )


def news_sections(findings: Findings, most: int | None = None) -> Iterator[Section]:
    """One line for each case and front end, however the words of its fault differ between families."""
    reached = findings.recipes_with()
    for news, heading in _NEWS.items() if findings.since else ():
        alike: dict[tuple[str, str, str], tuple[int, dict[str, None]]] = {}
        for at, recipes in reached.items():
            if (remark := findings.remarks[at]).news == news:
                alike.setdefault((remark.case, remark.frontend, remark.what), (at, {}))[1].update(
                    dict.fromkeys(recipes)
                )
        lines: list[Block] = [
            Text(
                [
                    Piece(f"{counted(len(recipes), 'recipe')}:", style="strong"),
                    Piece(_sentence(findings.remarks[at]), f"#remark-{at}"),
                    Piece(listed(list(recipes), 3), style="note"),
                ]
            )
            for at, recipes in sorted(alike.values(), key=lambda each: -len(each[1]))
        ]
        first, more = lines[: most or _MOST_IN_BRIEF], lines[most or _MOST_IN_BRIEF :]
        last: list[Block] = [Text([f"and {len(more)} more"])] if most else [Fold([f"{len(more)} more"], more)]
        if lines:
            yield Section([f"{heading} since {findings.since}"], first + last * bool(more), news, link=heading)


def _sentence(remark: Remark) -> str:
    place = remark.column if remark.column == LINE else remark.case
    return f"{capitalised(remark.what)} ({place}, {remark.frontend.capitalize()})."


def _section(findings: Findings, at: int, recipes: list[str], folder: Path) -> Section:
    remark = findings.remarks[at]
    news = [Piece(remark.news, style="strong")] if remark.news and findings.since else []
    url = upstream_url(remark.upstream)
    bug = [code(remark.known_bug), *([Piece(remark.upstream, url)] if url else ["No thread is known."])]
    facts: dict[str, Line] = {
        "Should hold": [f"{remark.should}."] * bool(remark.should),
        "Was" if remark.verdict == "pass" else "Seen": [code(remark.detail)] * bool(remark.detail),
        "Remedy": [capitalised(", or ".join(remark.remedies) or "none is known") + "."] * (remark.verdict == "fail"),
        "Known bug" if remark.case == remark.known_bug else "Fails like": bug * bool(remark.known_bug),
        "Recipes": [listed(recipes, 4)],
    }
    run = [
        "run",
        remark.source,
        "--model",
        PREFIX + recipes[0],
        "--build",
        findings.build,
        "--frontend",
        remark.frontend,
    ]
    lines = {"See it again": evalkit_line(folder, *run, "--spec", str(remark.spec), "--out", _AGAIN)}
    if remark.verdict == "fail" and remark.column != LINE and not url:
        lines["Then draft it"] = evalkit_line(folder, "issue", _AGAIN, remark.case)
    title: Line = [Piece(remark.verdict, verdict=remark.verdict), *news, _sentence(remark)]
    blocks = [Facts({label: line for label, line in facts.items() if line} | commands(lines).lines)]
    return Section(title, blocks, f"remark-{at}", "cause")


def _method(findings: Findings) -> list[Block]:
    ran = f"{counted(findings.trials, 'trial')} ran on {counted(findings.servers, 'server')}"
    return [
        Facts({name: [f"{meaning}."] for name, meaning in COLUMNS.items()}),
        note(Piece(f"Backend: {findings.backend}.", style="strong"), BACKENDS[findings.backend].evidence),
        note(f"The recipes are those of {findings.recipes_of}, with tools and reasoning on.", f"{ran}."),
        note("A stand-in is a catalog profile of the model's family. Your model's own template may write other text."),
    ]
