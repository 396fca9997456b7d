"""The branches of each parser that a hunt takes with guidance and without, in the same time."""

import argparse
import tempfile
from pathlib import Path

from evalkit.coverage.branch_map import PARSER_FOLDERS, BranchMap, numbers_in
from evalkit.hunt.family import Order, hunt_family
from evalkit.hunt.hunting import coverage_of
from evalkit.processes.warm import warm_pool
from evalkit.running.cells import make_cell

MODELS = ["qwen3", "qwen3.5", "glm-4.7", "gemma-4-31b"]


def compare(build: str, model: str, minutes: float) -> None:
    cell = make_cell(build=build, model=model)
    branches, taken, examples = BranchMap.of(cell).branches, [], []
    for guided in (True, False):
        with tempfile.TemporaryDirectory() as scratch:
            order = Order(cell, minutes=minutes, guided=guided, without=("drafts", "grammar"))  # these start servers
            bag = hunt_family(order, Path(scratch) / "journal")
        if bag.problem:
            raise SystemExit(bag.problem)
        taken.append(coverage_of(set(numbers_in(bag.reached)), branches))
        examples.append(bag.verdicts.total())
    print(f"{model}: {examples[0]} examples guided, {examples[1]} unguided")
    for file in sorted(file for file in taken[0] | taken[1] if file.startswith(PARSER_FOLDERS)):
        guided_count, unguided_count = (each.get(file, [0])[0] for each in taken)
        print(f"  {file:<56}{guided_count:>5}{unguided_count:>5}  of {(taken[0] | taken[1])[file][1]}")
    sums = [sum(count for count, _ in each.values()) for each in taken]
    print(f"  {'all measured files':<56}{sums[0]:>5}{sums[1]:>5}  ratio {sums[0] / sums[1]:.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--build", default="latest")
    parser.add_argument("--minutes", type=float, default=1)
    given = parser.parse_args()
    with warm_pool():
        for name in given.models:
            compare(given.build, name, given.minutes)
