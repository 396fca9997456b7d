"""Executes a notebook with papermill, on a kernel that nobody had to register."""

import contextlib
import json
import logging
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbclient.exceptions import DeadKernelError

from evalkit.core import EvalkitError, InputError
from evalkit.core.paths import NOTEBOOKS, write_atomically
from evalkit.core.redaction import hide_host_of, hide_secret, redact_value, redacted_json
from evalkit.core.redaction.rules import SECRET
from evalkit.core.scratch import socket_folder
from evalkit.formats import read_text
from evalkit.running.sweeps import kernel_host
from evalkit.servers.processes import forkserver
from evalkit.servers.processes.warm import ForkedProcess, ImportFailedError, Order, own_pool

_START_SECONDS, _EXIT_SECONDS = 600, 10
_HOST = [sys.executable, "-P", "-Xfrozen_modules=off", "-m", forkserver.__name__, kernel_host.__name__]
_KERNEL = ["ipykernel_launcher", "--log-level=ERROR", "--HistoryManager.enabled=False"]
_INLINE_PLOTS = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
logging.getLogger("papermill").addHandler(logging.NullHandler())  # it would repeat each NotebookError


class NotebookError(EvalkitError):
    """A cell of the notebook raised, its kernel died, or its time ran out."""


@dataclass(frozen=True)
class KernelSettings:
    environment: dict[str, str] = field(default_factory=dict)
    timeout: float | None = None  # seconds for the whole notebook
    cancelled: threading.Event = field(default_factory=threading.Event)
    pool: Path | None = None  # where kernels share their imports
    endpoints: frozenset[str] = frozenset()  # those that the pool's kernels will judge


def shipped_notebook(name: str) -> Path:
    return NOTEBOOKS / f"{name}.ipynb"


def declared_parameters(notebook: Path) -> set[str]:
    """The names in the notebook's `parameters` cell."""
    try:
        nbformat.validate(nbformat.reads(read_text(notebook), as_version=4))
        return set(papermill.inspect_notebook(_literal(notebook)))
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError, papermill.PapermillException) as error:
        raise InputError(f"{notebook}: not a Python notebook: {str(error).splitlines()[0][:200]}") from None


def hide_private(parameters: dict[str, Any]) -> None:
    """Makes redaction know the address and the keys among these, which papermill writes out as code."""
    for name, value in parameters.items():
        if isinstance(value, dict):
            hide_private(value)
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and name == "url":
                hide_host_of(text)
            elif isinstance(text, str) and redact_value({name: text}) == {name: SECRET}:
                hide_secret(text)


def _literal(path: Path) -> str:
    """papermill takes braces in a path as a template."""
    return str(path.absolute()).replace("{", "{{").replace("}", "}}")


def execute_notebook(
    notebook: Path, output: Path, parameters: dict[str, Any], settings: KernelSettings | None = None
) -> None:
    """The executed notebook is kept, redacted, however the execution ends."""
    settings = settings or KernelSettings()
    hide_private(parameters)
    # In a thread, Ctrl-C cannot land inside papermill, which would swallow it and report success.
    with ThreadPoolExecutor(1) as thread:
        execution = thread.submit(_execute, Path(notebook), Path(output), parameters, settings)
        try:
            execution.result()
        finally:
            if not execution.done():
                settings.cancelled.set()


def _execute(notebook: Path, output: Path, parameters: dict[str, Any], settings: KernelSettings) -> None:
    with (
        contextlib.closing(ensure_event_loop()),  # this thread's, which would otherwise keep its descriptors
        socket_folder() as scratch,
        own_pool() as pool,
        contextlib.closing(_Kernel(scratch, settings.pool or pool, settings)) as kernel,
    ):
        executed = scratch / "executed.ipynb"
        try:
            papermill.execute_notebook(
                _literal(notebook),
                executed,
                parameters,
                kernel_name="python3",
                progress_bar=False,
                km=kernel,
                start_timeout=_START_SECONDS,
            )
        except papermill.PapermillExecutionError as error:
            raise NotebookError(f"{error.ename}: {error.evalue} (see {output})") from None
        except (DeadKernelError, RuntimeError) as error:
            raise NotebookError(f"{kernel.why_it_ended() or error} (see {output})") from None
        finally:
            if executed.exists():
                write_atomically(output, redacted_json(json.loads(executed.read_bytes()), indent=1) + "\n")


class _Kernel(AsyncKernelManager):
    """Starts the kernel itself: the user's own `python3` kernel may be an environment without evalkit."""

    def __init__(self, scratch: Path, pool: Path, settings: KernelSettings) -> None:
        # Unix sockets cannot collide between kernels that start side by side, as ports can.
        super().__init__(transport="ipc", ip=str(scratch / "kernel"), connection_file=str(scratch / "kernel.json"))
        self.write_connection_file()
        self._settings, self._output = settings, scratch / "kernel.log"
        self._clients: list[AsyncKernelClient] = []
        self._timed_out = False
        own = {"IPYTHONDIR": str(scratch)} | settings.environment
        try:
            order = Order([*_KERNEL, "-f", self.connection_file], own, str(self._output), str(Path.cwd()))
            shared = _INLINE_PLOTS | {kernel_host.ENDPOINTS_VARIABLE: " ".join(sorted(settings.endpoints))}
            self._process = ForkedProcess(pool, _HOST, shared, order, _START_SECONDS)
        except ImportFailedError:
            raise EvalkitError(f"kernels cannot start: {self._last_logged()}") from None
        self._started = time.monotonic()

    @property
    def has_kernel(self) -> bool:
        return True

    def client(self, **kwargs: Any) -> AsyncKernelClient:  # type: ignore[override]
        self._clients.append(super().client(**kwargs))
        return self._clients[-1]

    async def _async_is_alive(self) -> bool:
        """papermill asks every second, which makes this the place to end a kernel."""
        timeout = self._settings.timeout
        self._timed_out = timeout is not None and time.monotonic() - self._started > timeout
        if self._timed_out or self._settings.cancelled.is_set():
            self._process.stop()
        return self._process.exit_status() is None

    is_alive = _async_is_alive

    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        self._process.stop()

    def why_it_ended(self) -> str | None:
        status = self._process.exit_status()
        if self._timed_out:
            return f"the notebook was stopped after {self._settings.timeout:g} s"
        if status is not None and signal.SIGKILL in (-status, 256 - status):
            return "the kernel was killed, perhaps for lack of memory"
        return None if status is None else f"the kernel died with status {status}: {self._last_logged()}"

    def _last_logged(self) -> str:
        return (self._output.read_text(errors="replace").strip().splitlines() or ["nothing was logged"])[-1]

    def close(self) -> None:
        if self._clients and not self._settings.pool and self._process.exit_status() is None:
            self._clients[-1].shutdown()  # lets it remove its temporary files
            deadline = time.monotonic() + _EXIT_SECONDS
            while self._process.exit_status() is None and time.monotonic() < deadline:
                time.sleep(0.05)
        self._process.stop()
        for client in self._clients:
            client.stop_channels()
