"""Warm starts: servers and kernels forked from a process that has done their imports already."""

import contextlib
import json
import os
import select
import signal
import socket
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from evalkit.core import EvalkitError
from evalkit.core.paths import digest
from evalkit.core.scratch import socket_folder
from evalkit.servers.processes.kept import KeptProcess

POOL_VARIABLE = "EVALKIT_WARM_POOL"
_LIFELINE = "lifeline"


class ImportFailedError(EvalkitError):
    """The warm process did not start. The reason is in the order's log."""


class Order(NamedTuple):
    """What one forked program gets for itself."""

    command: list[str]
    environment: dict[str, str]
    log: str
    folder: str


@contextlib.contextmanager
def warm_pool() -> Iterator[None]:
    """Within this block, servers share warm processes: also those of kernels and commands started in it."""
    if shared_pool():
        yield
        return
    with own_pool() as folder:
        os.environ[POOL_VARIABLE] = str(folder)
        try:
            yield
        finally:
            os.environ.pop(POOL_VARIABLE, None)


@contextlib.contextmanager
def own_pool() -> Iterator[Path]:
    with socket_folder() as pool:
        os.mkfifo(pool / _LIFELINE)
        holder = os.open(pool / _LIFELINE, os.O_RDWR)
        try:
            yield pool
        finally:
            os.close(holder)
            _wait_for_readers(pool / _LIFELINE)


def _wait_for_readers(lifeline: Path) -> None:
    """Opening a FIFO to write fails once its last reader, a warm process's keeper, has gone."""
    with contextlib.suppress(OSError):
        for _ in range(100):
            os.close(os.open(lifeline, os.O_WRONLY | os.O_NONBLOCK))
            time.sleep(0.05)


def shared_pool() -> Path | None:
    folder = Path(os.environ.get(POOL_VARIABLE) or "/nonexistent")
    return folder if (folder / _LIFELINE).exists() else None


class ForkedProcess:
    def __init__(self, pool: Path, host: list[str], shared: dict[str, str], order: Order, timeout: float) -> None:
        """`host` starts the fork server. `shared` is what its imports see: it names the patches, so they never mix."""
        inherited = {key: value for key, value in os.environ.items() if key.startswith("VLLM_")}
        address = pool / digest([host, shared, inherited])
        self._status: int | None = None
        with FileLock(f"{address}.lock"):
            try:
                self._begin(address, order)
            except (OSError, ValueError):  # there is none yet, or it ended while idle
                _start_warm_process(address, host, shared, Path(order.log), timeout)
                self._begin(address, order)

    def _begin(self, address: Path, order: Order) -> None:
        self._connection = socket.socket(socket.AF_UNIX)
        try:
            self._connection.connect(str(address))
            self._connection.sendall(json.dumps(order._asdict()).encode() + b"\n")
            self._group = int(self._read_line())
        except BaseException:
            self._connection.close()
            raise

    def _read_line(self) -> bytes:
        with self._connection.makefile("rb", buffering=0) as replies:
            return replies.readline()

    def exit_status(self) -> int | None:
        if self._status is None and select.select([self._connection], [], [], 0)[0]:
            self._collect_status()
        return self._status

    def _collect_status(self) -> None:
        if line := self._read_line():
            self._status = int(line)
        else:  # the keeper itself was killed, so ending the group falls to us
            self._status = -signal.SIGKILL
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._group, signal.SIGKILL)

    def stop(self) -> None:
        with self._connection:
            if self._status is None:
                self._connection.shutdown(socket.SHUT_WR)
                self._collect_status()


def _start_warm_process(address: Path, host: list[str], shared: dict[str, str], log: Path, timeout: float) -> None:
    address.unlink(missing_ok=True)
    lifeline = os.open(address.parent / _LIFELINE, os.O_RDONLY | os.O_NONBLOCK)
    try:
        # Started in the pool's folder, because `-m` would import a `vllm` that lies in the current one.
        process = KeptProcess([*host, str(address)], shared, log, address.parent, lifeline)
    finally:
        os.close(lifeline)
    deadline = time.monotonic() + timeout
    while not address.exists():
        if process.exit_status() is not None or time.monotonic() > deadline:
            process.stop()
            raise ImportFailedError
        time.sleep(0.02)


Process = KeptProcess | ForkedProcess
