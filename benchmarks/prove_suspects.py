"""How often the function that a catalog patch changes is among a draft's three suspects. Exits 1 under 70%.

The suspects are not crossed with any diff, which would give the answer away.
"""

import sys

import evalkit
from evalkit.core import UnsupportedError
from evalkit.formats import catalog_files, load_patch
from evalkit.jobs.issue.explanation import suspects_in
from evalkit.servers.cells import make_cell
from evalkit.servers.coverage.branch_map import BranchMap, functions_in
from evalkit.servers.coverage.changes import Change

TARGET = 0.7


def rank_of_fix(patch: str, case: evalkit.Case) -> int | None:
    """0 if it is not among them, and None if the patch has no diff that mends the case here."""
    cell = make_cell(build="latest", model=case.model, options=case.options, spec=case.spec)
    patched = cell.model_copy(update={"patches": (patch,)})
    branches, change = BranchMap.of(patched).branches, Change.from_cell(cell, patched)
    fixed = functions_in(change.branches(branches), branches)
    named = [suspect.branch for suspect in suspects_in(case, cell)]
    if not named or not change.lines:
        return None
    rank = next((at for at, branch in enumerate(named, start=1) if branch[:2] in fixed), 0)
    print(f"{case.id:<44}{rank or 'MISSED':<8}{', '.join(branch.function for branch in named)}", flush=True)
    return rank


def main() -> int:
    ranks = []
    with evalkit.warm_pool():
        for patch in (patch for patch in map(load_patch, catalog_files("patches")) if patch.mends and patch.variants):
            try:
                ranks.append(rank_of_fix(patch.id, evalkit.load_cases(patch.mends[0])[0]))
            except UnsupportedError as error:
                print(f"Left out: {error}")
    judged = [rank for rank in ranks if rank is not None]
    hits = sum(map(bool, judged))
    print(f"Among the first three: {hits} of {len(judged)} (aim: {TARGET:.0%}); first: {judged.count(1)}")
    return int(hits < TARGET * len(judged))


if __name__ == "__main__":
    sys.exit(main())
