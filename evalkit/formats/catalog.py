"""Finds a file by its catalog name or its path, and follows `extends`."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evalkit.core import InputError, merge_options, suggestion
from evalkit.core.paths import CATALOG
from evalkit.formats.documents import read_document

_NOUNS = {"cases": "case", "patches": "patch", "models": "model", "sweeps": "sweep", "hardware": "hardware profile"}
_MAX_EXTENDS = 8


@functools.cache
def catalog_files(kind: str) -> dict[str, Path]:
    """The catalog's `cases`, `patches`, `models`, `sweeps` or `hardware`, by name."""
    return {path.stem: path for path in sorted((CATALOG / kind).rglob("*.yaml"))}


def locate(kind: str, name: str | Path, beside: Path | None = None) -> Path:
    """The file that `name` means: a catalog entry, or else a path, which is relative to `beside`."""
    known = catalog_files(kind)
    if isinstance(name, str) and name in known:
        return known[name]
    path = (beside or Path()) / Path(name).expanduser()
    if path.exists():
        return path
    hint = suggestion(str(name), known) or f" (see `evalkit list {kind}`)"
    raise InputError(f"unknown {_NOUNS[kind]} {str(name)!r}: neither in the catalog nor a file{hint}")


def portable_name(kind: str, name: str | Path, beside: Path | None = None) -> str:
    """`name` in a form that means the same from any folder: a catalog name or an absolute path."""
    path = locate(kind, name, beside).resolve()
    return path.stem if path.is_relative_to(CATALOG.resolve()) and path.suffix == ".yaml" else str(path)


def id_of_file(path: Path) -> str:
    return re.sub(r"[^A-Za-z0-9_.@+]", "-", path.stem).strip("-_.@+")[:120] or "unnamed"


def read_extending(kind: str, path: Path, complete: Callable[[dict[str, Any], Path], None], depth: int = 0) -> Any:
    """A file's keys over those of the file that it `extends`. `complete` adds what depends on where each file lies."""
    document = read_document(path)
    if not isinstance(document, dict):
        return document
    if depth > _MAX_EXTENDS:
        raise InputError(f"{path}: extends: the profiles lead back to this one")
    complete(document, path)
    if not isinstance(document.get("extends"), str):
        return document
    parent = read_extending(kind, locate(kind, document["extends"], path.parent), complete, depth + 1)
    if not isinstance(parent, dict):
        raise InputError(f"{path}: extends: {document['extends']} holds no keys and values")
    return merge_options(parent, {"id": id_of_file(path), "title": ""}, document)
