"""An audit as a page. The terminal and a notebook show the same, in brief."""

from collections.abc import Iterator
from pathlib import Path

from evalkit.analysis.sentences import upstream_url
from evalkit.core import counted, listed
from evalkit.jobs.audit import wording
from evalkit.jobs.audit.result import Cause, Findings, KnownBug, Lists, Name
from evalkit.pages.marks import marked_against
from evalkit.pages.model import Block, Facts, Grid, Line, Page, Piece, Section, Text, code, commands, note
from evalkit.pages.shell import draft_line

_MOST_IN_BRIEF = 3  # causes under a heading
_WITH_A_DRAFT = ("worse", "broken", "at_risk", "fragile")


def audit_page(findings: Findings, folder: Path) -> Page:
    parts = {
        name: Section(
            [heading],
            [_cause(c, findings, folder) for c in findings.causes if c.section == name],
            name,
            link=name.replace("fragile", "at risk already").replace("_", " ").capitalize(),
        )
        for name, heading in wording.HEADINGS.items()
    }
    fragile, unjudged = parts.pop("fragile"), findings.known_bugs_unjudged
    bugs: list[Block] = [
        Text([wording.known_bugs_line(findings)]),
        *(_bug(b, findings) for b in findings.known_bugs or []),
    ]
    bugs += [note(f"Not judged here: {listed(unjudged, 40)}.")] if unjudged else []
    evidence = [note(Piece(f"Backend: {name}.", style="strong"), words) for name, words in findings.backends.items()]
    if findings.shows_text:
        evidence.append(note("This page quotes your log, so treat it as you treat the log."))
    evidence.append(note("audit.json lists every request."))
    sections = [*parts.values(), _releases(findings), Section(["Known bugs"], bugs, "known-bugs", link="Known bugs")]
    sections += [fragile, Section(["Evidence"], evidence)]
    opening = [*_answer(findings), *map(note, wording.coverage(findings))]
    return Page("audit", f"An audit of {findings.model}", opening, [each for each in sections if each.blocks])


def in_brief(findings: Findings) -> list[Block]:
    sections = []
    for name, heading in wording.HEADINGS.items():
        causes = [cause for cause in findings.causes if cause.section == name != "fragile"]
        lines = [
            line
            for c in causes[:_MOST_IN_BRIEF]
            for line in (Text(_title(c, findings)), Text([code(f"    {wording.example(c)}")]))
        ]
        more = [Text([f"and {counted(len(causes) - _MOST_IN_BRIEF, 'more cause')}"])] if causes[_MOST_IN_BRIEF:] else []
        sections.append(Section([heading], lines + more))
    ending = ["", wording.known_bugs_line(findings), *wording.coverage(findings)]
    return [*_answer(findings), *(each for each in [*sections, _releases(findings)] if each.blocks), *map(note, ending)]


def _answer(findings: Findings) -> Iterator[Block]:
    if findings.contradicted:
        yield Text([wording.doubt(findings)], "answer inconclusive")
    yield Text([wording.answer(findings)], f"answer {findings.verdict}")


def _some(names: list[Name], most: int = 12) -> str:
    return listed(list(map(str, names)), most)


def _title(cause: Cause, findings: Findings) -> Line:
    return [Piece(f"{wording.share(cause.requests, findings)}:", style="strong"), wording.sentence(cause, findings)]


def _cause(cause: Cause, findings: Findings, folder: Path) -> Section:
    shown = cause.example
    facts: dict[str, Line] = {"For example": [code(wording.example(cause))]}
    if shown.before != shown.after:
        facts[f"On {findings.baseline}"] = [marked_against(shown.before, shown.after)]
        facts[f"Then on {shown.build}"] = [marked_against(shown.after, shown.before)]
    elif shown.after:
        facts[f"On {findings.baseline}" if cause.section == "contradicted" else "On both"] = [code(shown.after)]
    blocks = [Facts(facts | {"Requests": [_some(cause.requests)]})]
    if cause.section in _WITH_A_DRAFT and cause.fault:
        blocks.append(commands({"Draft an issue": draft_line(folder, shown.case, shown.build.partition(" +")[0])}))
    return Section(_title(cause, findings), blocks, style="cause")


def _bug(bug: KnownBug, findings: Findings) -> Section:
    share = wording.share(bug.requests, findings) if bug.requests else "no request"
    link = [Piece(f"#{bug.upstream.partition('#')[2]}", url)] if (url := upstream_url(bug.upstream)) else []
    badges = [Piece(f"{build} {verdict}", verdict=verdict) for build, verdict in bug.verdicts.items()]
    shape = f"Should hold: {bug.title}. Its shape: {', '.join(bug.shape)}."
    shape += f" Requests with that shape: {_some(bug.requests, 6)}." if bug.requests else ""
    title: Line = [
        Piece(f"{share}:", style="strong"),
        code(f"{bug.case}:"),
        f"{bug.what}{wording.mending(bug)}.",
        *link,
        *badges,
    ]
    return Section(title, [note(shape)], style="cause")


def _releases(findings: Findings) -> Section:
    names = list(Lists.model_fields)
    rows = [[[each.build], *([f"{len(getattr(each, name)):,}"] for name in names)] for each in findings.candidates]
    order = "Counts of requests. The order is by those that fail or were not judged, then at risk, changed, newest."
    blocks: list[Block] = [Grid(["build", *(name.replace("_", " ") for name in names)], rows), note(order)]
    return Section(["Releases, the best for this traffic first"], blocks if len(rows) > 1 else [], "releases")
