"""Writes one cell's results so that a kill or a full disk, at any moment, loses only what was in flight."""

import contextlib
import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from filelock import FileLock

from evalkit.core.cell import Cell
from evalkit.formats.case import Case
from evalkit.paths import digest, write_atomically
from evalkit.redaction import redacted_json, redactor
from evalkit.running.rows import cell_columns, trial_detail, trial_row
from evalkit.running.runner import Pair
from evalkit.store.folder import (
    CASES_FILE,
    CELL_FILE,
    DETAILS_FILE,
    FORMAT_VERSION,
    ROWS_FILE,
    ResultsFolder,
    read_lines,
)


def case_hash(case: Case) -> str:
    return digest(case.as_document())


class StoredTrial(NamedTuple):
    verdict: str
    reason: str
    answered: bool


class CellWriter:
    def __init__(self, folder: ResultsFolder, cell: Cell, fingerprint: str) -> None:
        self._folder, self._cell, self._fingerprint = folder, cell, fingerprint
        self.path = folder.cell_path(cell.key)
        self.path.mkdir(parents=True, exist_ok=True)
        self._hashes: dict[str, str] = {}
        self._run = ""

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        """Waits out a kernel that a killed sweep left behind for a moment."""
        with FileLock(self.path / ".lock"):
            yield

    def stored(self, cases: list[Case], repeat: int) -> dict[tuple[str, int], list[StoredTrial]]:
        """By case id and repeat, the pairs whose trials are stored, and were made from today's inputs."""
        self._hashes |= {case.id: case_hash(case) for case in cases}
        wanted = {case.id: self._hashes[case.id] for case in cases}
        pairs, whole = defaultdict(list), set()
        for row in read_lines(self.path / ROWS_FILE):
            is_current = row["case_hash"] == wanted.get(row["case"]) and row["fingerprint"] == self._fingerprint
            if is_current and row["repeat"] < repeat:
                trial = StoredTrial(row["verdict"], row["reason"], row["status"] is not None)
                pairs[row["case"], row["repeat"]].append(trial)
                if row["stream"]:  # the streamed trial is stored last
                    whole.add((row["case"], row["repeat"]))
        return {pair: pairs[pair] for pair in whole}

    def begin(self, cases: list[Case], keep: set[tuple[str, int]], provenance: dict[str, Any]) -> None:
        """Drops the rows of these cases but for `keep`, ahead of their new ones. Other cases' rows stay."""
        self._hashes |= {case.id: case_hash(case) for case in cases}
        ids = {case.id for case in cases}
        rows = [
            r for r in read_lines(self.path / ROWS_FILE) if r["case"] not in ids or (r["case"], r["repeat"]) in keep
        ]
        clean = redactor().value
        used = {row["case_hash"] for row in rows}
        stored = {hash_: case for hash_, case in self._folder.cases(self._cell.key).items() if hash_ in used}
        stored |= {self._hashes[case.id]: clean(case.as_document()) for case in cases}
        self._replace_lines(ROWS_FILE, rows)
        self._replace_lines(CASES_FILE, [{"hash": hash_, "case": case} for hash_, case in stored.items()])
        if not rows:
            (self.path / DETAILS_FILE).unlink(missing_ok=True)
        runs = self._folder.cell_record(self._cell.key)["runs"] if (self.path / CELL_FILE).exists() else {}
        self._runs = {name: run for name, run in runs.items() if name in {row["run"] for row in rows}}
        self._run = datetime.now(UTC).isoformat(timespec="milliseconds")
        self._columns = cell_columns(self._cell, provenance)
        self.record(provenance)

    def record(self, provenance: dict[str, Any]) -> None:
        record = {
            "format_version": FORMAT_VERSION,
            "settings": self._cell.model_dump(mode="json"),
            "runs": self._runs | {self._run: provenance},
        }
        write_atomically(self.path / CELL_FILE, redacted_json(record, indent=1) + "\n")

    def add(self, pair: Pair, control: bool) -> list[dict[str, Any]]:
        return self._append((trial_row(trial, self._columns, control), trial_detail(trial)) for trial in pair)

    def adopt(self, theirs: ResultsFolder, cases: list[Case], keep: set[tuple[str, int]]) -> None:
        """Takes in the trials of this cell that another machine ran, where files had other paths."""
        self.begin(cases, keep, list(theirs.cell_record(self._cell.key)["runs"].values())[-1])
        for row in theirs.rows([self._cell.key]):
            if row["case"] in self._hashes and (row["case"], row["repeat"]) not in keep:
                self._append([(row | self._columns, theirs.detail(row | self._columns))])

    def _append(self, trials: Iterable[tuple[dict[str, Any], dict[str, Any]]]) -> list[dict[str, Any]]:
        """The detail goes first: a row counts once it is whole, and must point at something."""
        rows, clean = [], redactor().value
        with (self.path / DETAILS_FILE).open("ab") as details:
            for row, detail in trials:
                packed = gzip.compress(json.dumps(clean(detail)).encode() + b"\n", compresslevel=1)
                bookkeeping = {
                    "format_version": FORMAT_VERSION,
                    "run": self._run,
                    "fingerprint": self._fingerprint,
                    "case_hash": self._hashes[row["case"]],
                    "detail_offset": details.tell(),
                    "detail_size": details.write(packed),
                }
                rows.append(clean(row) | bookkeeping)
        with (self.path / ROWS_FILE).open("a", encoding="utf-8") as file:
            file.write(_as_lines(rows))
        return rows

    def _replace_lines(self, name: str, entries: list[dict[str, Any]]) -> None:
        write_atomically(self.path / name, _as_lines(entries))


def _as_lines(entries: list[dict[str, Any]]) -> str:
    text = "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
    return text.encode(errors="replace").decode()  # half a surrogate pair would stop any strict reader
