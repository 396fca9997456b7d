"""Installs one vLLM into a new virtual environment."""

import contextlib
import importlib.metadata
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from evalkit.core.progress import say
from evalkit.core.scratch import scratch_folder
from evalkit.servers.builds.build import inspect_environment
from evalkit.servers.builds.uv import UvError, run_uv

# One torch serves every release from 0.17 on, whatever each pins: no kernel of vLLM's is ever loaded.
TORCH = "torch==2.13.0"
CPU_TORCH = f"{TORCH}+cpu"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
TORCH_INDEX_VARIABLE = "EVALKIT_TORCH_INDEX"
# Name prefixes of the GPU and media packages, which the Python side of a text server never needs.
_GPU_AND_MEDIA = (
    "torch", "pynvvideocodec", "flashinfer", "tilelang", "nvidia-", "nvtx", "fastsafetensors",
    "instanttensor", "quack", "tokenspeed", "humming",
)  # fmt: skip
# openai-harmony downloads its vocabulary when a server starts; oss-harmony is the same module with it inside.
_REPLACEMENTS = {"openai-harmony": "oss-harmony"}


def base_python() -> str:
    """The interpreter that builds are made from, wherever the release allows it."""
    return os.environ.get("EVALKIT_PYTHON") or sys.executable


def python_in(folder: Path) -> Path:
    return folder / "env" / "bin" / "python"


def new_environment(folder: Path, interpreter: str | Path) -> None:
    run_uv("venv", "--clear", "--no-project", "--python", interpreter, folder / "env")


def install(python: Path, requirements: Iterable[str], *options: str | Path) -> str:
    """Returns uv's account of what it changed."""
    wanted = [str(requirement) for requirement in requirements]
    return run_uv("pip", "install", "--python", python, "--only-binary", "vllm", *options, "--", *wanted).stderr


def without_triton(folder: Path) -> tuple[str, Path]:
    """The options that keep out triton, which xgrammar asks for and which needs a GPU."""
    (folder / "excluded.txt").write_text("triton\n")
    return "--excludes", folder / "excluded.txt"


def _install_vllm_alone(folder: Path, requirement: str) -> list[str]:
    """Returns vLLM's own requirements."""
    python = python_in(folder)
    new_environment(folder, base_python())
    install(python, [requirement], "--no-deps")
    (found,) = folder.glob("env/lib/*/site-packages/vllm-*.dist-info")
    vllm = importlib.metadata.Distribution.at(found)
    requires, pythons = vllm.requires or [], vllm.metadata.json.get("requires_python", "")
    # uv ignores an upper bound, but the dependencies of such a release have no wheels past it.
    if not SpecifierSet(str(pythons)).contains(inspect_environment(python)[1]["python"], prereleases=True):
        say(f"vLLM {vllm.version} needs Python {pythons}; looking for one")
        new_environment(folder, f"{pythons},>=3.11")
        install(python, [requirement], "--no-deps")
    return requires


def install_native(folder: Path, requirement: str, *options: str | Path) -> None:
    """Stock vLLM with its own dependencies, as `pip install` would give them on this machine."""
    requires = _install_vllm_alone(folder, requirement)
    install(python_in(folder), [requirement, *not_for_cpu(requires)], *options)


def not_for_cpu(requirements: Iterable[str]) -> list[str]:
    """An index that offers the CPU torch to other builds would win here too: `2.13.0+cpu` ranks above `2.13.0`."""
    return [
        f"{each.name}!={pin.version}+cpu"
        for each in map(Requirement, requirements)
        for pin in each.specifier
        if each.name.startswith("torch")
        and pin.operator == "=="
        and not each.marker
        and re.fullmatch(r"[\d.]*\d", pin.version)
    ]


def install_for_cpu(folder: Path, requirement: str, *options: str | Path) -> None:
    """vLLM with a CPU torch, and its own dependencies less those that need a GPU."""
    requires = _install_vllm_alone(folder, requirement)
    python = python_in(folder)
    torch = _choose_torch(python)
    ours = ["torch", *_REPLACEMENTS.values()]  # of no release's day
    undated = [word for name in ours for word in ("--exclude-newer-package", f"{name}=2999-01-01")] if options else []
    if torch == TORCH:
        install(python, [torch], *without_triton(folder))
    install(python, [torch, *for_cpu(requires)], *without_triton(folder), *options, *undated)


def is_for_gpus(package: str) -> bool:
    return canonicalize_name(package).startswith((*_GPU_AND_MEDIA, "triton", "cuda-", *_REPLACEMENTS))


def _install_cpu_torch(python: Path, *options: str) -> bool:
    """The user's own indexes come first, but PyPI has no CPU build."""
    for index in ((), ("--index", os.environ.get(TORCH_INDEX_VARIABLE) or CPU_TORCH_INDEX)):
        with contextlib.suppress(UvError):
            install(python, [CPU_TORCH], "--no-deps", *index, *options)
            return True
    return False


def cpu_torch_is_offered() -> bool:
    """Whether a new build would get the small CPU torch. Installs nothing."""
    with scratch_folder() as folder:
        new_environment(folder, base_python())
        return _install_cpu_torch(python_in(folder), "--dry-run")


def _choose_torch(python: Path) -> str:
    if _install_cpu_torch(python):
        return CPU_TORCH
    say(f"Note: found no {CPU_TORCH}; taking the CUDA build, which also runs on a CPU but is several GB larger")
    return TORCH


def for_cpu(requirements: Iterable[str]) -> list[str]:
    kept = []
    for line in requirements:
        requirement = Requirement(line)
        name = canonicalize_name(requirement.name)
        if "extra" not in str(requirement.marker or "") and not name.startswith(_GPU_AND_MEDIA):
            kept.append(_REPLACEMENTS.get(name, line))
    return kept
