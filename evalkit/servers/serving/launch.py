"""How to start one `vllm serve`: what every backend that starts its own has in common."""

import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from packaging.version import Version

from evalkit.core import Cell, Provenance, as_arguments, merge_options
from evalkit.core.paths import PACKAGE, cached_folder, digest
from evalkit.formats import load_patches
from evalkit.models.profile import load_model
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.overlay import Overlay, patch_hash

WORKER_PACKAGE = "evalkit_worker"
STORE_VARIABLE = "VLLM_ENABLE_RESPONSES_API_STORE"
LOOPBACK = "127.0.0.1"
_IN_THE_BUILD = ("forkserver.py", "keeper.py")
COMMON_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # else, inside a checkout, vLLM's `python -m` children import the `vllm` there
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "",  # without bytecode, each start takes several times as long
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_LOGGING_COLOR": "0",
    "VLLM_API_KEY": "",  # a key meant for a deployment would lock evalkit out of its own server
}
_ENTRY_POINTS = f"""\
[vllm.platform_plugins]
evalkit = {WORKER_PACKAGE}.plugin:platform
[vllm.general_plugins]
evalkit = {WORKER_PACKAGE}.plugin:start
"""


@dataclass(frozen=True)
class Launch:
    build: Build | None  # None when a container image holds vLLM
    overlay: Overlay | None
    model: str
    options: dict[str, Any]
    environment: dict[str, str]
    provenance: Provenance
    worker_settings: dict[str, Any] = field(default_factory=dict)
    start_timeout: float = 600
    # Given the serve command, its variables and its state folder, returns the command that runs it elsewhere.
    wrap: Callable[[list[str], dict[str, str], Path], list[str]] | None = None


def serve_command(model: str, options: dict[str, Any], port: int) -> list[str]:
    return ["vllm", "serve", model, *as_arguments(options | {"host": LOOPBACK, "port": port})]


def only_gpus(names: Iterable[str]) -> dict[str, str]:
    """nvidia-smi numbers GPUs by bus, and CUDA by speed unless it is told otherwise."""
    return {"CUDA_VISIBLE_DEVICES": ",".join(names), "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}


def cell_options(cell: Cell, *defaults: dict[str, Any]) -> dict[str, Any]:
    """The backend's defaults, then the profile's options, the patches' and the cell's own."""
    profile = load_model(cell.model)
    patches = (patch.options for patch in load_patches(cell.patches))
    return merge_options({"served-model-name": profile.id}, profile.options, *defaults, *patches, cell.options)


def per_request_acceptance(build: Build | str | None) -> dict[str, Any]:
    """The option that adds acceptance to each reply, if the build has it. Without its files, its version tells."""
    if isinstance(build, Build):
        offered = any(b"per_request_spec_decode_metrics" in file.read_bytes() for file in build.package.rglob("*.py"))
    else:
        offered = Version(build or "0") >= Version("0.29.0")
    return {"per-request-spec-decode-metrics": "summary"} if offered else {}


def build_provenance(cell: Cell, build: Build) -> Provenance:
    return {
        "versions": build.versions,
        "packages_of": build.packages_of,
        "build_fingerprint": build.fingerprint,
        "patch_hashes": {patch.id: patch_hash(patch, build.version) for patch in load_patches(cell.patches)},
    }


def plugin_folder() -> Path:
    """The worker as an installed package, for the import path. No environment has to be changed for it."""
    worker = PACKAGE / "servers" / "worker"
    sources = {str(file.relative_to(worker)): file for file in sorted(worker.rglob("*.py"))}
    sources |= {name: PACKAGE / "servers" / "processes" / name for name in _IN_THE_BUILD}

    def fill(folder: Path) -> None:
        for name, source in sources.items():
            (folder / WORKER_PACKAGE / name).parent.mkdir(exist_ok=True, parents=True)
            shutil.copyfile(source, folder / WORKER_PACKAGE / name)
        metadata = folder / f"{WORKER_PACKAGE}-0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {WORKER_PACKAGE}\nVersion: 0\n")
        (metadata / "entry_points.txt").write_text(_ENTRY_POINTS)

    return cached_folder("workers", digest([source.read_text() for source in sources.values()]), fill)


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def server_environment(overlay: Overlay | None) -> dict[str, str]:
    folders = [*([overlay.folder] if overlay else []), plugin_folder()]
    return {"PYTHONPATH": os.pathsep.join(map(str, folders))} | COMMON_ENVIRONMENT
