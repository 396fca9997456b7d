"""Trials as CSV, in which no text can become a formula."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evalkit.core import Row
from evalkit.core.paths import replacing

_FIRST = ("case", "build", "patches", "model", "backend", "frontend", "spec", "stream", "repeat", "control", "verdict")
_LEFT_OUT = ("format_version", "run", "fingerprint", "case_hash", "detail_offset", "detail_size")
_COLUMNS = [name for name in dict.fromkeys([*_FIRST, *Row.model_fields]) if name not in _LEFT_OUT]


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        is_names = not isinstance(value, dict) and all(isinstance(item, str) for item in value)
        value = " ".join(value) if is_names else json.dumps(value, ensure_ascii=False)
    if isinstance(value, str):
        is_formula = value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r", "'"))
        return ("'" if is_formula else "") + value.replace("\0", "\\u0000")
    return value


def write_csv(path: Path, rows: Iterable[Row], private: bool = False) -> None:
    # Excel reads UTF-8 only after the mark.
    with (
        replacing(path, private) as draft,
        draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        writer.writerows([_cell(getattr(row, column)) for column in _COLUMNS] for row in rows)
