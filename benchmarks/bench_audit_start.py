"""An audit of 1,000 varied requests, with known bugs on, against starting its two servers with plain `vllm serve`.

The servers are started one after the other, with evalkit's worker, so no weights are loaded.
"""

import dataclasses
import sys
import tempfile
import time
from pathlib import Path

from audit_logs import Traffic, write_log
from bench_start_up import seconds_until_healthy

import evalkit
from evalkit.servers.backends import scripted
from evalkit.servers.cells import make_cell

MODEL, BUILDS, TARGET = "qwen3-coder", ("0.32.0", "0.36.0"), 1


def audited(log: Path, remedies: bool) -> tuple[float, int]:
    start = time.monotonic()
    audit = evalkit.audit(log, MODEL, *BUILDS, out=log.with_name(f"out-{remedies}"), remedies=remedies)
    return time.monotonic() - start, len(evalkit.load(audit.path))


def plain_start(build: str) -> float:
    ours = scripted.BACKEND.launch(make_cell(build=build, model=MODEL))
    spawning = {key: value for key, value in ours.environment.items() if key != "VLLM_WORKER_MULTIPROC_METHOD"}
    return seconds_until_healthy(dataclasses.replace(ours, environment=spawning), cold=True)


def main() -> int:
    for build in BUILDS:
        evalkit.run("qwen3-coder-answer", build)  # installs, and writes the bytecode
    with tempfile.TemporaryDirectory() as name:
        log = write_log(Path(name) / "log.jsonl", Traffic().varied(1000))
        runs = {remedies: audited(log, remedies) for remedies in (False, True)}
    plain = sum(map(plain_start, BUILDS))
    print(f"two plain starts: {plain:.0f} s")
    for remedies, (seconds, trials) in runs.items():
        print(f"remedies={remedies}: {seconds:.0f} s, {trials:,} trials, ratio {seconds / plain:.2f}")
    print(f"target: at most {TARGET}")
    return int(runs[True][0] / plain > TARGET)


if __name__ == "__main__":
    sys.exit(main())
