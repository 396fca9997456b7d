"""An audit as a page. A notebook shows its main parts, and the terminal those in brief."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from evalkit.analysis.sentences import capitalised, upstream_url
from evalkit.core import counted, listed
from evalkit.core.notebook import with_parameters
from evalkit.jobs.audit import wording
from evalkit.jobs.audit.result import OUTCOMES, Cause, Findings, KnownBug, Lists, Name
from evalkit.pages.marks import NOTHING, Marked, marked_against
from evalkit.pages.model import Block, Facts, Fold, Grid, Line, Page, Piece, Section, Text, code, commands, note
from evalkit.pages.shell import draft_line

_MOST_IN_BRIEF, _MOST_IN_A_NOTEBOOK = 3, 6  # causes under a heading
_MOST_ROWS, _AROUND_A_MARK = 200, 60
_WITH_A_DRAFT = ("worse", "broken", "at_risk", "fragile")
_ASIDE = ("other_mode", "fragile")  # they are no reason for or against the upgrade
_TINTS = {"error": "error", "worse": "fail", "broken": "fail", "better": "pass", "same": "unsupported"}


def audit_page(findings: Findings, folder: Path) -> Page:
    parts: dict[str, Section] = {
        name: Section(
            [heading],
            [_cause(c, findings, folder) for c in findings.causes if c.section == name],
            name,
            link=name.replace("fragile", "at risk already").replace("_", " ").capitalize(),
        )
        for name, heading in wording.HEADINGS.items()
    }
    aside = [parts.pop(name) for name in _ASIDE]
    evidence = [note(Piece(f"Backend: {name}.", style="strong"), words) for name, words in findings.backends.items()]
    if findings.shows_text:
        evidence.append(note("This page quotes your log, so treat it as you treat the log."))
    evidence += [*map(note, wording.coverage(findings)), note("Run the commands in the folder that holds this page.")]
    sections = [
        *parts.values(),
        _releases(findings),
        Section(["Each request"], list(request_table(findings)), "requests", link="Each request"),
        Section(["Known bugs"], list(_known_bugs(findings)), "known-bugs", link="Known bugs"),
        *aside,
        Section(["How this was judged"], evidence, "method", link="Method"),
    ]
    opening = [*_answer(findings), note(wording.coverage(findings)[1])]
    return Page("audit", f"An audit of {findings.model}", opening, [each for each in sections if each.blocks])


def in_brief(findings: Findings, is_for_a_notebook: bool = False) -> list[Block]:
    sections, most = [], _MOST_IN_A_NOTEBOOK if is_for_a_notebook else _MOST_IN_BRIEF
    for name, heading in wording.HEADINGS.items():
        causes, blocks = [cause for cause in findings.causes if cause.section == name != "fragile"], list[Block]()
        for cause in causes[:most]:
            step = wording.next_step(cause, findings)
            facts = Facts(_facts(cause, findings) | {"Next": [with_parameters(step)]})
            lines = [Text([code(f"    {wording.example(cause)}")]), Text([f"    Next: {step}"])]
            blocks += [Text(_title(cause, findings)), *([facts] if is_for_a_notebook else lines)]
        more = [Text([f"and {counted(len(causes) - most, 'more cause')}"])] if causes[most:] else []
        sections.append(Section([heading], [*blocks, *more]))
    ending = ["", wording.known_bugs_line(findings), *wording.coverage(findings)]
    spelled = with_parameters if is_for_a_notebook else str
    shown = [each for each in [*sections, _releases(findings)] if each.blocks]
    return [
        *_answer(findings, spelled),
        *shown,
        *map(note, map(spelled, ending)),
    ]


def request_table(findings: Findings) -> Iterator[Block]:
    """Those that need a look come first."""
    order = [*OUTCOMES, "same"]
    rows = sorted(findings.outcomes, key=lambda row: (order.index(row["outcome"]), "at_risk" not in row, "like" in row))
    cells: list[list[Line]] = []
    for row in rows[:_MOST_ROWS]:
        cause: list[Piece | str] = [capitalised(row["cause"]) + "."] if "cause" in row else []
        cause += [Piece(f"Judged by {row['like']}, which is alike.", style="note")] if "like" in row else []
        cause += [Piece("At risk:", style="strong"), f"{row['at_risk']}."] if "at_risk" in row else []
        shown = _sides(row)
        sides: list[Line] = [[_short(shown[side])] if side in shown else [] for side in ("before", "after")]
        outcome = Piece(row["outcome"], verdict=_TINTS.get(row["outcome"], "inconclusive"))
        cells.append([[str(row["request"])], [outcome], cause, *sides])
    heading = ["request", "outcome", "cause", f"on {findings.baseline}", f"on {findings.candidates[0].build}"]
    width = len(heading) if any(line[-1] for line in cells) else 3
    yield Grid(heading[:width], [line[:width] for line in cells])
    if rows[_MOST_ROWS:]:
        yield note(f"These are the first {_MOST_ROWS} of {len(rows):,}. audit.json has all, under `outcomes`.")


def _sides(texts: Mapping[str, Any]) -> dict[str, Marked]:
    """Two builds that differ are marked against each other, and two that agree against what was wanted."""
    wanted, before, after = (texts.get(key, "").replace(NOTHING, "") for key in ("wanted", "before", "after"))
    if before != after:
        return {"before": marked_against(before, after), "after": marked_against(after, before)}
    got, right = marked_against(after, wanted if texts.get("wanted") else after), marked_against(wanted, after)
    return ({"wanted": right} if texts.get("wanted") else {}) | (
        {"before": got, "after": got} if texts.get("after") else {}
    )


def _short(text: Marked) -> Marked:
    before, after = text.before, text.after
    if not text.mark:
        before, after = "", before
    cut_start, cut_end = "…" * (len(before) > _AROUND_A_MARK), "…" * (len(after) > _AROUND_A_MARK)
    return Marked(cut_start + before[-_AROUND_A_MARK:], text.mark, after[:_AROUND_A_MARK] + cut_end)


def _answer(findings: Findings, spelled: Callable[[str], str] = str) -> Iterator[Block]:
    if findings.contradicted:
        yield Text([spelled(wording.doubt(findings))], "answer inconclusive")
    yield Facts({label: [words] for label, words in wording.what_was_tested(findings).items()}, "tested")
    yield Text([wording.answer(findings)], f"answer {findings.verdict}")


def _some(names: list[Name], most: int = 12) -> str:
    return listed(list(map(str, names)), most)


def _title(cause: Cause, findings: Findings) -> Line:
    return [Piece(f"{wording.share(cause.requests, findings)}:", style="strong"), wording.sentence(cause, findings)]


def _facts(cause: Cause, findings: Findings) -> dict[str, Line]:
    shown, sides = cause.example, _sides(dict(cause.example))
    field = f"{shown.field} " if shown.field else ""
    facts: dict[str, Line] = {"Requests": [_some(cause.requests)]}
    facts |= {"Why": [code(shown.detail)]} if shown.detail and not (shown.wanted or shown.before != shown.after) else {}
    facts |= {f"Right {field}".strip(): [sides["wanted"]]} if "wanted" in sides else {}
    if shown.before != shown.after:
        facts[capitalised(f"{field}on {findings.baseline}")] = [sides["before"]]
        facts[f"Then on {shown.build}"] = [sides["after"]]
    elif shown.after:
        facts[f"On {findings.baseline}" if cause.section == "contradicted" else "On both"] = [sides["after"]]
    return facts


def _cause(cause: Cause, findings: Findings, folder: Path) -> Section:
    shown, blocks = cause.example, [Facts(_facts(cause, findings) | {"Next": [wording.next_step(cause, findings)]})]
    if files := [Piece(Path(name).name, name) for each in cause.remedies or [] for name in each.files]:
        blocks.append(Facts({"Files": files}))
    if cause.section in _WITH_A_DRAFT and cause.fault:
        blocks.append(
            commands(
                {
                    "To report it": draft_line(
                        folder, folder, shown.case, re.split(r" \+| (?:rust|auto|with its new line)\b", shown.build)[0]
                    )
                }
            )
        )
    return Section(_title(cause, findings), blocks, style="cause")


def _known_bugs(findings: Findings) -> Iterator[Block]:
    there, best = wording.bugs_on_the_best(findings), findings.candidates[0].build
    yield Text([wording.known_bugs_line(findings)])
    yield from (_bug(bug, findings) for bug in there if bug.requests)
    folded = {
        f"on {best} that no request was seen to meet": [bug for bug in there if not bug.requests],
        f"that {best} does not have": [bug for bug in findings.known_bugs or [] if bug not in there],
    }
    for which, bugs in folded.items():
        yield from [Fold([f"{len(bugs)} {which}"], [_bug(bug, findings) for bug in bugs])] if bugs else []
    if findings.known_bugs_unjudged:
        yield note(f"Not judged here: {listed(findings.known_bugs_unjudged, 40)}.")


def _bug(bug: KnownBug, findings: Findings) -> Section:
    share = [Piece(f"{wording.share(bug.requests, findings)}:", style="strong")] if bug.requests else []
    link = [Piece(f"#{bug.upstream.partition('#')[2]}", url)] if (url := upstream_url(bug.upstream)) else []
    badges = [Piece(f"{build} {verdict}", verdict=verdict) for build, verdict in bug.verdicts.items()]
    shape = f"Should hold: {bug.title}. Its shape: {', '.join(bug.shape)}."
    shape += f" Requests: {_some(bug.requests, 6)}." if bug.requests else ""
    title: Line = [*share, code(f"{bug.case}:"), f"{bug.what}{wording.mending(bug)}.", *link, *badges]
    return Section(title, [note(shape)], style="cause")


def _releases(findings: Findings) -> Section:
    names = list(Lists.model_fields)
    rows = [[[each.build], *([f"{len(getattr(each, name)):,}"] for name in names)] for each in findings.candidates]
    order = "Counts of requests. The order is by those that fail or were not judged, then at risk, changed, newest."
    blocks: list[Block] = [Grid(["build", *(name.replace("_", " ") for name in names)], rows), note(order)]
    return Section(["Releases, the best for this traffic first"], blocks if len(rows) > 1 else [], "releases")
