"""What a cell needs of a machine, and what this machine has."""

import math
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import psutil

from evalkit.servers.cell import Cell
from evalkit.servers.launch import cell_options

GIB = 2**30
_CGROUP = Path("/sys/fs/cgroup")
_PARALLEL_SIZES = ("tensor-parallel-size", "pipeline-parallel-size", "data-parallel-size")


@dataclass(frozen=True)
class Needs:
    cores: int
    memory: int  # bytes, with the kernel and a warm process
    gpus: int = 0

    def __str__(self) -> str:
        gpus = f" and {self.gpus} GPU{'s' * (self.gpus > 1)}" if self.gpus else ""
        return f"{self.cores} core{'s' * (self.cores > 1)}, {self.memory / GIB:g} GiB{gpus}"


def needs_of(cell: Cell) -> Needs:
    if cell.backend == "native":
        options = cell_options(cell)
        gpus = math.prod(int(options.get(name) or 1) for name in _PARALLEL_SIZES)
        return Needs(cores=1 + gpus, memory=8 * GIB, gpus=gpus)
    return {"scripted": Needs(1, 2 * GIB), "cpu": Needs(2, 4 * GIB), "url": Needs(1, GIB // 2)}[cell.backend]


def _container_limit(name: str) -> list[int]:
    """The numbers of a cgroup's limit, or none if it is not set."""
    words = (_CGROUP / name).read_text().split() if (_CGROUP / name).exists() else []
    return [int(word) for word in words] if all(map(str.isdigit, words)) else []


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _container_limit("cpu.max")
    return min(cores, math.ceil(quota[0] / quota[1])) if quota else cores


def usable_memory() -> int:
    return min([int(psutil.virtual_memory().available), *_container_limit("memory.max")])


def usable_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name.strip() for name in visible.split(",") if name.strip()]
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run(
        ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"], capture_output=True, text=True
    )
    return [] if listing.returncode else listing.stdout.split()


class Machine:
    """Hands out this machine's cores, memory and GPUs. `jobs`, if given, stands in for the count of cores."""

    def __init__(self, jobs: int | None, cores: int, memory: int, gpus: list[str]) -> None:
        self._jobs, self._cores, self._memory, self._gpus = jobs, cores, memory, gpus
        self._held: dict[object, tuple[Needs, list[str]]] = {}

    @classmethod
    def here(cls, jobs: int | None) -> "Machine":
        return cls(jobs, usable_cores(), usable_memory(), usable_gpus())

    def _free_gpus(self) -> list[str]:
        return [gpu for gpu in self._gpus if not any(gpu in gpus for _, gpus in self._held.values())]

    def fits(self, needs: Needs) -> bool:
        """A cell that needs more than there is runs alone, and vLLM says what it lacks."""
        all_needs = [needs, *(each for each, _ in self._held.values())]
        cores_suffice = len(all_needs) <= self._jobs if self._jobs else sum(n.cores for n in all_needs) <= self._cores
        memory_suffices = sum(each.memory for each in all_needs) <= self._memory
        return not self._held or (cores_suffice and memory_suffices and needs.gpus <= len(self._free_gpus()))

    def take(self, holder: object, needs: Needs) -> list[str]:
        """The GPUs that are now the holder's."""
        self._held[holder] = needs, self._free_gpus()[: needs.gpus]
        return self._held[holder][1]

    def release(self, holder: object) -> None:
        del self._held[holder]
