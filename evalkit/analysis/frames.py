"""Loads stored trials as a tidy data frame: one row a trial."""

import io
import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from packaging.version import InvalidVersion, Version

from evalkit.core.errors import InputError
from evalkit.store.folder import ROWS_FILE, ResultsFolder

NO_PATCH = "none"
_BLOCK_BYTES = 8 * 2**20
_LABELS = (
    "case", "build", "model", "backend", "spec_method", "hardware", "options", "tokenizer", "endpoint",
    "constraint", "verdict", "transport", "finish_reason", "blowup", "tags", "cell", "run", "case_hash",
    "outcome",
)  # fmt: skip
_COUNTS = (
    "spec", "repeat", "status", "turns", "prompt_tokens", "completion_tokens", "control_tokens", "drafts",
    "draft_tokens", "accepted_tokens", "detail_size",
)  # fmt: skip
_JOINED = {"patches": "+", "failed_checks": ", "}
_SUMMARY = {
    **dict.fromkeys(_LABELS, pa.string()),
    **dict.fromkeys(_JOINED, pa.list_(pa.string())),
    **dict.fromkeys(_COUNTS, pa.int32()),
    **dict.fromkeys(("stream", "control", "scripted"), pa.bool_()),
    **dict.fromkeys(("seconds", "first_token_seconds"), pa.float32()),
    "draft_accuracy": pa.float64(),
    "detail_offset": pa.int64(),
}
_TEXT = {
    **dict.fromkeys(("reason", "content", "reasoning"), pa.string()),
    "tool_calls": pa.list_(pa.struct({"name": pa.string(), "arguments": pa.string()})),
    "accepted_by_position": pa.list_(pa.int32()),
}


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
        columns[name] = pc.binary_join(columns[name], separator)
    columns["patches"] = pc.if_else(pc.equal(columns["patches"], ""), NO_PATCH, columns["patches"])
    return pa.table({k: v.dictionary_encode() if k in (*_LABELS, *_JOINED) else v for k, v in columns.items()})


def load_trials(folder: ResultsFolder, cells: list[str] | None = None, *, text: bool = False) -> pd.DataFrame:
    """Labels are categories and each tag is a column. What the model wrote is loaded only with `text`."""
    schema = pa.schema(_SUMMARY | _TEXT if text else _SUMMARY)
    parsing = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    tables = [_compact(schema.empty_table())]
    for key in folder.cell_keys() if cells is None else cells:
        path = folder.cell_path(key) / ROWS_FILE
        for block in _blocks(path):
            reading = pyarrow.json.ReadOptions(block_size=len(block))
            try:
                tables.append(_compact(pyarrow.json.read_json(io.BytesIO(block), reading, parsing)))
            except pa.ArrowInvalid as error:
                raise InputError(f"{path} is damaged: {error}") from None
    frame: pd.DataFrame = pa.concat_tables(tables).to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
    builds = frame["build"].cat
    frame["build"] = builds.reorder_categories(sorted(builds.categories, key=build_order))
    patches = frame["patches"].cat
    frame["patches"] = patches.reorder_categories(sorted(patches.categories, key=lambda name: (name != NO_PATCH, name)))
    return _with_tag_columns(frame)


def _with_tag_columns(frame: pd.DataFrame) -> pd.DataFrame:
    tags = frame.pop("tags").cat
    distinct = pd.DataFrame([json.loads(text) for text in tags.categories], dtype="category")
    for name in distinct.columns:
        frame[f"tag_{name}" if name in frame or name in _TEXT else name] = distinct[name].array.take(
            tags.codes.to_numpy()
        )
    return frame
