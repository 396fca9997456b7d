"""Reads a results folder. `docs/formats.md` describes the files."""

import contextlib
import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict, cast

from filelock import FileLock, Timeout
from pydantic import ValidationError

from evalkit.core import FORMAT_VERSION, Detail, InputError, Provenance, Row
from evalkit.core.paths import write_atomically
from evalkit.core.progress import say
from evalkit.core.store.migrations import migrated_detail, migrated_row

MANIFEST, CELLS = "evalkit.json", "cells"
CELL_FILE, CASES_FILE, ROWS_FILE, DETAILS_FILE = ("cell.json", "cases.jsonl", "trials.jsonl", "details.jsonl.gz")
LOG_FILE, NOTEBOOK_FILE = "server.log", "notebook.ipynb"


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from None


def _whole_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each with its number. A last line with no line end was being written when its writer died, and never counted."""
    if path.exists():
        with path.open("rb") as file:
            yield from ((n, line) for n, line in enumerate(file, start=1) if line.endswith(b"\n") and line.strip())


class CellRecord(TypedDict):
    format_version: int
    settings: dict[str, Any]
    runs: dict[str, Provenance]  # by the time at which each server was started


class ResultsFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        if not (self.path / MANIFEST).is_file():
            raise InputError(f"{self.path} is not a results folder: it has no {MANIFEST}")
        self._version = read_json(self.path / MANIFEST).get("format_version")
        if self._version not in range(1, FORMAT_VERSION + 1):
            raise InputError(f"{self.path} has format version {self._version}, which needs a newer evalkit")
        self.damaged: dict[str, set[int]] = defaultdict(set)  # by cell, the unreadable lines that were met so far

    @classmethod
    def create(cls, path: str | Path) -> "ResultsFolder":
        """Opens the folder for writing. One of an older format is marked as this one, whose rows it will hold too."""
        path = Path(path).expanduser()
        if path.is_file():
            raise InputError(f"{path} is a file; results need a folder")
        if not (path / MANIFEST).exists() or cls(path)._version < FORMAT_VERSION:
            write_atomically(path / MANIFEST, json.dumps({"format_version": FORMAT_VERSION}) + "\n")
        return cls(path)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The kernel drops the lock when its holder dies, so a killed sweep never blocks the next."""
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"another evalkit is writing to {self.path}; wait, or choose another --out") from None
        with lock:
            yield

    def cell_path(self, key: str) -> Path:
        return self.path / CELLS / Path(key).name

    def cell_keys(self) -> list[str]:
        return sorted(file.parent.name for file in self.path.glob(f"{CELLS}/*/{CELL_FILE}"))

    def cell_record(self, key: str) -> CellRecord:
        return cast(CellRecord, read_json(self.cell_path(key) / CELL_FILE))

    def cases(self, key: str) -> dict[str, dict[str, Any]]:
        """The cell's cases as they were run, by the hash that rows give as `case_hash`."""
        path, cases = self.cell_path(key) / CASES_FILE, {}
        for number, line in _whole_lines(path):
            try:
                entry = json.loads(line)
                cases[entry["hash"]] = entry["case"]
            except (ValueError, LookupError, TypeError):
                say(f"Warning: {path}, line {number}, is damaged, and is left out")
        return cases

    def rows(self, keys: list[str] | None = None) -> Iterator[Row]:
        """In today's format. A line that cannot be read is named and left out."""
        for key in self.cell_keys() if keys is None else keys:
            path, settings = self.cell_path(key) / ROWS_FILE, None
            for number, line in _whole_lines(path):
                try:
                    row = Row.model_validate_json(line)
                except ValidationError:
                    if number not in self.damaged[key]:
                        say(f"Warning: {path}, line {number}, is damaged, and is left out")
                    self.damaged[key].add(number)
                    continue
                if row.format_version < FORMAT_VERSION:
                    settings = settings or self.cell_record(key)["settings"]
                    row = migrated_row(row, settings)
                yield row

    def detail(self, row: Any) -> Detail:
        """The requests, replies, deltas, traces and findings behind a row, or behind a line of a data frame."""
        with (self.cell_path(row.cell) / DETAILS_FILE).open("rb") as file:
            file.seek(row.detail_offset)
            detail = cast(Detail, json.loads(gzip.decompress(file.read(row.detail_size))))
        return detail if "findings" in detail else migrated_detail(detail, bool(row.stream))
