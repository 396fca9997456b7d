"""What evalkit tells a server's processes, and where they answer. Both sides import this."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

BACKEND_VARIABLE = "EVALKIT_WORKER"  # set when our worker replaces vLLM's, to the module.Class that makes the tokens
RUNNER_VARIABLE = "EVALKIT_RUNNER"  # set when vLLM keeps its own worker and model runner, and only the model is ours
SETTINGS_VARIABLE = "EVALKIT_SETTINGS"
REQUEST_KEY = "evalkit"  # in a request's `vllm_xargs`; the value is JSON text
ABOUT_PATH = "/evalkit"  # tells a client by address which backend this is; traces lie below it
FAULT_FILE = "fault.txt"
IMPORTS_FILE = "imports.jsonl"
LINE_KEY, LINE_FILE = "line", "line.jsonl"  # the whole serve line, and what the build makes of it
RUST_KEY = "rust"  # in the settings: the API server runs none of our code
ENGINE_FILE = "engine.jsonl"  # the settings that the engine ended up with


def settings() -> dict[str, Any]:
    """Read late and often: a server forked from a warm process gets its own after the imports."""
    loaded: dict[str, Any] = json.loads(os.environ.get(SETTINGS_VARIABLE, "{}"))
    return loaded


def state_file(name: str) -> Path:
    return Path(settings()["state"]) / name


def instructions(extra_args: dict[str, Any] | None) -> dict[str, Any]:
    """What a request asks of the worker: `script`, `drafts`, `deltas` and the names of its `trace` and its `trial`."""
    asked = json.loads((extra_args or {}).get(REQUEST_KEY, "{}"))
    if not isinstance(asked, dict) or not str(asked.get("trace", "unnamed")).isalnum():
        raise ValueError(f"vllm_xargs.{REQUEST_KEY} must be a JSON object, and `trace` letters and digits")
    return asked


def append_record(path: Path, record: object) -> None:
    """One write for each record, so that the engine and the API server can share a file."""
    with path.open("ab", buffering=0) as file:
        file.write(json.dumps(record).encode() + b"\n")


def add_to_trace(name: str | None, record: object) -> None:
    if name:
        append_record(state_file(f"{name}.trace"), record)


def read_records(path: Path) -> list[dict[str, Any]]:
    data = path.read_bytes() if path.exists() else b""
    lines = data.split(b"\n")[:-1]  # the last may be half written
    return list(json.loads(b"[%b]" % b",".join(lines)))  # one call, not one for each token


def engine_settings(state: Path) -> dict[str, Any]:
    return [{}, *read_records(state / ENGINE_FILE)][-1]


def take_trace(state: Path, name: str) -> list[dict[str, Any]]:
    path = state / f"{name}.trace"
    records = read_records(path)
    path.unlink(missing_ok=True)
    return records


def without_instructions(request: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The request as its case has it, and what evalkit added for the worker."""
    further = dict(request.get("vllm_xargs") or {})
    told = further.pop(REQUEST_KEY, "")
    return {k: v for k, v in request.items() if k != "vllm_xargs"} | ({"vllm_xargs": further} if further else {}), told


def line_key(line: str) -> str:
    """Its key in `rigid`, which has the lines that evalkit spelled."""
    return f"{zlib.crc32(line.encode(errors='replace')):x}"
