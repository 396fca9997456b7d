"""Writes a log's requests as case files."""

import contextlib
import dataclasses
import os
from dataclasses import dataclass, field
from pathlib import Path

from evalkit.core import InputError
from evalkit.core.paths import cache_root, write_atomically
from evalkit.core.redaction import redact_value
from evalkit.formats import Case, read_document, read_text, write_document
from evalkit.models.sources.naming import portable_model
from evalkit.sources.traffic.cases import CaseMaker
from evalkit.sources.traffic.entries import Entry, LeftOut, Logged
from evalkit.sources.traffic.reading import no_requests, read_logs


@dataclass
class Imported:
    ids: set[str] = field(default_factory=set)
    requests: int = 0
    without_reply: int = 0
    left_out: list[LeftOut] = field(default_factory=list)


def import_logs(paths: list[Path], model: str, out: Path, text: str | None = None) -> Imported:
    """`text` is what the model wrote for the one request that the files hold."""
    if out.is_file():
        raise InputError(f"{out} is a file; cases need a folder")
    imported, entries = Imported(), read_logs(paths) if text is None else [_with_text(paths, text)]
    with contextlib.closing(CaseMaker(portable_model(model))) as maker:
        for entry in entries:
            if isinstance(entry, LeftOut):
                imported.left_out.append(entry)
                continue
            try:
                cases = maker.cases(entry)
            except InputError as error:
                why = str(error).removeprefix(f"{entry.place}: ")
                imported.left_out.append(LeftOut(entry.place, entry.own_id, why))
                continue
            imported.requests += 1
            imported.without_reply += not entry.has_reply
            for case in cases:
                if case.id not in imported.ids:
                    _write(case, out)
                    imported.ids.add(case.id)
    if not imported.requests:
        raise no_requests(paths, imported.left_out)
    return imported


def _with_text(paths: list[Path], text: str) -> Entry:
    requests = [entry for entry in read_logs(paths) if isinstance(entry, Logged)]
    if len(requests) != 1:
        raise InputError(f"--text goes with one request, not {len(requests):,}; in a log, each line takes `raw_text`")
    return dataclasses.replace(requests[0], text=text)


def _write(case: Case, out: Path) -> None:
    """Never over a file that says something else: it may hold the user's edits."""
    path = out / f"{case.id}.yaml"
    document = redact_value(case.as_document()) | {"model": _model_name(case.model, out)}
    if path.exists() and read_document(path) != document:
        raise InputError(f"{path} holds another case, which would be lost; remove it, or choose another --out")
    write_document(path, document)


def _model_name(model: str, out: Path) -> str:
    """A pasted serve line's profile lies in the cache, which may be pruned, so the folder gets a copy."""
    path = Path(model)
    if path.is_relative_to(cache_root()):
        path = out.resolve() / ".models" / path.parent.name / path.name
        write_atomically(path, read_text(Path(model)))
    return os.path.join(os.curdir, os.path.relpath(path, out.resolve())) if path.is_absolute() else model  # noqa: PTH118
