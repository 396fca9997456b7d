"""Installs one vLLM into a new virtual environment."""

import importlib.metadata
import os
import sys
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from evalkit.builds.uv import UvError, run_uv

# One torch serves every release from 0.17 on, whatever each pins: no kernel of vLLM's is ever loaded.
CPU_TORCH = "torch==2.13.0+cpu"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
# Name prefixes of the GPU and media packages, which the Python side of a text server never needs.
_GPU_AND_MEDIA = (
    "torch", "pynvvideocodec", "flashinfer", "tilelang", "nvidia-", "nvtx", "fastsafetensors",
    "instanttensor", "quack", "tokenspeed", "humming",
)  # fmt: skip
# openai-harmony downloads its vocabulary when a server starts; oss-harmony is the same module with it inside.
_REPLACEMENTS = {"openai-harmony": "oss-harmony"}


def base_python() -> str:
    """The interpreter that builds are made from. 3.11 to 3.13 suit every release."""
    default = sys.executable if sys.version_info < (3, 14) else ">=3.11,<3.14"
    return os.environ.get("EVALKIT_PYTHON") or default


def _new_environment(folder: Path) -> Path:
    run_uv("venv", "--no-project", "--python", base_python(), folder / "env")
    return folder / "env" / "bin" / "python"


def install_native(folder: Path, requirement: str) -> None:
    """Stock vLLM with its own dependencies, as `pip install` would give them on this machine."""
    run_uv("pip", "install", "--python", _new_environment(folder), requirement)


def install_for_cpu(folder: Path, requirement: str) -> None:
    """vLLM with a CPU torch, and its own dependencies less those that need a GPU."""
    python = _new_environment(folder)
    install = ("pip", "install", "--python", python)
    run_uv(*install, "--no-deps", requirement)
    try:
        run_uv(*install, "--no-deps", CPU_TORCH)
    except UvError:  # the user's own indexes come first, but PyPI has no CPU build
        run_uv(*install, "--no-deps", "--index", CPU_TORCH_INDEX, CPU_TORCH)
    excluded = folder / "excluded.txt"
    excluded.write_text("triton\n")
    wanted = "\n".join([CPU_TORCH, *_cpu_requirements(folder)])
    run_uv(*install, "--excludes", excluded, "--requirements", "-", stdin=wanted)


def _cpu_requirements(folder: Path) -> list[str]:
    (metadata,) = folder.glob("env/lib/*/site-packages/vllm-*.dist-info")
    kept = []
    for line in importlib.metadata.Distribution.at(metadata).requires or []:
        requirement = Requirement(line)
        name = canonicalize_name(requirement.name)
        if "extra" not in str(requirement.marker or "") and not name.startswith(_GPU_AND_MEDIA):
            kept.append(_REPLACEMENTS.get(name, line))
    return kept
