"""Finds what would stop a native server, before anything is downloaded."""

import csv
import os
import shlex
import subprocess
from dataclasses import dataclass

from evalkit.backends.native.container import run_engine
from evalkit.backends.native.placement import on_peer
from evalkit.backends.native.plan import NativePlan
from evalkit.builds.names import parse_build
from evalkit.core import EvalkitError, InputError
from evalkit.formats import Hardware
from evalkit.models.weights import bytes_to_download, check_disk, hub_cache
from evalkit.paths import COMPLETE_MARK, GIB, cache_root

_FIRST_BUILD_BYTES = 10 * GIB  # mostly CUDA's libraries, which further builds share
_QUERY = ["nvidia-smi", "--query-gpu=index,uuid,name,memory.total,driver_version", "--format=csv,noheader,nounits"]
_SSH_FAILED = 255


@dataclass(frozen=True)
class Device:
    name: str
    memory_gib: float | None  # None where it is the machine's own memory, as on a DGX Spark
    driver: str


def preflight(plan: NativePlan, build: str) -> list[Device]:
    """Raises the first obstacle, or returns the devices that the server will use."""
    hardware = plan.hardware
    if plan.unset_variables:
        raise InputError(f"the hardware profile {hardware.id} needs you to export {', '.join(plan.unset_variables)}")
    devices = []
    if hardware.accelerator == "nvidia":
        visible = plan.environment.get("CUDA_VISIBLE_DEVICES")
        devices += _devices(plan, None, os.environ.get("CUDA_VISIBLE_DEVICES") if visible is None else visible)
        for peer in hardware.peers:
            devices += _devices(plan, peer, visible)
    if hardware.image:
        run_engine(hardware, "version")
    cache = hub_cache(plan.environment)
    needs = [(name, cache, bytes_to_download(name, cache)) for name in plan.all_weights]
    if not hardware.image and _needs_cuda_libraries(build):
        needs.append(("vLLM's environment", cache_root(), _FIRST_BUILD_BYTES))
    check_disk(needs)
    return devices


def _needs_cuda_libraries(build: str) -> bool:
    name = parse_build(build)
    return (name.base or name).kind != "python" and not any(cache_root().glob(f"native/*/{COMPLETE_MARK}"))


def _run(command: list[str], peer: str | None) -> subprocess.CompletedProcess[str]:
    command = on_peer(peer, command) if peer else command
    try:
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = "is not installed" if isinstance(error, FileNotFoundError) else "does not answer"
        done = subprocess.CompletedProcess(command, _SSH_FAILED, "", f"{command[0]} {cause}")
    if peer and done.returncode == _SSH_FAILED:
        raise EvalkitError(f"cannot reach the peer {peer} by ssh with no password: {' '.join(done.stderr.split())}")
    return done


def _devices(plan: NativePlan, peer: str | None, visible: str | None) -> list[Device]:
    machine = f"the peer {peer}" if peer else "this machine"
    hardware, count = plan.hardware, plan.device_count
    needs = f"{f'the hardware profile {hardware.id}' if hardware.id != 'default' else 'the native backend'} needs"
    done = _run(_QUERY, peer)
    if done.returncode:
        cause = " ".join((done.stderr or done.stdout).split())[:200]
        raise EvalkitError(f"no NVIDIA GPU on {machine} ({cause}); {needs} {count}. The cpu backend needs none")
    rows = [row for row in csv.reader(done.stdout.splitlines(), skipinitialspace=True) if len(row) == 5]
    if visible is not None:
        names = [name.strip() for name in visible.split(",") if name.strip()]
        if any(name.startswith("MIG-") for name in names):  # this listing does not show slices
            return []
        rows = [row for name in names for row in rows if name == row[0] or row[1].startswith(name)]
    if len(rows) < count:
        limit = f" with CUDA_VISIBLE_DEVICES={visible}" if visible is not None else ""
        raise EvalkitError(f"too few GPUs: {machine} has {len(rows)}{limit}, and {needs} {count}")
    devices = [
        Device(name, round(int(memory) / 1024, 1) if memory.isdecimal() else None, driver)
        for _, _, name, memory, driver in rows[:count]
    ]
    for device in devices:
        if device.memory_gib is not None and device.memory_gib < hardware.device_memory_gib:
            has = f"{device.name} on {machine} has {device.memory_gib:g} GiB"
            raise EvalkitError(f"too little GPU memory: {has}, and {needs} {hardware.device_memory_gib:g}")
    return devices


def check_peers_have(hardware: Hardware, paths: list[str]) -> None:
    """A peer that lacked the patched copy would run the unpatched vLLM, and say nothing."""
    for peer in hardware.peers:
        for path in paths:
            if _run(["test", "-e", path], peer).returncode:
                copy = shlex.join(["rsync", "-aR", path, f"{peer}:/"])
                raise EvalkitError(f"the peer {peer} lacks {path}; share the folder, or copy it: {copy}")
