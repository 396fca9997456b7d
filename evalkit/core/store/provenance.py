"""What is recorded of evalkit and of the machine, beside what each server says of itself."""

import functools
import hashlib
import importlib.metadata
import platform
import re
from pathlib import Path
from typing import Any

import psutil

from evalkit.core import Provenance, RunSettings
from evalkit.core.paths import PACKAGE, digest


@functools.cache
def machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    return {
        "system": platform.system(),
        "architecture": platform.machine(),
        "cpu": names[0] if names else platform.processor(),
        "cores": psutil.cpu_count(),
        "memory_gib": round(psutil.virtual_memory().total / 2**30, 1),
    }


def evalkit_version() -> str:
    return importlib.metadata.version("vllm-evalkit")


@functools.cache
def evalkit_digest() -> str:
    """Changes with any change to evalkit, also between two of its versions."""
    files = sorted([*PACKAGE.rglob("*.py"), *PACKAGE.glob("catalog/**/*.*")])
    return digest([hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()])


def full_provenance(of_server: Provenance, settings: RunSettings) -> Provenance:
    versions = of_server.get("versions", {}) | {"evalkit": evalkit_version()}
    seed, seeds_requests = settings.sample_seed, settings.seed is not None
    return of_server | {"versions": versions, "seed": seed, "seeds_requests": seeds_requests, "machine": machine()}
