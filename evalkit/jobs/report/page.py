"""What stands where in a report. Its HTML and its Markdown are two forms of this one page."""

from collections.abc import Iterator

from evalkit.analysis.grouping import verdict_grid
from evalkit.core import counted
from evalkit.jobs.report import notebooks
from evalkit.jobs.report.contents import Contents
from evalkit.jobs.report.entries import Entry
from evalkit.jobs.report.page_data import page_data
from evalkit.jobs.report.remarks import Remark
from evalkit.pages.model import (
    Block,
    Diff,
    Facts,
    Fold,
    Grid,
    Line,
    Page,
    Piece,
    Section,
    Text,
    Widget,
    code,
    commands,
    note,
)

_SCRIPTS = ("common.js", "matrix.js", "trial.js", "address.js")
_MOST_STILL_CASES, _MOST_LINKS, _OPEN_NOTES = 100, 6, 5


def report_page(contents: Contents, audit_page: str) -> Page:
    survey, pictures = contents.survey, dict(contents.pictures)
    shown = [] if survey.hides_text else notebooks.rendered(survey.folder.path)
    besides = "Besides" if contents.entries else "Findings"
    where = [note("Run the commands in the folder that holds this page.")] * bool(contents.entries)
    sections = [
        Section([], [*_index(contents), *map(_entry, contents.entries), *where], "bugs", link="Bugs"),
        Section([besides], list(map(_remark, contents.remarks)), "findings", link=besides),
    ]
    for each in contents.sections:
        blocks: list[Block] = [Text([each.answer], f"answer {each.verdict}")] if each.answer else []
        blocks += [pictures.pop(each.name)] if each.name in pictures else []
        blocks += [Grid(each.heading, [[[cell] for cell in line] for line in each.lines]), note(each.note)]
        sections.append(Section([each.title], blocks, each.name, link=each.name.capitalize()))
    matrix: list[Block] = [pictures.pop("verdicts")] if "verdicts" in pictures else []
    values = {"counts": survey.counts(), "in_full": len(contents.details), "without_script": matrix}
    sections += [
        Section(["Plots"], list(pictures.values()), "plots", link="Plots"),
        Section(
            ["Verdicts"],
            [Widget("matrix.html", values, [*_verdicts(contents), *matrix])] * bool(survey.cases),
            "verdicts",
            link="Verdicts",
        ),
        Section(["Provenance"], list(_starts(contents)), "provenance", link="Provenance"),
        Section(["Executed notebooks"], list(_notebooks(contents, shown)), "notebooks", link="Notebooks"),
    ]
    data = page_data(survey, contents.details) | {"notebooks": [notebook.html for notebook in shown]}
    opening, scripts = list(_opening(contents, audit_page)), _SCRIPTS if survey.cases else ()
    return Page("report", contents.headline, opening, [each for each in sections if each.blocks], scripts, data)


def _opening(contents: Contents, audit_page: str) -> Iterator[Block]:
    counts, (first, *rest) = {} if contents.hunt else contents.survey.counts(controls=False), contents.overview
    yield Text([first, *(Piece(f"{count:,} {verdict}", verdict=verdict) for verdict, count in counts.items())])
    yield from map(note, rest[:_OPEN_NOTES])
    if folded := rest[_OPEN_NOTES:]:
        yield Fold([f"{len(folded)} more on what was not judged or reached"], list(map(note, folded)))
    for backend, evidence in contents.backends.items():
        yield note(Piece(f"Backend: {backend}.", style="strong"), evidence)
    if contents.survey.withhold_prompts:
        yield note(Piece("Prompts are withheld.", style="strong"))
    elif contents.survey.hides_text:
        yield note(Piece("The words of a log's cases are made up.", style="strong"), "--show-text quotes the log.")
    if audit_page:
        yield Text(
            ["These are an audit's trials.", Piece("Its own page", audit_page), "says whether the upgrade is safe."]
        )


def _index(contents: Contents) -> Iterator[Block]:
    rows: list[list[Line]] = []
    group = ""
    for entry in contents.entries:
        rows += [[[entry.group]]] if group != (group := entry.group) else []
        title = [Piece(entry.title, f"#bug-{entry.case}"), Piece(entry.subtitle, style="note")]
        rows.append([title, [entry.model], *(entry.in_brief.get(label, []) for label in contents.index_facts)])
    if len(contents.entries) > 1:
        yield Grid(["What goes wrong", "Model", *contents.index_facts], rows, "index")


def _entry(entry: Entry) -> Section:
    sides: dict[str, Line] = {}
    if line := entry.difference:
        if line.expected:
            sides[f"Expected {line.field}"] = [line.expected]
        elif line.twin and line.twin.mark:
            sides[entry.twin] = [line.twin]
        sides[f"Got {line.field}"] = [line.got]
    sides["Why it fails"] = [code(entry.reason), Piece("See the trial", entry.address, style="jump")]
    title: Line = [entry.title, *([Piece(entry.group, verdict="note")] if entry.group else [])]
    blocks: list[Block] = [Facts(dict(entry.facts), "listed"), Facts(sides, "difference"), commands(entry.commands)]
    blocks += [Fold([f"The patch {name}"], [Diff(text)]) for name, text in entry.diffs.items()]
    return Section(title, blocks, f"bug-{entry.case}", "bug")


def _remark(remark: Remark) -> Block:
    links = [Piece(case, address) for case, address in list(remark.cases.items())[:_MOST_LINKS]]
    more = [f"and {len(remark.cases) - len(links):,} more"] if len(links) < len(remark.cases) else []
    blocks: list[Block] = [Text([Piece(remark.verdict, verdict=remark.verdict), remark.sentence])]
    blocks += [Text([*links, *more], "pieces")] if links else []
    return Section([], [*blocks, *([Text([code(remark.example)])] if remark.example else [])], style="cause")


def _verdicts(contents: Contents) -> Iterator[Block]:
    """A table for each set of servers that some cases share, so that no cell is blank."""
    cases = [case.id for case in contents.survey.cases if not case.control]
    tables: dict[tuple[str, ...], list[list[Line]]] = {}
    for case, verdicts in (
        verdict_grid(contents.survey.trials).loc[cases[:_MOST_STILL_CASES]].iterrows() if cases else ()
    ):
        ran = verdicts.dropna()
        row: list[Line] = [[code(str(case))], *([Piece(verdict, verdict=verdict)] for verdict in ran)]
        tables.setdefault(tuple(" ".join(each) for each in ran.index), []).append(row)
    yield from (Grid(["case", *heading], rows) for heading, rows in tables.items())
    if len(cases) > _MOST_STILL_CASES:
        yield Text([f"These are the first {_MOST_STILL_CASES} of {counted(len(cases), 'case')}. trials.csv has all."])


def _starts(contents: Contents) -> Iterator[Block]:
    for name, facts in contents.starts:
        when = f"backend {facts['backend']}, {facts['started'][:16].replace('T', ' ')} UTC"
        summary: Line = [name, Piece(when, style="note"), Piece(facts.get("versions", ""), style="note")]
        yield Fold(summary, [Facts({fact: [code(value)] for fact, value in facts.items()})])


def _notebooks(contents: Contents, shown: list[notebooks.Notebook]) -> Iterator[Block]:
    count = len(notebooks.notebook_paths(contents.survey.folder.path))
    if count and contents.survey.hides_text:
        yield Text(["They are left out, since they may show prompts."])
    elif len(shown) < count:
        yield note(f"{len(shown)} of the results folder's {count} are shown.")
    if shown:
        yield Widget("notebooks.html", {"names": [notebook.name for notebook in shown]})
