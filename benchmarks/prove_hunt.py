"""Shows that `evalkit hunt` finds faults that it is told nothing about. Exits 1 if it finds too few.

    prove_hunt.py [--out DIR] [planted | rediscovered | NAME]...

Each planted fault is a diff in `planted/<model>/`. A hunt in the patched build runs against the unpatched one,
so a finding is a turn that only the fault breaks. A known bug is hunted in an old release. It counts if the
catalog's case for it fails there, and a finding has shrunk to exactly the bug's twists, with its symptom.
"""

import argparse
import functools
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import evalkit
from evalkit.hunt.findings import Finding
from evalkit.hunt.hunting import hunt
from evalkit.processes.warm import warm_pool
from evalkit.running.cells import make_cell

PLANTED = Path(__file__).parent / "planted"
PLANTED_IN = "0.32.0"
OLD_RELEASE = "0.19.0"
SEED, EXAMPLES, EXAMPLES_IN_OLD_RELEASE = 0, 2000, 150


@dataclass(frozen=True)
class KnownBug:
    case: str
    twists: set[str]
    symptom: str


KNOWN_BUGS = [
    KnownBug("glm-indentation-stripped", {"call", "value-edge-space"}, "arguments-changed"),
    KnownBug("gemma4-null", {"call", "null"}, "arguments-changed"),
    KnownBug("gemma4-html-doubled", {"call", "value-tag"}, "arguments-changed-streamed"),
    KnownBug("gemma4-boolean-split", {"call", "boolean"}, "arguments-changed-streamed"),
    KnownBug("gemma4-float-split", {"call", "fraction"}, "arguments-changed-streamed"),
    KnownBug("drafts-skip-grammar", {"json-answer", "drafts"}, "constraint-broken"),
]


def find_planted(diff: Path, out: Path) -> Finding | None:
    model = diff.parent.name
    cell = make_cell(build=PLANTED_IN, model=model, patches=[str(diff)])
    baseline = make_cell(build=PLANTED_IN, model=model)
    summary = hunt(cell, out / diff.stem, seed=SEED, examples=EXAMPLES, baseline=baseline, stop_after=1)
    return next(iter(summary.confirmed), None)


@functools.cache
def old_findings(model: str, out: Path) -> list[Finding]:
    cell = make_cell(build=OLD_RELEASE, model=model)
    return hunt(cell, out / f"old-{model}", seed=SEED, examples=EXAMPLES_IN_OLD_RELEASE).confirmed


def rediscover(bug: KnownBug, out: Path) -> Finding | None:
    [case] = evalkit.load_cases(bug.case)
    if evalkit.run(case, OLD_RELEASE).verdict != "fail":
        return None
    findings = old_findings(case.model, out)
    return next((each for each in findings if set(each.twists) == bug.twists and bug.symptom in each.id), None)


def report(name: str, finding: Finding | None) -> bool:
    found = f"example {finding.first_example:,}: {finding.id}" if finding else "not found"
    print(f"{name:<36}{found}", flush=True)
    return finding is not None


def prove(names: list[str], out: Path) -> bool:
    diffs = [diff for diff in sorted(PLANTED.glob("*/*.diff")) if {"planted", diff.stem} & set(names)]
    bugs = [bug for bug in KNOWN_BUGS if {"rediscovered", bug.case} & set(names)]
    if not diffs and not bugs:
        sys.exit(f"no planted fault or known bug is named {names[0]}")
    planted = sum(report(diff.stem, find_planted(diff, out)) for diff in diffs)
    with warm_pool():
        known = sum(report(bug.case, rediscover(bug, out)) for bug in bugs)
    print(f"Planted faults found: {planted} of {len(diffs)}. Known bugs found again: {known} of {len(bugs)}.")
    return planted >= 0.8 * len(diffs) and known >= min(3, len(bugs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=["planted", "rediscovered"])
    parser.add_argument("--out", type=Path, help="keeps each hunt's findings")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if prove(arguments.names, arguments.out or Path(scratch)) else 1)
