"""The GPUs that a server will use, as `nvidia-smi` lists them."""

import csv
import os
from dataclasses import dataclass

from evalkit.core import EvalkitError
from evalkit.servers.backends.native.machines import Peer, complaint_of, name_of, run_on
from evalkit.servers.backends.native.plan import NativePlan

_QUERY = ["nvidia-smi", "--query-gpu=index,uuid,name,memory.total,driver_version", "--format=csv,noheader,nounits"]


@dataclass(frozen=True)
class Device:
    name: str
    memory_gib: float | None  # None where it is the machine's own memory, as on a DGX Spark
    driver: str


def devices_on(peer: Peer, plan: NativePlan) -> list[Device]:
    """Raises if they are too few or too small."""
    machine, hardware, count = name_of(peer), plan.hardware, plan.device_count
    needs = f"{f'the hardware profile {hardware.id}' if hardware.id != 'default' else 'the native backend'} needs"
    visible = plan.environment.get("CUDA_VISIBLE_DEVICES", None if peer else os.environ.get("CUDA_VISIBLE_DEVICES"))
    done = run_on(peer, _QUERY)
    if done.returncode:
        cause = complaint_of(done)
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
