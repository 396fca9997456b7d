"""Shows that `evalkit hunt` finds faults that it is told nothing about. Exits 1 if it finds too few.

`fixed`: each hunt of fixed-bugs.yaml runs on a release from before the fixes. The search never sees the catalog: a bug
counts if a cause that it found fits the bug's signature, and it ends early once all have been found.
`planted`: each diff in `planted/<model>/` is hunted for against the unpatched build.
"""

import argparse
import multiprocessing
import sys
import tempfile
from pathlib import Path

from evalkit.formats import read_document
from evalkit.jobs.hunt.family import Order, hunt_family
from evalkit.jobs.hunt.hunting import hunt
from evalkit.jobs.hunt.known import all_signatures
from evalkit.jobs.hunt.sightings import Sighting
from evalkit.running.sweeps.executors.resources import usable_cores
from evalkit.servers.cells import make_cell
from evalkit.servers.processes.warm import warm_pool

HERE = Path(__file__).parent
PLANTED_IN, FIXED_TARGET, PLANTED_TARGET = "0.32.0", 0.7, 0.8


def rediscover(name: str, bugs: list[str], minutes: float, out: Path) -> int:
    model, release = name.split()
    signatures = [each for each in all_signatures() if each.case in bugs]

    def found(sightings: list[Sighting]) -> dict[str, Sighting]:
        return {each.case: seen for seen in reversed(sightings) for each in signatures if each.names(seen)}

    order = Order(make_cell(build=release, model=model), minutes=minutes)
    bag = hunt_family(order, out / f"{model}-{release}.jsonl", lambda seen: len(found(seen)) == len(signatures))
    matches = found(bag.sightings)
    lines = [
        f"{name}: {bag.verdicts.total():,} examples, {len(bag.sightings)} causes, {bag.seconds:.0f} s {bag.problem}"
    ]
    for bug in bugs:
        seen = matches.get(bug)
        lines.append(f"  {bug:<44}{f'example {seen.first_example:,}: {seen.case.id}' if seen else 'MISSED'}")
    print("\n".join(lines), flush=True)
    return len(matches)


def find_planted(diff: Path, minutes: float, out: Path) -> int:
    baseline = make_cell(build=PLANTED_IN, model=diff.parent.name)
    cell = make_cell(build=PLANTED_IN, model=diff.parent.name, patches=[str(diff)])
    findings = hunt([Order(cell, baseline, minutes=minutes, stop_after=1)], out / diff.stem).confirmed
    said = [f"example {each.first_example:,}: {each.id}, at {each.place}" for each in findings] or ["MISSED"]
    print(f"{diff.stem:<36}{said[0]}", flush=True)
    return len(findings[:1])


def prove(names: set[str], minutes: float, out: Path) -> bool:
    hunts = {n: bugs for n, bugs in read_document(HERE / "fixed-bugs.yaml").items() if names & {"fixed", n.split()[0]}}
    diffs = [diff for diff in sorted(HERE.glob("planted/*/*.diff")) if names & {"planted", diff.stem}]
    if not hunts and not diffs:
        sys.exit(f"no planted fault or hunt is named {min(names)}")
    with warm_pool(), multiprocessing.get_context("spawn").Pool(usable_cores()) as pool:
        fixed = sum(pool.starmap(rediscover, [(*each, minutes, out) for each in hunts.items()], chunksize=1))
        planted = sum(pool.starmap(find_planted, [(diff, minutes, out) for diff in diffs], chunksize=1))
    total = sum(map(len, hunts.values()))
    print(f"Fixed bugs found again: {fixed} of {total} (target: {FIXED_TARGET:.0%}).")
    print(f"Planted faults found: {planted} of {len(diffs)} (target: {PLANTED_TARGET:.0%}).")
    return fixed >= FIXED_TARGET * total and planted >= PLANTED_TARGET * len(diffs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=["fixed", "planted"], help="those two, a model or a planted fault")
    parser.add_argument("--minutes", type=float, default=10, help="for each hunt")
    parser.add_argument("--out", type=Path, help="keeps each hunt's journal; run again, each hunt goes on for as long")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if prove(set(given.names), given.minutes, given.out or Path(scratch)) else 1)
