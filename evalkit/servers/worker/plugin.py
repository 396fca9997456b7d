"""The entry points that vLLM finds and calls in each of its processes."""

import hashlib
import importlib
import importlib.machinery
import os
import sys
from pathlib import Path
from typing import Any

from .settings import BACKEND_VARIABLE, IMPORTS_FILE, RUNNER_VARIABLE, append_record, settings, state_file


def _own_module() -> str:
    return f"{__package__}.{'runner.vllm_platform' if os.environ.get(RUNNER_VARIABLE) else 'vllm_internals'}"


def platform() -> str | None:
    return f"{_own_module()}.Platform" if os.environ.get(BACKEND_VARIABLE) else None


def start() -> None:
    if os.environ.get(BACKEND_VARIABLE):
        importlib.import_module(_own_module()).register_model()
        importlib.import_module(".vllm_arguments", __package__).watch_arguments()
    watched = settings().get("watched_modules", [])
    if watched and not any(isinstance(finder, _ImportWitness) for finder in sys.meta_path):
        sys.meta_path.insert(0, _ImportWitness(watched))


class _ImportWitness:
    """Records which file each watched module came from: the proof that a patch is what ran."""

    def __init__(self, watched: list[str]) -> None:
        self._watched = set(watched)
        for name in self._watched & set(sys.modules):
            self._record(name, sys.modules[name].__file__)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if name in self._watched and (spec := importlib.machinery.PathFinder.find_spec(name, path)):
            self._record(name, spec.origin)

    @staticmethod
    def _record(name: str, file: str | None) -> None:
        if file:
            sha256 = hashlib.sha256(Path(file).read_bytes()).hexdigest()
            append_record(state_file(IMPORTS_FILE), {"module": name, "file": file, "sha256": sha256})
