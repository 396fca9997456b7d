"""What a stock vLLM needs of a machine besides its GPUs: a driver for its CUDA, and compilers for its kernels."""

import json
import platform
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from evalkit.core import EvalkitError
from evalkit.formats import Hardware
from evalkit.servers.backends.native.machines import Peer, complaint_of, name_of, run_on

_PROBE = Path(__file__).with_name("toolchain_probe.py")
_OLDEST_DRIVER = {12: 525, 13: 580}  # for each major version of CUDA
# From here on, PyPI's wheels and the official images are built for CUDA 13, and PyPI's torch has CUDA on aarch64.
_FIRST_WITH_CUDA_13 = Version("0.20")


class Toolchain(NamedTuple):
    nvcc: str | None
    c_compiler: str | None
    cpp_compiler: str | None
    has_python_header: bool
    has_built_kernels: bool  # FlashInfer's, which then need no nvcc
    python: str
    cuda: str | None  # that of its torch; empty if it has none, and None if there is no torch
    address: str | None  # its own, on the route to the address that was asked about


def probe_command(python: str, toward: str | None = None) -> list[str]:
    return [python, "-c", _PROBE.read_text(encoding="utf-8"), *filter(None, [toward])]


def read_toolchain(peer: Peer, command: list[str], timeout: float = 120) -> Toolchain:
    done = run_on(peer, command, timeout)
    if done.returncode:
        raise EvalkitError(f"cannot run the server's Python on {name_of(peer)}: {complaint_of(done)}")
    return Toolchain(**json.loads(done.stdout.splitlines()[-1]))


def cuda_of_release(release: str) -> str:
    return "13" if Version(release) >= _FIRST_WITH_CUDA_13 else "12"


def check_torch_has_cuda(release: str) -> None:
    if platform.machine() == "aarch64" and Version(release) < _FIRST_WITH_CUDA_13:
        raise EvalkitError(
            f"on aarch64, the torch that vLLM {release} takes from PyPI cannot use a GPU; take vLLM 0.20 or later, "
            "--hardware container, or --build python:PATH with a CUDA build of torch"
        )


def check_driver(hardware: Hardware, peer: Peer, driver: str, build: str, cuda: str) -> None:
    major, has = int(cuda.split(".")[0]), driver.split(".")[0]
    oldest = _OLDEST_DRIVER.get(major, 0)
    if "driver" not in hardware.skip_checks and has.isdecimal() and int(has) < oldest:
        raise EvalkitError(
            f"the NVIDIA driver is too old: {name_of(peer)} has {driver}, and vLLM {build} is built for CUDA {major}, "
            f"which needs {oldest} or later. Update it, or take a wheel or image for an older CUDA. "
            + _way_past("driver")
        )


def check_compilers(hardware: Hardware, peer: Peer, found: Toolchain) -> None:
    lacks = {
        "nvcc (install the CUDA toolkit, or set CUDA_HOME)": not (found.nvcc or found.has_built_kernels),
        "a C compiler (install gcc, or set CC)": not found.c_compiler,
        "a C++ compiler (install g++, or set CXX)": not (found.cpp_compiler or found.has_built_kernels),
        f"Python.h (install python{found.python}-dev)": not found.has_python_header,
    }
    if "compilers" not in hardware.skip_checks and (missing := [tool for tool in lacks if lacks[tool]]):
        raise EvalkitError(
            f"vLLM compiles kernels when it starts, and {name_of(peer)} lacks {' and '.join(missing)}. "
            f"--hardware container brings its own. {_way_past('compilers')}"
        )


def _way_past(check: str) -> str:
    return f"`skip_checks: [{check}]` in a hardware profile starts it all the same"
