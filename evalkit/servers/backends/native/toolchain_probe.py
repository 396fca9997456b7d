"""Run by a server's own Python, on its machine: prints what it has for compiling kernels, as JSON.

Each tool is looked for as Triton and FlashInfer look for it. Usage: `python -c SOURCE [ADDRESS]`.
"""

import importlib.util
import json
import os
import runpy
import shutil
import socket
import sys
import sysconfig
from pathlib import Path


def nvcc() -> "str | None":
    if home := os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH"):
        return shutil.which(f"{home}/bin/nvcc")
    return shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")


def compiler(variable: str, *names: str) -> "str | None":
    chosen = os.environ.get(variable, "").split()[:1]
    return next(filter(None, map(shutil.which, chosen or names)), None)


def has_python_header() -> bool:
    further = ":".join(os.environ.get(name, "") for name in ("CPATH", "C_INCLUDE_PATH")).split(":")
    folders = [sysconfig.get_paths(scheme="posix_prefix")["include"], *filter(None, further)]
    return any(Path(folder, "Python.h").exists() for folder in folders)


def torchs_cuda() -> "str | None":
    """Empty for a torch without CUDA, and None without torch. Importing it would take seconds."""
    found = importlib.util.find_spec("torch")
    if not found or not found.origin:
        return None
    return runpy.run_path(str(Path(found.origin).with_name("version.py"))).get("cuda") or ""


def own_address(toward: str) -> "str | None":
    """Connecting a datagram socket only chooses a route; nothing is sent."""
    try:
        family, kind, _, _, place = socket.getaddrinfo(toward, 9, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as route:
            route.connect(place)
            return str(route.getsockname()[0])
    except OSError:
        return None


if __name__ == "__main__":
    found = {
        "nvcc": nvcc(),
        "c_compiler": compiler("CC", "gcc", "clang"),
        "cpp_compiler": compiler("CXX", "c++"),
        "has_python_header": has_python_header(),
        "has_built_kernels": bool(importlib.util.find_spec("flashinfer_jit_cache")),
        "python": "{}.{}".format(*sys.version_info),
        "cuda": torchs_cuda(),
        "address": own_address(sys.argv[1]) if sys.argv[1:] else None,
    }
    print(json.dumps(found))
