"""Looks for what evalkit needs on this machine, and says how to get what is missing."""

import importlib.util
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import psutil

from evalkit.core import EvalkitError
from evalkit.core.paths import GIB, cache_root
from evalkit.servers.builds.index import find_version, require_wheel_platform
from evalkit.servers.builds.install import CPU_TORCH, TORCH_INDEX_VARIABLE, base_python, cpu_torch_is_offered
from evalkit.servers.builds.resolve import cached_builds

_DISK_GIB, _MEMORY_GIB = 3, 3  # for a first build, and for one server beside its warm process


class Finding(NamedTuple):
    subject: str
    state: Literal["ok", "note", "missing"]  # a note is about something optional
    detail: str


def _wheels() -> str:
    require_wheel_platform()
    return "vLLM publishes wheels for this system"


def _python() -> str:
    if not shutil.which(base_python()):
        raise EvalkitError(f"EVALKIT_PYTHON names {base_python()}, which cannot be run")
    return f"builds are made from {base_python()}"


def _git() -> str:
    if not (git := shutil.which("git")):
        raise EvalkitError("patches and checkouts need git on the PATH")
    return git


def _cache() -> str:
    root = cache_root()
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as error:
        raise EvalkitError(f"cannot write to {root} ({error.strerror}); set EVALKIT_CACHE") from None
    free = shutil.disk_usage(root).free / GIB
    if free < _DISK_GIB:
        raise EvalkitError(f"{root} has {free:.1f} GiB free, and a build needs {_DISK_GIB}; see `evalkit cache`")
    return f"{root}: {len(cached_builds())} builds, {free:.0f} GiB free"


def _memory() -> str:
    free = psutil.virtual_memory().available / GIB
    if free < _MEMORY_GIB:
        raise EvalkitError(f"{free:.1f} GiB is free, and a server needs about {_MEMORY_GIB}")
    return f"{free:.0f} GiB free"


def _index() -> str:
    return f"the newest vLLM is {find_version('vllm')}"


def _torch() -> str:
    if not cpu_torch_is_offered():
        raise EvalkitError(f"no index has {CPU_TORCH}, so builds take the larger CUDA one; set {TORCH_INDEX_VARIABLE}")
    return CPU_TORCH


def _gpu() -> str:
    if not (tool := shutil.which("nvidia-smi")):
        raise EvalkitError("no nvidia-smi; only the native backend needs a GPU")
    return tool


def _extra(module: str, extra: str) -> Callable[[], str]:
    def look() -> str:
        if not importlib.util.find_spec(module):
            raise EvalkitError(f"not installed; it comes with the extra vllm-evalkit[{extra}]")
        return f"installed in {sys.prefix}"

    return look


def examine() -> Iterator[Finding]:
    offline_is_fine = bool(cached_builds())
    looks = [
        ("system", _wheels, True),
        ("python", _python, True),
        ("git", _git, True),
        ("cache", _cache, True),
        ("memory", _memory, True),
        ("package index", _index, not offline_is_fine),
        ("CPU torch", _torch, False),
        ("GPU", _gpu, False),
        ("JupyterLab", _extra("jupyterlab", "lab"), False),
        ("Ray", _extra("ray", "ray"), False),
    ]
    for subject, look, needed in looks:
        try:
            yield Finding(subject, "ok", look())
        except EvalkitError as error:
            yield Finding(subject, "missing" if needed else "note", str(error))
