"""Counts the worker's own CPU time, so that it is not taken for vLLM's."""

import ctypes
import functools
import os
import struct
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .settings import settings, state_file

OWNER_KEY = "owner"  # in the settings: evalkit's process
_FILE, _RECORD = "worker-share", struct.Struct("qd")
_PR_SET_PTRACER = 0x59616D61


def count_share(worker: Any, methods: list[str]) -> None:
    descriptor, spent = os.open(state_file(_FILE), os.O_WRONLY | os.O_CREAT, 0o600), 0.0

    def counted(method: Callable[..., Any], *arguments: Any) -> Any:
        nonlocal spent
        start = time.thread_time()
        result = method(*arguments)
        spent += time.thread_time() - start
        os.pwrite(descriptor, _RECORD.pack(os.getpid(), spent), 0)
        return result

    counted(allow_profiling)
    for name in methods:
        setattr(worker, name, functools.partial(counted, getattr(worker, name)))


def worker_share(state: Path) -> tuple[int, float]:
    """The worker's process, and its seconds so far."""
    pid, seconds = _RECORD.unpack((state / _FILE).read_bytes())
    return pid, seconds


def allow_profiling() -> None:
    """Many systems let only a parent read a process. This lets evalkit's py-spy do so too, and nothing else."""
    ctypes.CDLL(None).prctl(_PR_SET_PTRACER, ctypes.c_ulong(settings().get(OWNER_KEY, 0)), 0, 0, 0)
