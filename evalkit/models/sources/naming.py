"""What a model's name stands for: a profile, a Hugging Face repository, a folder or a serve line."""

import re
from pathlib import Path
from typing import Any

from evalkit.core import InputError
from evalkit.core.paths import cached_folder, digest
from evalkit.formats import SUFFIXES, portable_name, read_text, write_document
from evalkit.models.sources.documents import HUB_NAME, document_of
from evalkit.models.sources.serve_line import ServeLine, holds_serve_line, parse_serve_line

_FILE_SUFFIXES = (*SUFFIXES, ".sh", ".txt", ".jinja")


def portable_model(name: str | Path, beside: Path | None = None) -> str:
    """`name` in a form that means the same from any folder, and that holds no key."""
    if isinstance(name, str) and re.search(r"\s", name) and holds_serve_line(name):
        document = _from_line(name, beside or Path(), "the serve line")
        file = f"{document['id']}.yaml"
        key = f"{document['id']}-{digest(document)}"
        return str(cached_folder("profiles", key, lambda folder: write_document(folder / file, document)) / file)
    if _is_hub_name(name) and not ((beside or Path()) / name).exists():
        return str(name)
    return portable_name("models", name, beside)


def source_document(name: str) -> dict[str, Any] | None:
    """The profile for a portable name, unless that names a profile itself."""
    path = Path(name)
    if not path.is_absolute():
        return document_of(ServeLine(Path("/"), name)) if _is_hub_name(name) else None
    if path.is_dir():
        return document_of(ServeLine(path, name))
    if holds_serve_line(text := read_text(path)):
        return _from_line(text, path.parent, name)
    if path.suffix in (".sh", ".txt") and not re.search(r"^[\w\"]+:", text, re.MULTILINE):
        raise InputError(f"{path}: holds neither a `vllm serve` command nor a profile")
    return None


def _is_hub_name(name: str | Path) -> bool:
    is_like_one = isinstance(name, str) and "/" in name and HUB_NAME.fullmatch(name)
    return bool(is_like_one) and Path(name).suffix.lower() not in _FILE_SUFFIXES


def _from_line(text: str, folder: Path, source: str) -> dict[str, Any]:
    try:
        return document_of(parse_serve_line(text, folder))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
