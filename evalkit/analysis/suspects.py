"""The one ranking of the places in vLLM's code that a failing trial ran, and passing trials did not."""

import functools
import operator
from collections import Counter
from collections.abc import Container
from typing import NamedTuple

from evalkit.servers.coverage.branch_map import PARSER_FOLDERS, BranchMap, functions_in, numbers_in
from evalkit.servers.worker.branches import Branch

MOST_SUSPECTS = 3
_EXCEPTION, _SKIPPED, _IN_A_CONTROL, _OUTSIDE_THE_PARSERS = 2, 0.5, 0.4, 0.6  # weights


class Passing:
    """How many passing trials took each branch."""

    def __init__(self) -> None:
        self.takers, self.count = Counter[int](), 0

    def add(self, *trials: int) -> "Passing":
        self.takers.update(number for branches in trials for number in numbers_in(branches))
        self.count += len(trials)
        return self

    def join(self, other: "Passing") -> "Passing":
        self.takers += other.takers
        self.count += other.count
        return self


class Spectrum(NamedTuple):
    """Sets of branches, from the mode in which the case fails."""

    failing: int
    controls: list[int]  # of the nearest turns that pass


class Suspect(NamedTuple):
    branch: Branch
    is_changed: bool  # its function differs from the build on which the case passes
    is_exception: bool


def suspects(
    spectrum: Spectrum, others: Passing, map_: BranchMap, changed: Container[tuple[str, str]] = ()
) -> list[Suspect]:
    """One branch for each function. Those functions come first that are among `changed`."""
    scores = _scores(spectrum, Passing().add(*spectrum.controls).join(others), map_)
    ranked = sorted(scores, key=lambda branch: (branch[:2] not in changed, -scores[branch]))
    return [Suspect(branch, branch[:2] in changed, scores[branch] == _EXCEPTION) for branch in ranked[:MOST_SUSPECTS]]


def _scores(spectrum: Spectrum, passing: Passing, map_: BranchMap) -> dict[Branch, float]:
    """The best branch of each function that the failing trial ran. A branch tells the more, the fewer passing trials
    agree with the failing one about it. One that it skipped, or that a control took too, tells less."""
    branches, failing = map_.branches, spectrum.failing & map_.steady
    takers, entered = passing.takers, functions_in(failing, branches)
    in_any, in_all = (functools.reduce(join, spectrum.controls or [0]) for join in (operator.or_, operator.and_))
    scored = []
    for number in numbers_in((failing | in_all) & map_.steady):
        branch, share = branches[number], takers[number] / max(passing.count, 1)
        if not failing >> number & 1:
            score = _SKIPPED * (branch[:2] in entered)
        else:
            score = (1 - share) * (_IN_A_CONTROL if in_any >> number & 1 else 1)
        scored.append((score * (1 if branch.file.startswith(PARSER_FOLDERS) else _OUTSIDE_THE_PARSERS), number))
    # An exception passes through many functions. Only the one that the fewest passing trials enter is its source.
    raised = [n for _, n in scored if branches[n].kind in ("raise", "except") and failing >> n & 1 and not takers[n]]
    entries = {branch[:2]: takers[number] for number, branch in enumerate(branches) if branch.kind == "entry"}

    def distance(number: int) -> tuple[bool, int, bool]:
        file, function = branches[number][:2]
        return not file.startswith(PARSER_FOLDERS), entries[file, function], "/abstract_" in file

    source = min(raised, key=distance, default=None)
    best: dict[tuple[str, str], tuple[Branch, float]] = {}
    for score, number in sorted((_EXCEPTION if n == source else 0 if n in raised else s, n) for s, n in scored):
        best[branches[number][:2]] = branches[number], score
    return {branch: score for branch, score in best.values() if score}
