"""A further server on a warm build, against a plain `vllm serve` with the same worker and warm bytecode.

A further server with the Rust front end must start no slower than one with the Python front end.
"""

import dataclasses
import os
import statistics
import sys
import time

from evalkit.servers.backends import scripted
from evalkit.servers.cells import make_cell
from evalkit.servers.processes.warm import warm_pool
from evalkit.servers.serving.local import COLD_VARIABLE, LocalServer

BUILD, ROUNDS, TARGET = "0.32.0", 3, 1 / 6


def seconds_until_healthy(launch, cold):
    os.environ[COLD_VARIABLE] = "1" if cold else ""
    start = time.monotonic()
    with LocalServer(scripted.BACKEND, launch):
        return time.monotonic() - start


def main():
    ours = scripted.BACKEND.launch(make_cell(build=BUILD, model="glm"))
    # Left to itself, `vllm serve` spawns its engine, which then imports everything again.
    spawning = {key: value for key, value in ours.environment.items() if key != "VLLM_WORKER_MULTIPROC_METHOD"}
    starts = {
        "plain": (dataclasses.replace(ours, environment=spawning), True),
        "plain, engine forked": (ours, True),
        "warm": (ours, False),
        "warm, Rust": (scripted.BACKEND.launch(make_cell(build=BUILD, model="glm", frontend="rust")), False),
    }
    with warm_pool():
        # The first round writes the bytecode and warms the build, and is not counted.
        rounds = [{name: seconds_until_healthy(*start) for name, start in starts.items()} for _ in range(ROUNDS + 1)]
    medians = {name: statistics.median(each[name] for each in rounds[1:]) for name in starts}
    for name, seconds in medians.items():
        print(f"{name:<22}{seconds:6.2f} s")
    ratio = medians["warm"] / medians["plain"]
    print(f"warm / plain: {ratio:.3f} (target: at most {TARGET:.3f}); vLLM {BUILD}, scripted, median of {ROUNDS}")
    print(f"Rust / Python: {(rust := medians['warm, Rust'] / medians['warm']):.2f} (target: at most 1)")
    return ratio <= TARGET and rust <= 1


if __name__ == "__main__":
    sys.exit(not main())
