"""The life of a server that evalkit starts: port, health, death and restart."""

import contextlib
import json
import math
import os
import shlex
import socket
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import httpx2
import psutil

from evalkit.core import EvalkitError, LackingError, Provenance
from evalkit.core.redaction import redact, redact_file
from evalkit.core.scratch import scratch_folder
from evalkit.models.sources.documents import FRONTEND_VARIABLE
from evalkit.protocol.endpoints import as_list
from evalkit.servers.backends.protocol import Backend, Death, Server, detokenized, frontend_of
from evalkit.servers.processes.kept import KeptProcess
from evalkit.servers.processes.warm import ForkedProcess, ImportFailedError, Order, Process, own_pool, shared_pool
from evalkit.servers.serving.launch import LOOPBACK, STORE_VARIABLE, WORKER_PACKAGE, Launch, module_name, serve_command
from evalkit.servers.serving.logs import fatal_traceback, start_failure, with_log
from evalkit.servers.worker.branches import take_marks
from evalkit.servers.worker.costs import OWNER_KEY, worker_share
from evalkit.servers.worker.settings import (
    FAULT_FILE,
    IMPORTS_FILE,
    LINE_FILE,
    SETTINGS_VARIABLE,
    engine_settings,
    read_records,
    take_trace,
)

COLD_VARIABLE = "EVALKIT_COLD_START"  # set to start every server as a plain `vllm serve`
_PROBE_SECONDS = 60


