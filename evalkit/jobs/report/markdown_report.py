"""A report as Markdown."""

from collections.abc import Iterator

from evalkit.analysis.grouping import verdict_grid
from evalkit.core import listed
from evalkit.jobs.report.contents import Contents
from evalkit.jobs.report.entries import Entry
from evalkit.jobs.report.facts import Piece
from evalkit.jobs.report.survey import Survey
from evalkit.pages import markdown as md

_MOST_CASES = 100


def _piece(piece: Piece) -> str:
    """The addresses of trials are the page's own."""
    if piece.href and not piece.href.startswith("#"):
        return f"[{md.code(piece.text)}]({piece.href})"
    return md.code(piece.text) if piece.href else md.prose(piece.text)


def _entry(entry: Entry) -> Iterator[str]:
    yield f"### {md.prose(entry.title)}"
    lines = [f"- **{label}:** {' '.join(map(_piece, pieces))}" for label, pieces in entry.facts.items()]
    if line := entry.difference:
        sides = {"Expected": line.expected, "Got": line.got}
        lines += [
            f"- **{side}** {md.code(line.field)}: {md.code(''.join(text))}" for side, text in sides.items() if text
        ]
    yield "\n".join([*lines, f"- **Why it fails:** {md.code(entry.reason)}"])
    if entry.commands:
        yield md.block("\n".join(entry.commands.values()), "sh")


def _verdicts(survey: Survey) -> Iterator[str]:
    """A table for each set of servers that some cases share, so that no cell is blank."""
    cases = [case.id for case in survey.cases if not case.control]
    if not cases:
        return
    grid = verdict_grid(survey.trials).loc[cases[:_MOST_CASES]].replace("fail", "**fail**")
    tables: dict[tuple[str, ...], list[list[str]]] = {}
    for case, verdicts in grid.iterrows():
        ran = verdicts.dropna()
        tables.setdefault(tuple(md.prose(" ".join(each)) for each in ran.index), []).append([md.code(str(case)), *ran])
    yield "## Verdicts"
    yield from (md.table(["case", *heading], rows) for heading, rows in tables.items())
    if len(grid) < len(cases):
        yield f"These are the first {len(grid)} of {len(cases):,} cases. `trials.csv` has them all."


def markdown_report(contents: Contents) -> str:
    survey = contents.survey
    parts = [f"# {md.prose(contents.headline)}", *map(md.prose, contents.overview)]
    if counts := listed([f"{count:,} {verdict}" for verdict, count in survey.counts().items()]):
        parts.append(f"Verdicts: {counts}." + (" Prompts are withheld." if survey.withhold_prompts else ""))
    parts += [f"**Backend `{backend}`.** {note}" for backend, note in contents.backends.items()]
    group = None
    for entry in contents.entries:
        parts += [f"## {group or 'Bugs'}"] if group != (group := entry.group) else []
        parts += _entry(entry)
    lines = []
    for finding in contents.findings:
        cases = f" Cases: {listed([md.code(case) for case in finding.cases])}." if finding.cases else ""
        example = f" For example: {md.code(finding.example)}" if finding.example else ""
        lines.append(f"- **{finding.verdict}:** {md.prose(finding.sentence)}{cases}{example}")
    parts += ["## Besides", "\n".join(lines)] if lines else []
    for section in contents.sections:
        table = md.table(section.heading, ([md.prose(cell) for cell in line] for line in section.lines))
        parts += [f"## {md.prose(section.title)}", md.prose(section.answer), table, md.prose(section.note)]
    parts += _verdicts(survey)
    parts += ["## Figures"] if contents.pictures else []
    for name, picture in contents.pictures.items():
        parts.append(f"![{md.prose(picture.title)}](figures/{name}.png)\n([SVG](figures/{name}.svg))")
    provenance = [
        [md.prose(name), facts["backend"], facts["started"], md.prose(facts.get("versions", ""))]
        for name, facts in contents.starts
    ]
    parts += ["## Provenance", md.table(["server", "backend", "started", "versions"], provenance)]
    return "\n\n".join(filter(None, parts)) + "\n"
