"""Reads a results folder. `docs/formats.md` describes the files."""

import contextlib
import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from evalkit.core.errors import InputError
from evalkit.paths import write_atomically

FORMAT_VERSION = 1
MANIFEST, CELLS = "evalkit.json", "cells"
CELL_FILE, CASES_FILE, ROWS_FILE, DETAILS_FILE = ("cell.json", "cases.jsonl", "trials.jsonl", "details.jsonl.gz")
LOG_FILE, NOTEBOOK_FILE = "server.log", "notebook.ipynb"


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from None


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """A last line with no line end was being written when its writer died, and never counted."""
    if path.exists():
        with path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if line.endswith(b"\n") and line.strip():
                    try:
                        yield json.loads(line)
                    except ValueError as error:
                        raise InputError(f"{path}, line {number}, is damaged: {error}") from None


def exported(row: dict[str, Any]) -> dict[str, Any]:
    """A stored row as `evalkit export` gives it. Mappings are stored as text, so that columns have one type."""
    public = {key: value for key, value in row.items() if not key.startswith("detail_")}
    return public | {"options": json.loads(row["options"]), "tags": json.loads(row["tags"])}


class ResultsFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        if not (self.path / MANIFEST).is_file():
            raise InputError(f"{self.path} is not a results folder: it has no {MANIFEST}")
        version = read_json(self.path / MANIFEST).get("format_version")
        if version != FORMAT_VERSION:
            raise InputError(f"{self.path} has format version {version}, which needs a newer evalkit")

    @classmethod
    def create(cls, path: str | Path) -> "ResultsFolder":
        """Opens the folder, making it first if it is not there."""
        path = Path(path).expanduser()
        if path.is_file():
            raise InputError(f"{path} is a file; results need a folder")
        if not (path / MANIFEST).exists():
            write_atomically(path / MANIFEST, json.dumps({"format_version": FORMAT_VERSION}) + "\n")
        return cls(path)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The kernel drops the lock when its holder dies, so a killed sweep never blocks the next."""
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"another evalkit is writing to {self.path}; wait for it, or choose another --out"
            ) from None
        with lock:
            yield

    def cell_path(self, key: str) -> Path:
        return self.path / CELLS / Path(key).name

    def cell_keys(self) -> list[str]:
        return sorted(file.parent.name for file in self.path.glob(f"{CELLS}/*/{CELL_FILE}"))

    def cell_record(self, key: str) -> dict[str, Any]:
        """The cell's `settings`, and its `runs`: the provenance of each time that a server was started for it."""
        return dict(read_json(self.cell_path(key) / CELL_FILE))

    def cases(self, key: str) -> dict[str, dict[str, Any]]:
        """The cell's cases as they were run, by the hash that rows give as `case_hash`."""
        return {entry["hash"]: entry["case"] for entry in read_lines(self.cell_path(key) / CASES_FILE)}

    def rows(self, keys: list[str] | None = None) -> Iterator[dict[str, Any]]:
        for key in self.cell_keys() if keys is None else keys:
            yield from read_lines(self.cell_path(key) / ROWS_FILE)

    def detail(self, row: Any) -> dict[str, Any]:
        """The requests, replies, deltas, traces and failures behind a row."""
        with (self.cell_path(row["cell"]) / DETAILS_FILE).open("rb") as file:
            file.seek(row["detail_offset"])
            return dict(json.loads(gzip.decompress(file.read(row["detail_size"]))))
