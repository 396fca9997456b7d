"""Writes a log's requests as case files."""

import contextlib
import dataclasses
import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from evalkit.core import InputError
from evalkit.core.paths import cache_root, write_atomically
from evalkit.core.redaction import redact_value
from evalkit.formats import Case, read_document, read_text
from evalkit.formats.yaml_dialect import MAX_FILE_BYTES, dump_yaml, parse_yaml
from evalkit.models.sources.naming import portable_model
from evalkit.sources.traffic.cases import CaseMaker
from evalkit.sources.traffic.entries import Entry, LeftOut, Logged
from evalkit.sources.traffic.files import Logs
from evalkit.sources.traffic.reading import Log


@dataclass
class Imported:
    ids: set[str] = field(default_factory=set)
    requests: int = 0
    without_reply: int = 0
    unreadable: list[LeftOut] = field(default_factory=list)
    other: Counter[str] = field(default_factory=Counter)  # records that are no request to one of the four endpoints
    notes: list[str] = field(default_factory=list)


def import_logs(
    logs: Logs, model: str, out: Path, text: str | None = None, fields: dict[str, str] | None = None
) -> Imported:
    """`text` is what the model wrote for the one request that the files hold."""
    if out.is_file():
        raise InputError(f"{out} is a file; cases need a folder")
    imported, log = Imported(), Log(logs, model := portable_model(model), fields)
    with contextlib.closing(CaseMaker(model)) as maker:
        for entry in log if text is None else [_with_text(log, text)]:
            if isinstance(entry, LeftOut):
                imported.unreadable += [entry] if entry.kind == "unreadable" else []
                imported.other.update([entry.why] if entry.kind == "other" else [])
                continue
            try:
                texts = {c.id: _as_text(c, out) for c in maker.cases(entry) if c.id not in imported.ids}
            except InputError as error:
                why = str(error).removeprefix(f"{entry.place}: ")
                imported.unreadable.append(LeftOut(entry.place, entry.own_id, why))
                continue
            imported.requests += 1
            imported.without_reply += not entry.has_reply
            for id_, case_text in texts.items():
                _write(out / f"{id_}.yaml", case_text)
            imported.ids |= texts.keys()
    if not imported.requests:
        raise log.without_requests(imported.unreadable)
    imported.notes = log.notes()
    return imported


def _with_text(log: Log, text: str) -> Entry:
    requests = [entry for entry in log if isinstance(entry, Logged)]
    if len(requests) != 1:
        raise InputError(f"--text goes with one request, not {len(requests):,}; in a log, each line takes `raw_text`")
    return dataclasses.replace(requests[0], text=text)


def _as_text(case: Case, out: Path) -> str:
    text = dump_yaml(redact_value(case.as_document()) | {"model": _model_name(case.model, out)})
    if len(text.encode()) > MAX_FILE_BYTES:
        raise InputError(f"as a case, it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    return text


def _write(path: Path, text: str) -> None:
    """Never over a file that says something else: it may hold the user's edits."""
    if path.exists() and read_text(path) != text and read_document(path) != parse_yaml(text):
        raise InputError(f"{path} holds another case, which would be lost; remove it, or choose another --out")
    write_atomically(path, text, private=True)


def _model_name(model: str, out: Path) -> str:
    """A pasted serve line's profile lies in the cache, which may be pruned, so the folder gets a copy."""
    path = Path(model)
    if path.is_relative_to(cache_root()):
        path = out.resolve() / ".models" / path.parent.name / path.name
        write_atomically(path, read_text(Path(model)))
    return os.path.join(os.curdir, os.path.relpath(path, out.resolve())) if path.is_absolute() else model  # noqa: PTH118
