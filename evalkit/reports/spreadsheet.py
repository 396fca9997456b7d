"""Trials as CSV, in which no text can become a formula."""

import csv
import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evalkit.issues.evidence import Row

_COLUMNS = (
    "case", "build", "patches", "model", "backend", "spec", "stream", "repeat", "control", "verdict", "failed_checks",
    "reason", "status", "finish_reason", "content", "reasoning", "tool_calls", "turns", "prompt_tokens",
    "completion_tokens", "control_tokens", "blowup", "seconds", "first_token_seconds", "drafts", "draft_tokens",
    "accepted_tokens", "endpoint", "constraint", "spec_method", "hardware", "options", "tokenizer", "tags", "cell",
)  # fmt: skip


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        is_names = all(isinstance(item, str) for item in value)
        value = " ".join(value) if is_names else json.dumps(value, ensure_ascii=False)
    if isinstance(value, str):
        is_formula = value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r", "'"))
        return "'" * is_formula + value.replace("\0", "\\u0000")
    return value


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as scratch:
        draft = Path(scratch) / path.name
        # Excel reads UTF-8 only after the mark.
        with draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(_COLUMNS)
            writer.writerows([_cell(row.get(column)) for column in _COLUMNS] for row in rows)
        draft.replace(path)
