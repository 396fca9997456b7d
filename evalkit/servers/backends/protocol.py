"""What a backend can do, and what its server offers. The rest of evalkit asks these, and never a backend's name."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

import httpx2

from evalkit.core import Cell, InputError, Provenance, counted
from evalkit.core.paths import GIB
from evalkit.servers.serving.launch import Launch


@dataclass(frozen=True)
class Needs:
    cores: int
    memory: int  # bytes, with the kernel and a warm process
    gpus: int = 0
    alone: bool = False  # its hardware profile names the devices to use, so it cannot share the machine's GPUs

    def __str__(self) -> str:
        gpus = f" and {counted(self.gpus, 'GPU')}" if self.gpus else ""
        return f"{counted(self.cores, 'core')}, {self.memory / GIB:g} GiB{gpus}"


def detokenized(http: httpx2.Client, server: "Server", tokens: list[int]) -> str | None:
    """The text of some tokens by the server's own tokenizer, or None if it does not offer that."""
    try:
        reply = http.post(f"{server.base_url}/detokenize", json={"model": server.model_name, "tokens": tokens})
        text = reply.raise_for_status().json()["prompt"]
    except (httpx2.HTTPError, LookupError, TypeError, ValueError):
        return None
    return text if isinstance(text, str) else None


def frontend_of(version: dict[str, Any]) -> str:
    """From the answer of /version."""
    return "rust" if "rust_frontend_version" in version else "python"


class Death(NamedTuple):
    traceback: str = ""
    is_our_fault: bool = False  # evalkit's worker brought the engine down


class Server(Protocol):
    """Runs for the length of a `with` block."""

    base_url: str
    api_url: str  # what the endpoints' paths are added to
    api_key: str
    model_name: str
    is_ours: bool  # evalkit started it, on this machine
    is_vllm: bool
    options: dict[str, Any]  # as far as they are known
    groups_deltas: bool  # its parsers are known to get the steps in the groups that a case asks for
    token_source: "Backend"  # behind an address, the backend that `evalkit serve` runs there, if it does

    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...
    def is_alive(self) -> bool: ...
    def get(self, path: str) -> str | None: ...
    def detokenize(self, tokens: list[int]) -> str | None: ...
    def take_trace(self, name: str) -> list[dict[str, Any]]: ...
    def provenance(self) -> Provenance: ...

    # A server that is not ours has nothing to offer here.
    def restart(self) -> None: ...
    def is_running(self) -> bool:
        return True

    def log_text(self, start: int | None = None) -> str:
        return ""

    def log_size(self) -> int:
        return 0

    def processes(self) -> list[int]:
        return []

    def cpu_seconds(self) -> float:
        return 0

    def post_mortem(self) -> Death:
        return Death()

    def take_branches(self) -> int:
        return 0


class Backend(Protocol):
    name: str
    evidence: str  # what its results show, for reports
    own_axes: tuple[str, ...] = ()  # those that no other backend takes. Setting the first chooses this backend.
    starts_server: bool = True  # from a build, with the cell's patches and options
    has_own_worker: bool = False  # evalkit's: it keeps a trace, groups deltas, and needs no GPU
    follows_scripts: bool = False  # so it writes the same each time, and drafts as a case asks
    has_vllms_sampler: bool = True
    uses_gpus: bool = False
    spec_methods: tuple[str, ...] | None = None  # None for any

    def check(self, cell: Cell) -> None:
        """Raises InputError if the cell lacks something that this backend needs."""
        if not cell.build:
            raise InputError("a build is needed, such as --build 0.32.0 or --build latest")

    def needs(self, cell: Cell) -> Needs: ...

    def launch(self, cell: Cell) -> Launch:
        """How to start the cell's server. Installs what it needs."""
        raise InputError(f"the {self.name} backend is for a server that already runs; there is nothing to start")

    def server(self, cell: Cell, log: Path | None = None, port: int = 0) -> Server:
        """Installs what the cell needs, and starts nothing yet."""

    def dry_run(self, cell: Cell, port: int) -> list[str]:
        """The lines of a shell script that would start the server. Installs nothing."""
