"""What this machine has, and which running cell holds how much of it."""

import math
import os
import shutil
import subprocess
from pathlib import Path

import psutil

from evalkit.servers.backends.protocol import Needs

_CGROUP = Path("/sys/fs/cgroup")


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
        on_gpus = [each for each in all_needs if each.gpus or each.alone]
        clash = len(on_gpus) > 1 and any(each.alone for each in on_gpus)
        gpus_suffice = needs.gpus <= len(self._free_gpus()) and not clash
        return not self._held or (cores_suffice and memory_suffices and gpus_suffice)

    def take(self, holder: object, needs: Needs) -> list[str]:
        """The GPUs that are now the holder's."""
        self._held[holder] = needs, [] if needs.alone else self._free_gpus()[: needs.gpus]
        return self._held[holder][1]

    def release(self, holder: object) -> None:
        del self._held[holder]
