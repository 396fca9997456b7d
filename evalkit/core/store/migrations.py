"""Reads the rows of formats 1 and 2 as today's. They held only words, so this is the one place that reads them."""

import re
from typing import Any

from evalkit.core import FORMAT_VERSION, OBSTACLES, Detail, Finding, Obstacle, Row

_STARTS: dict[Obstacle, str] = {
    "timeout": "no answer to judge: timeout",
    "transport": "no answer to judge",
    "control_error": "the control ",
    "control": "the control ",
    "blocked": "the grammar left the script no way on",
    "lacking": "vLLM did not start|status 4|status 5|the server refused the schema",
    "failed": "",
    "undecided": "",
    "unavailable": "",
}
_WHERE = re.compile(r"(?:step (?P<step>\d+): |turn (?P<turn>\d+): )?(?:choice (?P<choice>\d+): )?")


def migrated_row(row: Row, settings: dict[str, Any]) -> Row:
    """Format 1 lacked two axes, which the cell's settings have."""
    axes = {axis: settings.get(axis) for axis in ("url", "served_model")} if row.format_version == 1 else {}
    fitting = (name for name in _STARTS if OBSTACLES[name].verdict == row.verdict)
    obstacle = next((name for name in fitting if re.match(_STARTS[name], row.reason)), None)
    added = {"obstacle": obstacle, "faults": row.failed_checks, "format_version": FORMAT_VERSION}
    return row.model_copy(update=axes | added)


def migrated_detail(detail: Detail, stream: bool) -> Detail:
    findings = []
    for check, words in detail["failures"].items():
        where = _WHERE.match(words)
        assert where
        numbers: dict[str, Any] = {name: int(number) for name, number in where.groupdict().items() if number}
        findings.append(Finding("", detail=words[where.end() :], check=check, stream=stream, **numbers)._asdict())
    return detail | {"findings": findings}
