"""Reads and writes the YAML and JSON files that users write."""

import contextlib
import json
import math
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml.error import MarkedYAMLError, YAMLError

from evalkit.core import InputError
from evalkit.core.paths import write_atomically
from evalkit.formats.faults import dotted
from evalkit.formats.yaml_dialect import MAX_DEPTH, MAX_FILE_BYTES, dump_yaml, parse_yaml, parse_yaml_documents

MAX_VALUES = 1_000_000  # counted with aliases expanded
_UNSEEN = {"\xa0": "a no-break space is there: retype it", "\t": "YAML is indented with spaces, not tabs"}
SUFFIXES = (".yaml", ".yml", ".json")


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[typing.TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def read_text(path: Path) -> str:
    with _opened(path) as file:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
        return file.read()


def read_document(path: Path, several: bool = False) -> Any:
    """A file as plain JSON values, or a list of `several`. YAML is read as version 1.2, so `yes` and `no` are text."""
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json":
            value = json.loads(text, object_pairs_hook=_without_duplicates)
            value = [value] if several else value
        else:
            value = parse_yaml_documents(text) if several else parse_yaml(text)
        check_shape([] if several else value)  # other programs' files may have numbers for keys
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
        with _opened(path) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_FILE_BYTES + 1), ""), start=1):
                if len(line) > MAX_FILE_BYTES:
                    raise ValueError(f"longer than the limit of {MAX_FILE_BYTES // 2**20} MiB")
                if line.strip():
                    value = json.loads(line.removeprefix("\ufeff"))  # joined files keep their marks
                    check_shape(value)
                    yield number, value
    except json.JSONDecodeError as error:
        problem = f"{error.msg} at column {error.colno}; each line must be one whole JSON value"
        raise InputError(f"{path}, line {number}: {problem}") from None
    except RecursionError:
        raise InputError(f"{path}, line {number}: nested deeper than the limit of {MAX_DEPTH}") from None
    except ValueError as error:
        raise InputError(f"{path}, line {number}: {error}") from None


def write_document(path: Path, document: dict[str, Any], private: bool = False) -> None:
    """Writes what `read_document` reads back the same: JSON if the name says so, and YAML otherwise."""
    text = json.dumps(document, indent=1) + "\n"
    write_atomically(path, text if path.suffix.lower() == ".json" else dump_yaml(json.loads(text)), private)


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"found duplicate key {key!r}")
        mapping[key] = value
    return mapping


def check_shape(root: Any) -> None:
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
                    raise ValueError(f"{dotted(place) or 'top level'}: the key {key!r} must be quoted")
            pending += [(item, (*place, key)) for key, item in value.items()]
        elif isinstance(value, list):
            pending += [(item, (*place, index)) for index, item in enumerate(value)]
        elif not isinstance(value, str | int | float | None) or value in (math.inf, -math.inf) or value != value:
            raise ValueError(f"{dotted(place)}: JSON cannot hold {value!r}; quote it if it is text")
