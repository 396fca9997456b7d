"""Starts Jupyter kernels that run evalkit's own interpreter, and end when their owner does."""

import json
import select
import socket
import sys
import threading
import time
from pathlib import Path

from evalkit.core.errors import EvalkitError
from evalkit.processes.kept import KeptProcess, Process

_PYTHON = [sys.executable, "-P", "-Xfrozen_modules=off"]
_INLINE_PLOTS = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}


def start_kernel(arguments: list[str], environment: dict[str, str], log: Path) -> Process:
    return KeptProcess([*_PYTHON, "-m", "ipykernel_launcher", *arguments], _INLINE_PLOTS | environment, log)


class WarmKernels:
    """Forks kernels from one process, so that pandas and the rest are imported once for a whole sweep."""

    def __init__(self, folder: Path) -> None:
        self._address, self._log = folder / "kernels", folder / "kernels.log"
        self._lock = threading.Lock()
        self._host = self._start_host()

    def _start_host(self) -> KeptProcess:
        for stale in (self._address, self._address.with_suffix(".new")):
            stale.unlink(missing_ok=True)
        return KeptProcess([*_PYTHON, "-m", "evalkit.sweeps.kernel_host", str(self._address)], _INLINE_PLOTS, self._log)

    def start(self, arguments: list[str], environment: dict[str, str], log: Path) -> Process:
        with self._lock:
            if self._host.exit_status() is not None:
                self._host.stop()
                self._host = self._start_host()
            while not self._address.exists():
                if self._host.exit_status() is not None:
                    raise EvalkitError(f"kernels cannot start: {last_line(self._log)}")
                time.sleep(0.02)
        return _ForkedKernel(self._address, {"arguments": arguments, "environment": environment, "log": str(log)})

    def close(self) -> None:
        self._host.stop()


class _ForkedKernel:
    def __init__(self, address: Path, order: dict[str, object]) -> None:
        self._status: int | None = None
        self._connection = socket.socket(socket.AF_UNIX)
        self._connection.connect(str(address))
        self._connection.sendall(json.dumps(order).encode() + b"\n")

    def exit_status(self) -> int | None:
        if self._status is None and select.select([self._connection], [], [], 0)[0]:
            self._status = int(self._connection.recv(64) or 1)
        return self._status

    def stop(self) -> None:
        with self._connection:
            if self._status is None:
                self._connection.shutdown(socket.SHUT_WR)
                self._status = int(self._connection.recv(64) or 1)


def last_line(log: Path) -> str:
    return (log.read_text(errors="replace").strip().splitlines() or ["nothing was logged"])[-1]
