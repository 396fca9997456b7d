"""The matrix's cases on the runner backend, against the scripted one: their time, memory and verdicts.

The runner may take at most 10 times as long, and one of its servers under 3 GB.
"""

import argparse
import contextlib
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import psutil

import evalkit
from evalkit.formats.catalog import locate
from evalkit.formats.documents import read_document

TARGET, MOST_BYTES = 10, 3e9
BACKENDS = ("scripted", "runner")
TRIAL = ["case", "model", "spec", "options", "stream"]


def server_bytes() -> int:
    """All that this process has started, the warm process included. Pages that they share count once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total


@contextlib.contextmanager
def watching_memory() -> Iterator[list[int]]:
    seen, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(3):
            seen.append(server_bytes())

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield seen
    finally:
        done.set()


def measure(build: str, backend: str, out: Path) -> tuple[pd.DataFrame, float, int]:
    sweep = locate("sweeps", "matrix")
    cases = evalkit.load_cases(read_document(sweep)["cases"], beside=sweep.parent)
    with evalkit.warm_pool(), watching_memory() as memory:
        evalkit.run("glm-answer", build, backend=backend)  # installs and imports
        start = time.monotonic()
        trials = evalkit.run(cases, build, backend=backend, out=out / backend).trials
        seconds = time.monotonic() - start
    return trials[[*TRIAL, "verdict", "failed_checks", "reason"]].astype(str).set_index(TRIAL), seconds, max(memory)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default="0.32.0")
    parser.add_argument("--out", type=Path, help="keeps the results, and each trial's verdicts in agreement.csv")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        out = given.out or Path(name)
        (scripted, quick, _), (runner, slow, memory) = (measure(given.build, backend, out) for backend in BACKENDS)
        both = scripted.add_suffix("_scripted").join(runner.add_suffix("_runner"), how="outer")
        both.filter(regex="^(verdict|failed_checks)").to_csv(out / "agreement.csv")
    differ = both[
        (both["verdict_scripted"] != both["verdict_runner"])
        | (both["failed_checks_scripted"] != both["failed_checks_runner"])
    ]
    for trial, line in differ.iterrows():
        print(*trial, *(f"\n  {name}: {line[f'verdict_{name}']} {line[f'reason_{name}']}" for name in BACKENDS))
    print(f"{len(both) - len(differ)} of {len(both)} trials agree in their verdict and their failed checks")
    print(f"scripted {quick:.0f} s, runner {slow:.0f} s: ratio {slow / quick:.1f} (target: at most {TARGET})")
    print(f"a runner server's peak: {memory / 1e9:.2f} GB (target: under {MOST_BYTES / 1e9:.0f})")
    return int(slow / quick > TARGET or memory >= MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