@contextlib.contextmanager
def _reserved_port(wanted: int) -> Iterator[int]:
    """Holds a port, or any free one for 0, while vLLM starts, so that no other server is given it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # as vLLM does, which lets it bind too
        try:
            holder.bind((LOOPBACK, wanted))
        except OSError as error:
            raise EvalkitError(f"cannot listen on port {wanted}: {error.strerror}") from None
        yield int(holder.getsockname()[1])


class LocalServer(Server):
    """Use as a context manager. The log is appended to, across restarts."""

    is_ours = is_vllm = True

    def __init__(self, backend: Backend, launch: Launch, log: Path | None = None, port: int = 0) -> None:
        self.token_source, self.launch, self.options = backend, launch, launch.options
        self.model_name = str(launch.options["served-model-name"])
        self.api_key = str(next(iter(as_list(launch.options.get("api-key"))), "none"))
        self.base_url = self.api_url = ""
        self.groups_deltas = "stream-interval" not in launch.options
        self._port = port
        self._given_log = log
        self._process: Process | None = None
        self._resources = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as resources:
            self._state = resources.enter_context(scratch_folder())
            self.log = (self._given_log or self._state / "server.log").absolute()
            self.log.parent.mkdir(parents=True, exist_ok=True)
            self._http = resources.enter_context(httpx2.Client(trust_env=False, verify=False, timeout=_PROBE_SECONDS))
            self._http.headers["Authorization"] = f"Bearer {self.api_key}"
            self._pool = shared_pool() or resources.enter_context(own_pool())
            resources.callback(redact_file, self.log)
            resources.callback(self._stop)
            self._start()
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def restart(self) -> None:
        self._stop()
        self._start()

    def _stop(self) -> None:
        if self._process is not None:
            self._process.stop()
            self._process = None

    def _start(self) -> None:
        self._processes: list[int] = []
        (self._state / FAULT_FILE).unlink(missing_ok=True)
        with _reserved_port(self._port) as port:
            self.base_url = f"http://{LOOPBACK}:{port}"
            self.api_url = f"{self.base_url}/v1"
            self._command = serve_command(self.launch.model, self.launch.options, port)
            with self.log.open("a", encoding="utf-8") as log:
                print(f"$ {redact(shlex.join(self._command))}", file=log, flush=True)
                self._log_start = log.tell()
            try:
                self._process = self._spawn()
            except ImportFailedError:
                raise self._start_error("it could not be imported") from None
            self._await_health(self._process)
        self.patched_files()
        self._frontend = frontend_of(json.loads(self.get("/version") or "{}"))
        if self.launch.provenance.get("frontend", self._frontend) != self._frontend:
            raise LackingError(f"vLLM started its {self._frontend} front end, and not the one that was asked for")

    def _spawn(self) -> Process:
        launch = self.launch
        watched = ["vllm", *map(module_name, launch.overlay.files)] if launch.overlay else []
        settings = launch.worker_settings | {
            "state": str(self._state),
            "watched_modules": watched,
            OWNER_KEY: os.getpid(),
        }
        own = {SETTINGS_VARIABLE: json.dumps(settings), "VLLM_RPC_BASE_PATH": str(self._pool)}
        # A busy server would close an idle connection with a request already on it, which reads as a dropped reply.
        own["VLLM_HTTP_TIMEOUT_KEEP_ALIVE"] = "3600"
        # The imports are the same for both front ends, and one in the user's own environment must not choose.
        shared = dict(launch.environment)
        own[FRONTEND_VARIABLE] = shared.pop(FRONTEND_VARIABLE, "0")
        own |= {STORE_VARIABLE: shared.pop(STORE_VARIABLE)} if STORE_VARIABLE in shared else {}
        if launch.build and self.token_source.has_own_worker and not os.environ.get(COLD_VARIABLE):
            host = [str(launch.build.python), "-m", f"{WORKER_PACKAGE}.forkserver", f"{WORKER_PACKAGE}.warm_start"]
            order = Order(self._command, own, str(self.log), str(Path.cwd()))
            return ForkedProcess(self._pool, host, shared, order, launch.start_timeout)
        command = self._command
        if launch.wrap:
            command = launch.wrap(command, {SETTINGS_VARIABLE: own[SETTINGS_VARIABLE]}, self._state)
        path = [str(launch.build.python.parent)] if launch.build else []
        own["PATH"] = os.pathsep.join([*path, launch.environment.get("PATH") or os.environ.get("PATH", os.defpath)])
        return KeptProcess(command, launch.environment | own, self.log)

    def _await_health(self, process: Process) -> None:
        deadline = time.monotonic() + self.launch.start_timeout
        while self.get("/health", timeout=2) is None:
            if (status := process.exit_status()) is not None:
                raise self._start_error(f"it exited with status {status}")
            if time.monotonic() > deadline:
                raise self._start_error(f"it was not healthy after {self.launch.start_timeout:.0f} s")
            time.sleep(0.05)

    def _start_error(self, fallback: str) -> EvalkitError:
        error = start_failure(redact(self.log_text()), fallback)
        return with_log(error, self.log) if self._given_log else error

    def is_running(self) -> bool:
        return self._process is not None and self._process.exit_status() is None

    def is_alive(self) -> bool:
        """Asks for one token: /health alone can answer in the moment between a reply and the engine's death."""
        probe = {"model": self.model_name, "prompt": "a", "max_tokens": 1, "temperature": 0}
        try:
            self._http.post(f"{self.base_url}/v1/completions", json=probe)
        except httpx2.HTTPError:
            return False
        return self.get("/health") is not None

    def get(self, path: str, timeout: float = _PROBE_SECONDS) -> str | None:
        try:
            return self._http.get(self.base_url + path, timeout=timeout).raise_for_status().text
        except httpx2.HTTPError:
            return None

    def detokenize(self, tokens: list[int]) -> str | None:
        return detokenized(self._http, self, tokens)

    def log_text(self, start: int | None = None) -> str:
        """What the server has logged since its last start, or since its log had this size."""
        with self.log.open("rb") as log:
            log.seek(self._log_start if start is None else start)
            return log.read().decode(errors="replace")

    def log_size(self) -> int:
        return self.log.stat().st_size

    def processes(self) -> list[int]:
        """The engine's, and all others of its group, among them the API server's."""
        if not self._processes:
            group = os.getpgid(worker_share(self._state)[0])
            for pid in psutil.pids():
                with contextlib.suppress(ProcessLookupError):
                    self._processes += [pid] * (os.getpgid(pid) == group)
        return self._processes

    def cpu_seconds(self) -> float:
        """What those have used so far, without the scripted worker's share."""
        try:
            # This is the clock that clock_getcpuclockid(3) names. psutil counts only in steps of 10 ms.
            return sum(time.clock_gettime(~pid << 3 | 2) for pid in self.processes()) - worker_share(self._state)[1]
        except OSError:  # it has died, which its trial will tell
            return math.nan

    def post_mortem(self) -> Death:
        deadline = time.monotonic() + 5  # the log is whole once the server has shut itself down
        while self.is_running() and time.monotonic() < deadline:
            time.sleep(0.05)
        fault = self._state / FAULT_FILE
        return Death(fault.read_text(), True) if fault.exists() else Death(redact(fatal_traceback(self.log_text())))

    def take_trace(self, name: str) -> list[dict[str, Any]]:
        return take_trace(self._state, name)

    def take_branches(self) -> int:
        """Those taken since the last call, if this server measures them."""
        return take_marks(self._state)

    def patched_files(self) -> dict[str, dict[str, Any]]:
        """For each patched file, its hash and whether the server has imported it. Any other copy is an error."""
        overlay = self.launch.overlay
        if overlay is None:
            return {}
        seen = read_records(self._state / IMPORTS_FILE)
        strays = [each["file"] for each in seen if not Path(each["file"]).is_relative_to(overlay.folder)]
        if strays or not seen:
            raise EvalkitError(f"the server did not import the patched vLLM, but {strays[:1] or 'another'}")
        imported = {each["sha256"] for each in seen}
        return {path: {"sha256": sha256, "imported": sha256 in imported} for path, sha256 in overlay.files.items()}

    def provenance(self) -> Provenance:
        files, engine = self.patched_files(), engine_settings(self._state)
        own = Provenance(serve_command=self._command, patched_files=files, engine=engine, frontend=self._frontend)
        for record in read_records(self._state / LINE_FILE)[-1:]:
            own["line"] = record
        return self.launch.provenance | own
