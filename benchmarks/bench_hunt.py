"""The branches of each parser that hunts take with guidance and without, in the same time. It has no target."""

import argparse
import tempfile
from pathlib import Path

from evalkit.jobs.hunt.family import Order
from evalkit.jobs.hunt.hunting import catalog_families, coverage_of
from evalkit.jobs.hunt.spreading import hunt_families
from evalkit.pages import markdown as md
from evalkit.servers.cells import make_cell
from evalkit.servers.coverage.branch_map import PARSER_FOLDERS, BranchMap, numbers_in
from evalkit.servers.processes.warm import warm_pool

_PAGE = """\
# Branches that hunts take in vLLM {build}

Made by `benchmarks/bench_hunt.py` on the scripted backend: {families} families, for {seconds:g} seconds each with
guidance ({examples[0]:,} examples in all) and as long without ({examples[1]:,}). Drafts and the guidance grammar
backend are left out, since each starts a further server. A file is listed if any of it ran.

{table}
"""


def compare(build: str, models: list[str], minutes: float, scratch: Path) -> str:
    cells = [make_cell(build=build, model=model) for model in models]
    # A family's two hunts run side by side, so that they meet the same load.
    orders = [Order(c, minutes=minutes, guided=g, without=("drafts", "grammar")) for c in cells for g in (True, False)]
    bags = hunt_families([(order, scratch / str(number)) for number, order in enumerate(orders)], "local", None)
    for bag in (bag for bag in bags if bag.problem):
        raise SystemExit(f"{bag.model}: {bag.problem}")
    sides, branches = (bags[::2], bags[1::2]), BranchMap.of(cells[0]).branches
    guided, unguided = (coverage_of({n for bag in side for n in numbers_in(bag.reached)}, branches) for side in sides)
    counts = {f: (guided.get(f, [0])[0], unguided.get(f, [0])[0], own[1]) for f, own in (guided | unguided).items()}
    parsers = {file: counts[file] for file in sorted(counts) if file.startswith(PARSER_FOLDERS)}
    lines = {
        "all parser files": tuple(map(sum, zip(*parsers.values(), strict=True))),
        "serving and grammar files": tuple(
            map(sum, zip(*(counts[f] for f in counts if f not in parsers), strict=True))
        ),
    } | {md.code(file): own for file, own in parsers.items()}
    rows = (
        [name, str(every), f"{with_} ({with_ / every:.0%})", f"{without} ({without / every:.0%})"]
        for name, (with_, without, every) in lines.items()
    )
    return _PAGE.format(
        build=cells[0].build,
        families=len(models),
        seconds=minutes * 60,
        examples=[sum(bag.verdicts.total() for bag in side) for side in sides],
        table=md.table(["file", "branches", "guided", "unguided"], rows),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="by default, each pair of parsers in the catalog")
    parser.add_argument("--build", default="latest")
    parser.add_argument("--minutes", type=float, default=0.2)
    given = parser.parse_args()
    with warm_pool(), tempfile.TemporaryDirectory() as name:
        print(compare(given.build, given.models or catalog_families(), given.minutes, Path(name)), end="")
