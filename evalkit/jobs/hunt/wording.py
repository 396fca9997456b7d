"""A hunt's summary as lines of text."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from evalkit.core import listed
from evalkit.jobs.hunt.findings import CASES_FOLDER, Found, Summary
from evalkit.jobs.hunt.summary import extent, heading_of


def summary_lines(summary: Summary, out: Path) -> Iterator[str]:
    heading = None
    for finding in summary.findings:
        if heading != (heading := heading_of(vars(finding))):
            yield from ("", heading)
        yield f"  [{finding.harm}] {finding.title}"
        yield from (f"      {line}" for line in _details(finding, out))
    yield from ("", *extent(asdict(summary)))
    yield f"Results: {out}"


def _details(finding: Found, out: Path) -> Iterator[str]:
    yield finding.reason
    yield f"Families: {listed(finding.families, most=12)}"
    if finding.on_python:
        yield f"On the Python front end: {finding.on_python}"
    if finding.known:
        yield f"Known as: {finding.known}"
    if finding.place:
        yield f"Likeliest place: {finding.place}"
    if finding.first_bad:
        yield f"First bad release: {finding.first_bad}"
    if not finding.has_control:
        yield "No control: no turn near it passes"
    yield str(out / CASES_FOLDER / f"{finding.id}.yaml") if finding.confirmed else "Not repeated on a fresh server"
