"""Loads stored trials as a tidy data frame: one row a trial."""

import contextlib
import io
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from packaging.version import InvalidVersion, Version

from evalkit.core import BY_WEIGHT, FORMAT_VERSION, NO_PATCH, Row, StoredCall
from evalkit.core.store.folder import ROWS_FILE, ResultsFolder

_BLOCK_BYTES = 8 * 2**20
_BLOCK_ROWS = 10_000
_JOINED = {"patches": "+", "failed_checks": ", ", "faults": "\n", "known_faults": "\n", "not_judged": "\n"}
_TEXT = ("reason", "content", "reasoning", "tool_calls", "accepted_by_position")
_SCALARS = {"string": pa.string(), "integer": pa.int32(), "boolean": pa.bool_(), "number": pa.float32()}


def _arrow_type(schema: dict[str, Any]) -> pa.DataType:
    schema = schema.get("anyOf", [schema])[0]
    if "$ref" in schema:
        return pa.struct(dict.fromkeys(StoredCall.__annotations__, pa.string()))
    return pa.list_(_arrow_type(schema["items"])) if schema["type"] == "array" else _SCALARS[schema["type"]]


_COLUMNS = {name: _arrow_type(each) for name, each in Row.model_json_schema(mode="serialization")["properties"].items()}
_COLUMNS |= {"draft_accuracy": pa.float64(), "detail_offset": pa.int64()}


def build_order(build: str) -> tuple[int, Version, str]:
    """Releases by version, then any other build by name."""
    try:
        return 0, Version(build.split()[0]), build
    except (InvalidVersion, IndexError):
        return 1, Version("0"), build


def _blocks(path: Path) -> Iterator[bytes]:
    """Whole lines only: a last line with no line end never counted."""
    if path.exists():
        with path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES) + file.readline():
                if whole := block[: block.rfind(b"\n") + 1]:
                    yield whole


def _compact(table: pa.Table) -> pa.Table:
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for name, separator in _JOINED.items():
        columns[name] = pc.binary_join(columns[name], separator).fill_null("")
    columns["patches"] = pc.if_else(pc.equal(columns["patches"], ""), NO_PATCH, columns["patches"])
    return pa.table(
        {k: v.dictionary_encode() if v.type == pa.string() and k not in _TEXT else v for k, v in columns.items()}
    )


def _parsed(block: bytes, schema: pa.Schema) -> pa.Table:
    parsing = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    return _compact(pyarrow.json.read_json(io.BytesIO(block), pyarrow.json.ReadOptions(block_size=len(block)), parsing))


def _cell_tables(folder: ResultsFolder, key: str, schema: pa.Schema) -> list[pa.Table]:
    """Arrow reads a sound file of today's format quickly. Any other goes through the store's own reader."""
    with contextlib.suppress(pa.ArrowInvalid):
        tables = [_parsed(block, schema) for block in _blocks(folder.cell_path(key) / ROWS_FILE)]
        allowed: dict[str, set[Any]] = {
            "format_version": {FORMAT_VERSION},
            "verdict": set(BY_WEIGHT),
            "control": {True, False},
        }
        if all(set(table[name].unique().to_pylist()) <= allowed[name] for table in tables for name in allowed):
            return tables
    lines = (row.model_dump_json().encode() + b"\n" for row in folder.rows([key]))
    return [_parsed(block, schema) for block in iter(lambda: b"".join(itertools.islice(lines, _BLOCK_ROWS)), b"")]


def load_trials(folder: ResultsFolder, cells: list[str] | None = None, *, text: bool = False) -> pd.DataFrame:
    """Labels are categories and each tag is a column. What the model wrote is loaded only with `text`."""
    schema = pa.schema({name: kind for name, kind in _COLUMNS.items() if text or name not in _TEXT})
    tables = [_compact(schema.empty_table())]
    for key in folder.cell_keys() if cells is None else cells:
        tables += _cell_tables(folder, key, schema)
    frame: pd.DataFrame = pa.concat_tables(tables).to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
    # Arrow would keep the tables' memory for a while, and they are larger than the frame.
    del tables
    pa.default_memory_pool().release_unused()
    builds = frame["build"].cat
    frame["build"] = builds.reorder_categories(sorted(builds.categories, key=build_order))
    patches = frame["patches"].cat
    frame["patches"] = patches.reorder_categories(sorted(patches.categories, key=lambda name: (name != NO_PATCH, name)))
    return _with_tag_columns(frame)


def _with_tag_columns(frame: pd.DataFrame) -> pd.DataFrame:
    tags = frame.pop("tags").cat
    distinct = pd.DataFrame([json.loads(text) for text in tags.categories], dtype="category")
    for name in distinct.columns:
        column = f"tag_{name}" if name in frame or name in _TEXT else name
        frame[column] = distinct[name].array.take(tags.codes.to_numpy())
    return frame


def rows_of(trials: pd.DataFrame) -> list[Row]:
    """Lines of a frame that was loaded with text, as rows again, without their tags."""

    def value(name: str, held: Any) -> Any:
        if name in _JOINED:
            return [] if held in ("", NO_PATCH) else held.split(_JOINED[name])
        return held.tolist() if isinstance(held, np.ndarray) else held

    lines = trials[[name for name in Row.model_fields if name != "tags"]].astype(object).to_dict("records")
    return [
        Row.model_validate(
            {str(k): value(str(k), v) for k, v in line.items() if isinstance(v, np.ndarray) or pd.notna(v)}
        )
        for line in lines
    ]
