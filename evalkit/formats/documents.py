"""Reads the YAML and JSON files that users write, and words their faults in one line."""

import difflib
import json
import math
import typing
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from evalkit.core.errors import InputError
from evalkit.formats.yaml_dialect import MAX_DEPTH, MAX_FILE_BYTES, dump_yaml, parse_yaml
from evalkit.paths import CATALOG, write_atomically

MAX_VALUES = 1_000_000  # counted with aliases expanded
_UNSEEN = {"\xa0": "a no-break space is there: retype it", "\t": "YAML is indented with spaces, not tabs"}
SUFFIXES = (".yaml", ".yml", ".json")
# Ids become parts of file names, so they hold no separator and start with no dot.
ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.@+-]{0,119}$"


class Document(BaseModel):
    """The base of every format: an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


DocumentT = TypeVar("DocumentT", bound=BaseModel)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def read_document(path: Path) -> Any:
    """A file as plain JSON values. YAML is read as version 1.2, so `yes` and `no` are text."""
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json":
            value = json.loads(text, object_pairs_hook=_without_duplicates)
        else:
            value = parse_yaml(text)
        _check_shape(value)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = " ".join(str(error.problem).split())
        nearby = "".join(text.split("\n")[max(mark.line - 1, 0) : mark.line + 2])
        hints = [hint for character, hint in _UNSEEN.items() if character in nearby]
        raise InputError("; ".join([f"{path}, line {mark.line + 1}: {problem[:200]}", *hints])) from None
    except RecursionError:
        raise InputError(f"{path}: nested deeper than the limit of {MAX_DEPTH}") from None
    except (YAMLError, ValueError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
    return value


def read_json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line's number and value. The file may be of any size; the limits of a document hold for each line."""
    number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_FILE_BYTES + 1), ""), start=1):
                if len(line) > MAX_FILE_BYTES:
                    raise ValueError(f"longer than the limit of {MAX_FILE_BYTES // 2**20} MiB")
                if line.strip():
                    value = json.loads(line.removeprefix("\ufeff"))  # joined files keep their marks
                    _check_shape(value)
                    yield number, value
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        problem = f"{error.msg} at column {error.colno}; each line must be one whole JSON value"
        raise InputError(f"{path}, line {number}: {problem}") from None
    except RecursionError:
        raise InputError(f"{path}, line {number}: nested deeper than the limit of {MAX_DEPTH}") from None
    except ValueError as error:
        raise InputError(f"{path}, line {number}: {error}") from None


def write_document(path: Path, document: dict[str, Any]) -> None:
    """Writes what `read_document` reads back the same: JSON if the name says so, and YAML otherwise."""
    text = json.dumps(document, indent=1) + "\n"
    write_atomically(path, text if path.suffix.lower() == ".json" else dump_yaml(json.loads(text)))


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"found duplicate key {key!r}")
        mapping[key] = value
    return mapping


def _check_shape(root: Any) -> None:
    pending: list[tuple[Any, tuple[Any, ...]]] = [(root, ())]
    seen = 0
    while pending:
        value, place = pending.pop()
        seen += 1
        if len(place) > MAX_DEPTH:
            raise ValueError(f"nested deeper than the limit of {MAX_DEPTH}")
        if seen > MAX_VALUES:
            raise ValueError(f"holds more than the limit of {MAX_VALUES:,} values, with aliases expanded")
        if isinstance(value, dict):
            for key in value:
                if not isinstance(key, str):
                    raise ValueError(f"{_dotted(place) or 'top level'}: the key {key!r} must be quoted")
            pending += [(item, (*place, key)) for key, item in value.items()]
        elif isinstance(value, list):
            pending += [(item, (*place, index)) for index, item in enumerate(value)]
        elif not isinstance(value, str | int | float | None) or value in (math.inf, -math.inf) or value != value:
            raise ValueError(f"{_dotted(place)}: JSON cannot hold {value!r}; quote it if it is text")


def _dotted(place: Iterable[Any]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(unicodedata.normalize("NFKC", word).lower(), list(known), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def _field_names(kind: type[BaseModel]) -> set[str]:
    """The keys of a format, at any depth."""
    schema = kind.model_json_schema()
    return {name for part in [schema, *schema.get("$defs", {}).values()] for name in part.get("properties", {})}


def validated(kind: type[DocumentT], value: Any, source: object) -> DocumentT:
    """`value` as a `kind`, or an error that names `source` and the key."""
    if not isinstance(value, dict):
        raise InputError(f"{source}: expected keys and values, such as `{next(iter(kind.model_fields))}: ...`")
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and a union reports every branch: take the telling one.
        fault = max(error.errors(), key=lambda each: (each["type"] == "extra_forbidden", len(each["loc"])))
    place = _dotted(_keys_in(value, fault["loc"], keep_last=fault["type"] == "missing"))
    if fault["type"] == "extra_forbidden":
        hint = suggestion(str(fault["loc"][-1]), _field_names(kind) - {fault["loc"][-1]})
        raise InputError(f"{source}: unknown key {place!r}{hint}")
    if fault["type"] == "missing":
        raise InputError(f"{source}: the key {place!r} is missing")
    message = fault["msg"].removeprefix("Value error, ")
    raise InputError(f"{source}: {place}: {message}" if place else f"{source}: {message}")


def _keys_in(value: Any, location: tuple[int | str, ...], keep_last: bool) -> list[int | str]:
    """pydantic's location less the names of union branches, which the user never typed."""
    keys = []
    for step in location:
        if (isinstance(value, dict) and step in value) or (isinstance(value, list) and isinstance(step, int)):
            value = typing.cast(Any, value)[step]
            keys.append(step)
    return [*keys, location[-1]] if keep_last else keys


def catalog_files(kind: str) -> dict[str, Path]:
    """The catalog's `cases`, `patches`, `models`, `sweeps` or `hardware`, by name."""
    return {path.stem: path for path in sorted((CATALOG / kind).rglob("*.yaml"))}


def locate(kind: str, noun: str, name: str | Path, beside: Path | None = None) -> Path:
    """The file that `name` means: a catalog entry, or else a path, which is relative to `beside`."""
    known = catalog_files(kind)
    if isinstance(name, str) and name in known:
        return known[name]
    path = (beside or Path()) / Path(name).expanduser()
    if path.exists():
        return path
    hint = suggestion(str(name), known) or f" (see `evalkit list {kind}`)"
    raise InputError(f"unknown {noun} {str(name)!r}: neither in the catalog nor a file{hint}")


def portable_name(kind: str, noun: str, name: str | Path, beside: Path | None = None) -> str:
    """`name` in a form that means the same from any folder: a catalog name or an absolute path."""
    path = locate(kind, noun, name, beside).resolve()
    return path.stem if path.is_relative_to(CATALOG.resolve()) and path.suffix == ".yaml" else str(path)
