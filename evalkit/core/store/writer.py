"""Writes one cell's results so that a kill or a full disk, at any moment, loses only what was in flight."""

import contextlib
import gzip
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from filelock import FileLock

from evalkit.core import FORMAT_VERSION, Cell, Detail, Provenance, Row
from evalkit.core.paths import write_atomically, writing
from evalkit.core.redaction import redact_value, redacted_json, redactor
from evalkit.core.store.folder import CASES_FILE, CELL_FILE, DETAILS_FILE, ROWS_FILE, CellRecord, ResultsFolder


class CellWriter:
    def __init__(self, folder: ResultsFolder, cell: Cell) -> None:
        self._folder, self._cell = folder, cell
        self.path = folder.cell_path(cell.key)

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        """Waits out a kernel that a killed sweep left behind for a moment."""
        with FileLock(self.path / ".lock"):
            yield

    def begin(self, cases: dict[str, Any], keeps: Callable[[Row], bool], provenance: Provenance) -> None:
        """Drops the rows that are not kept, ahead of new ones. `cases` holds the new rows' cases, by hash.

        What a dropped row points at stays, since a notebook may still hold that row.
        """
        key = self._cell.key
        rows = list(filter(keeps, self._folder.rows([key])))
        if self._folder.damaged.pop(key, None):  # rewriting drops the damaged lines, which may still be of use
            shutil.copyfile(self.path / ROWS_FILE, self.path / f"{ROWS_FILE}.damaged")
        kept = self._folder.cases(key)
        lines = (json.dumps({"hash": hash_, "case": case}) for hash_, case in (kept | redact_value(cases)).items())
        write_atomically(self.path / ROWS_FILE, "".join(row.model_dump_json() + "\n" for row in rows))
        write_atomically(self.path / CASES_FILE, "".join(line + "\n" for line in lines))
        self._runs = self._folder.cell_record(key)["runs"] if (self.path / CELL_FILE).exists() else {}
        self._run = datetime.now(UTC).isoformat(timespec="milliseconds")
        self.record(provenance)

    def record(self, provenance: Provenance) -> None:
        settings, runs = self._cell.model_dump(mode="json"), self._runs | {self._run: provenance}
        record = CellRecord(format_version=FORMAT_VERSION, settings=settings, runs=runs)
        write_atomically(self.path / CELL_FILE, redacted_json(record, indent=1) + "\n")

    def add(self, trials: Iterable[tuple[Row, Detail]]) -> int:
        """Returns how many it stored. The detail goes first: a row counts once whole, and must point at something."""
        lines, clean = [], redactor()
        with writing(self.path / DETAILS_FILE), (self.path / DETAILS_FILE).open("ab") as details:
            for row, detail in trials:
                packed = gzip.compress(json.dumps(clean.value(detail)).encode() + b"\n", compresslevel=1)
                place = {"run": self._run, "detail_offset": details.tell(), "detail_size": details.write(packed)}
                lines.append(row.redacted(clean).model_copy(update=place).model_dump_json() + "\n")
        with writing(self.path / ROWS_FILE), (self.path / ROWS_FILE).open("a", encoding="utf-8") as file:
            file.write("".join(lines))
        return len(lines)
