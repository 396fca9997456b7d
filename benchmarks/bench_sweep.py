"""A sweep of 12 cells on two builds, against a shell loop that starts a plain server and papermill for each.

The sweep must take at most a third of the loop's time, and give the same verdicts.
"""

import argparse
import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import evalkit
from evalkit.running.sweeps.executors.resources import usable_cores
from evalkit.running.sweeps.notebooks import shipped_notebook
from evalkit.servers.processes.warm import POOL_VARIABLE
from evalkit.servers.serving.local import COLD_VARIABLE

TARGET = 1 / 3
GRID = {"builds": ["0.31.0", "0.32.0"], "patches": [[], ["schema-only-on-auto"]], "spec": [0, 3, 7]}
SMOKE_GRID = {"builds": ["0.32.0"], "patches": [[]], "spec": [0, 3]}
CASES = ["schema-with-tools"]


def timed(script: str, folder: Path, **variables: str) -> float:
    environment = {name: value for name, value in os.environ.items() if name != POOL_VARIABLE} | variables
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    start = time.monotonic()
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return time.monotonic() - start


def sweep_command(folder: Path, name: str, grid: dict[str, list]) -> str:
    (folder / f"{name}.json").write_text(json.dumps(grid | {"cases": CASES}))
    return f"evalkit sweep {name}.json --out {name}"


def loop_script(grid: dict[str, list]) -> str:
    lines = []
    for number, (build, patches, spec) in enumerate(itertools.product(*grid.values())):
        parameters = json.dumps({"cases": CASES, "build": build, "patches": patches, "spec": spec, "out": "loop"})
        lines.append(shlex.join(["papermill", str(shipped_notebook("cell")), f"{number}.ipynb", "-y", parameters]))
    return "\n".join(lines)


def verdicts(folder: Path) -> set[tuple]:
    trials = evalkit.load(folder).trials[["build", "patches", "spec", "case", "stream", "verdict"]]
    return set(trials.itertuples(index=False))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--smoke", action="store_true", help="two cells only, to see that the benchmark runs")
    smoke = parser.parse_args().smoke
    grid = SMOKE_GRID if smoke else GRID
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not smoke:  # installs the builds and writes their bytecode, for both sides
            timed(sweep_command(folder, "first", grid | {"spec": [3]}), folder)
        sweep = timed(sweep_command(folder, "sweep", grid), folder)
        loop = timed(loop_script(grid), folder, **{COLD_VARIABLE: "1"})
        agree = verdicts(folder / "sweep") == verdicts(folder / "loop")
    print(f"shell loop {loop:.1f} s, evalkit sweep {sweep:.1f} s, on {usable_cores()} cores")
    print(f"ratio {sweep / loop:.3f} (target: at most {TARGET:.3f}); the verdicts {'agree' if agree else 'DIFFER'}")
    return 0 if agree and (smoke or sweep / loop <= TARGET) else 1


if __name__ == "__main__":
    sys.exit(main())
