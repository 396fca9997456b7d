"""A hunt's summary as lines of text."""

from collections.abc import Iterator
from pathlib import Path

from evalkit.core import counted, listed
from evalkit.hunt.findings import CASES_FOLDER, Finding, Summary


def summary_lines(summary: Summary, out: Path) -> Iterator[str]:
    heading = None
    for finding in summary.findings:
        if heading != (heading := _heading(finding)):
            yield from ("", heading)
        yield f"  [{finding.harm}] {finding.title}"
        yield from (f"      {line}" for line in _details(finding, out))
    known = sum(finding.known is not None for finding in summary.confirmed)
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.verdicts.items())
    found = f"{len(summary.confirmed)}{f', of which {known} known' if known else ''}"
    yield from ("", f"Findings: {found}. Examples: {counts}. Backend: {summary.cell['backend']}.")
    yield from (f"Not judged, {count:,}: {reason}" for reason, count in summary.not_judged.items())
    if aimed := summary.aimed:
        ran = aimed.branches - len(aimed.not_reached)
        yield f"Of the branches that differ from {summary.against}, {ran:,} of {aimed.branches:,} ran."
        if aimed.not_reached:
            yield f"Not reached: {listed(aimed.not_reached)}"
        if aimed.unmeasured_files:
            yield f"Not aimed at, {counted(len(aimed.unmeasured_files), 'file')}: {listed(aimed.unmeasured_files)}"
    yield f"Results: {out}"


def _heading(finding: Finding) -> str:
    return "In the catalog" if finding.known else "New, on contrived input" if finding.contrived else "New"


def _details(finding: Finding, out: Path) -> Iterator[str]:
    yield finding.reason
    yield f"Families: {listed(finding.families, most=12)}"
    if finding.known:
        yield f"Known as: {finding.known}"
    if finding.place:
        yield f"Likeliest place: {finding.place}"
    if finding.first_bad:
        yield f"First bad release: {finding.first_bad}"
    if not finding.has_control:
        yield "No control: no turn near it passes"
    yield str(out / CASES_FOLDER / f"{finding.id}.yaml") if finding.confirmed else "Not repeated on a fresh server"
