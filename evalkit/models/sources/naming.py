"""What a model's name stands for: a profile, a Hugging Face repository, a folder, a serve line or a recipe."""
# ruff: noqa: PTH110

import contextlib
import re
from collections.abc import Iterator
from os.path import exists  # pathlib's raises on text that is too long to be a path
from pathlib import Path
from typing import Any

from evalkit.core import InputError
from evalkit.core.paths import cached_folder, digest
from evalkit.formats import SUFFIXES, portable_name, read_text, write_document
from evalkit.models.sources.archives import archive_with_recipes
from evalkit.models.sources.deployments import deployment_in
from evalkit.models.sources.documents import HUB_NAME, document_of
from evalkit.models.sources.recipes import PREFIX, find_recipe
from evalkit.models.sources.serve_line import ServeLine, holds_serve_line, parse_serve_line

_FILE_SUFFIXES = (*SUFFIXES, ".sh", ".txt", ".jinja", ".service")
_LIKE = re.compile(r"(.*\S)\s+like\s+(\S+)\s*", re.DOTALL)


def portable_model(name: str | Path, beside: Path | None = None) -> str:
    """`name` in a form that means the same from any folder, and that holds no key."""
    folder, borrows = beside or Path(), _LIKE.fullmatch(name) if isinstance(name, str) else None
    source, like = borrows.groups() if borrows and not exists(folder / name) else (str(name), None)
    is_a_line = isinstance(name, str) and re.search(r"\s", source) and holds_serve_line(source)
    if is_a_line or like:
        like = like and portable_name("models", like, beside)
        if is_a_line:
            document = _from_line(source, folder, "the serve line", like)
        elif not (document := source_document(portable_model(source, beside), like) or {}):
            raise InputError(f"{source} is a profile, and so has a template; give it the key `like` to borrow another")
        return profile_file(document)
    if _is_recipe(name) or (_is_hub_name(name) and not ((beside or Path()) / name).exists()):
        return str(name)
    return portable_name("models", name, beside)


def profile_file(document: dict[str, Any]) -> str:
    file, key = f"{document['id']}.yaml", f"{document['id']}-{digest(document)}"
    return str(cached_folder("profiles", key, lambda folder: write_document(folder / file, document)) / file)


def source_document(name: str, like: str | None = None) -> dict[str, Any] | None:
    """The profile for a portable name, unless that names a profile itself."""
    path = Path(name)
    if _is_recipe(name):
        return recipe_document(name, archive_with_recipes(None), like)
    if not path.is_absolute():
        return document_of(ServeLine(Path("/"), name), like) if _is_hub_name(name) else None
    if path.is_dir():
        return document_of(ServeLine(path, name), like)
    with _naming(name):
        if line := deployment_in(path, text := read_text(path)):
            return document_of(line, like)
    if holds_serve_line(text):
        return _from_line(text, path.parent, name, like)
    if path.suffix in (".sh", ".txt") and not re.search(r"^[\w\"]+:", text, re.MULTILINE):
        raise InputError(f"{path}: holds neither a `vllm serve` command nor a profile")
    return None


def recipe_document(name: str, root: Path, like: str | None = None) -> dict[str, Any]:
    with _naming(name):
        return find_recipe(name, root).document(like)


def _is_recipe(name: str | Path) -> bool:
    return isinstance(name, str) and name.startswith(PREFIX)


def _is_hub_name(name: str | Path) -> bool:
    is_like_one = isinstance(name, str) and "/" in name and HUB_NAME.fullmatch(name)
    return bool(is_like_one) and Path(name).suffix.lower() not in _FILE_SUFFIXES


def _from_line(text: str, folder: Path, source: str, like: str | None) -> dict[str, Any]:
    with _naming(source):
        return document_of(parse_serve_line(text, folder), like)


@contextlib.contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {str(error).removeprefix(source).lstrip(':, ')}") from None
