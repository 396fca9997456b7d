"""A hunt's summary in words, for the terminal and the page alike. Older summaries lack some keys."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalkit.analysis.sentences import source_line_url
from evalkit.core import InputError, counted, listed
from evalkit.core.redaction import redact_value
from evalkit.core.store.folder import read_json

SUMMARY_FILE = "hunt.json"
_MOST_DIFFERENCES = 20
Record = dict[str, Any]


def stored_hunt(folder: Path) -> Record | None:
    if not (path := folder / SUMMARY_FILE).exists():
        return None
    summary = redact_value(read_json(path))
    if not isinstance(summary, dict) or not {"cell", "verdicts", "findings"} <= summary.keys():
        raise InputError(f"{path} was not written by a hunt; choose another --out")
    return summary


def heading_of(finding: Record) -> str:
    if "known" not in finding:
        return "Not checked against the catalog"
    return "In the catalog" if finding["known"] else "New, on contrived input" if finding["contrived"] else "New"


def extent(summary: Record) -> Iterator[str]:
    """What the hunt tried, and what it did not judge or reach."""
    confirmed = [finding for finding in summary["findings"] if finding["confirmed"]]
    known = sum(finding.get("known") is not None for finding in confirmed)
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary["verdicts"].items())
    found = f"{len(confirmed)}{f', of which {known} known' if known else ''}"
    yield f"Findings: {found}. Examples: {counts}. Backend: {summary['cell']['backend']}."
    yield from (f"Not judged, {count:,}: {reason}" for reason, count in summary.get("not_judged", {}).items())
    differences = summary.get("differences", [])
    for each in differences[:_MOST_DIFFERENCES]:
        right = (
            f"{each['right'].capitalize()} is right" if each["right"] else "The template does not say which is right"
        )
        yield f"The front ends differ on {each['model']}, {each['examples']:,}: {each['what']}. {right}."
        yield from [f"  {each['sample']}"] * bool(each["sample"])
    if further := differences[_MOST_DIFFERENCES:]:
        yield f"{SUMMARY_FILE} has {counted(len(further), 'further difference')}."
    if lost := summary.get("no_longer_served"):
        yield f"{counted(lost, 'example')} that {summary['against']} serves got the answer that this build cannot."
    if aimed := summary.get("aimed"):
        missed, unmeasured = aimed["not_reached"], aimed["unmeasured_files"]
        ran = aimed["branches"] - len(missed)
        yield f"Of the branches that differ from {summary['against']}, {ran:,} of {aimed['branches']:,} ran."
        if not ran and aimed.get("files"):
            yield "No changed line was seen to run, so this says nothing of the change."
            yield "A change to vLLM's model runner or sampler runs only with --backend runner."
        if missed:
            yield f"Not reached: {listed(missed)}"
        if unmeasured:
            yield f"Not measured, {counted(len(unmeasured), 'file')}: {listed(unmeasured)}"


def source_url(place: str, cell: Record) -> str:
    """Empty unless the line is an official release's own."""
    found = re.match(r"(?:vllm/)?((?:\w+/)*\w+\.py):(\d+) ", place)
    if not found or cell.get("patches") or not re.fullmatch(r"\d+\.\d+\.\d+", cell["build"]):
        return ""
    return source_line_url(f"v{cell['build']}", f"vllm/{found[1]}", int(found[2]))
