"""Loading and summarising a million trials must take under 1 GB, and at most 12 times as long as 100,000.

The rows are made up, in the stored format and at a real row's size: this measures the analysis, not vLLM.
Each size is summarised in a process of its own, whose peak memory includes Python and its imports.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_BYTES, MOST_RATIO = 10**9, 12
BUILDS = [f"0.{minor}.0" for minor in range(26, 36)]


def write_results(path: Path, trials: int) -> None:
    """Ten builds, each with the same cases in both modes. More trials mean more cases, the hardest way to grow."""
    from evalkit.core.cell import Cell
    from evalkit.core.store.folder import CELL_FILE, ROWS_FILE, ResultsFolder
    from evalkit.formats.case import Case
    from evalkit.running.rows import cell_columns, trial_row
    from evalkit.running.trial import Trial

    folder, chance = ResultsFolder.create(path), random.Random(0)
    blank = Trial(Case(id="case", model="glm", request={"messages": []}), stream=False, repeat=0)
    shared = {"control": False, "run": "2026-01-01T00:00:00.000+00:00"}
    for build in BUILDS:
        cell = Cell(build=build, model="glm")
        template = trial_row(blank, cell_columns(cell, {}) | shared).model_dump(mode="json")
        folder.cell_path(cell.key).mkdir(parents=True)
        (folder.cell_path(cell.key) / CELL_FILE).write_text("{}")
        with (folder.cell_path(cell.key) / ROWS_FILE).open("w") as file:
            for number in range(trials // len(BUILDS)):
                failed, tokens = chance.random() < 0.1, chance.randrange(20, 400)
                row = template | {
                    "case": f"bfcl-live_multiple_{number // 2}",
                    "case_hash": f"{number // 2:012x}",
                    "stream": number % 2 == 1,
                    "verdict": "fail" if failed else "pass",
                    "failed_checks": (checks := ["arguments", "stream_parity"][: chance.randint(1, 2) * failed]),
                    "faults": checks,
                    "reasoning": f"The user wants item {chance.random()}, so I will look it up. " * 3,
                    "tool_calls": [{"name": "look_up", "arguments": json.dumps({"item": chance.random()})}],
                    "completion_tokens": tokens,
                    "seconds": tokens / 50,
                    "first_token_seconds": chance.random(),
                    "tags": json.dumps({"suite": "bfcl", "category": f"category-{number // 2 % 11}"}),
                    "detail_offset": number * 1500,
                }
                file.write(json.dumps(row) + "\n")


def summarise(path: Path) -> None:
    from evalkit import load

    start, cpu_start = time.perf_counter(), time.process_time()
    results = load(path)
    by = ["build", "category"]
    cases = int(results.rates(by)["cases"].sum())
    results.failures(by), results.distributions(by)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"trials": len(results), "cases": cases, "seconds": seconds, "cpu": cpu, "peak": peak}))


def measure(trials: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory(prefix="evalkit-bench-") as folder:
        write_results(Path(folder), trials)
        figures = json.loads(subprocess.check_output([sys.executable, __file__, "--summarise", folder]))
    if (figures["trials"], figures["cases"]) != (trials, trials // 2):
        sys.exit(f"the summary lost trials: {figures}")
    times = f"{figures['seconds']:5.2f} s ({figures['cpu']:.2f} s of CPU)"
    print(f"{trials:>9,} trials: {times}, {figures['peak'] / 1e6:4.0f} MB at the peak")
    return dict(figures)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1_000_000, help="a multiple of 200")
    parser.add_argument("--summarise", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.summarise:
        summarise(given.summarise)
        return 0
    small, large = measure(given.trials // 10), measure(given.trials)
    ratio = large["seconds"] / small["seconds"]
    print(f"ten times the trials take {ratio:.1f} times as long (target: at most {MOST_RATIO})")
    print(f"peak memory is {large['peak'] / MOST_BYTES:.2f} of 1 GB (target: under 1)")
    return int(ratio > MOST_RATIO or large["peak"] >= MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
