"""The outcome of every case that a hunt has sent. A hunt that resumes takes the same steps, and reads them here."""

import base64
import json
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from evalkit.core import Finding
from evalkit.jobs.hunt.outcomes import Outcome
from evalkit.servers.worker.settings import append_record, read_records


class Journal:
    def __init__(self, file: Path) -> None:
        self._file = file
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a+b") as opened:  # a hunt that was killed may have left half a line
            opened.truncate(file.read_bytes().rfind(b"\n") + 1)
        self._outcomes: dict[str, Outcome] = {}
        self._records = {record["key"]: record for record in read_records(file)}

    def get(self, key: str) -> Outcome | None:
        return _outcome(self._records[key]) if key in self._records else self._outcomes.get(key)

    def add(self, key: str, outcome: Outcome) -> None:
        self._outcomes[key] = outcome
        if outcome.verdict != "error":  # the next hunt tries those again
            packed = base64.b64encode(zlib.compress(json.dumps([f"{bits:x}" for bits in outcome.branches]).encode()))
            changed = {
                "key": key,
                "findings": [each._asdict() for each in outcome.findings],
                "branches": packed.decode(),
            }
            append_record(self._file, asdict(outcome) | changed)


def _outcome(record: dict[str, Any]) -> Outcome:
    plain, streamed = (int(bits, 16) for bits in json.loads(zlib.decompress(base64.b64decode(record["branches"]))))
    findings = tuple(Finding(**each) for each in record["findings"])
    own = Outcome(**{key: value for key, value in record.items() if key != "key"})
    return replace(own, findings=findings, branches=(plain, streamed))
