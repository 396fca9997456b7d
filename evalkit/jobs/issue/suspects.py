"""The places in vLLM's code that a failing trial ran and its controls did not, the most suspect first."""

import contextlib
import functools
import operator
from collections import Counter
from typing import NamedTuple

from evalkit.analysis.sentences import source_line_url
from evalkit.core import Cell, RunSettings
from evalkit.core.progress import say
from evalkit.formats import Case
from evalkit.running.runner import Runner
from evalkit.running.trial import Pair
from evalkit.servers.builds.names import parse_build
from evalkit.servers.coverage.branch_map import PARSER_FOLDERS, BranchMap, functions_in, measuring_server, numbers_in
from evalkit.servers.coverage.changes import Change
from evalkit.servers.worker.branches import Branch
from evalkit.sources.loading import load_cases

MOST_SUSPECTS = 3
_EXCEPTION, _SKIPPED, _IN_A_CONTROL, _OUTSIDE_THE_PARSERS = 2, 0.5, 0.4, 0.6  # weights


class Suspect(NamedTuple):
    branch: Branch
    is_changed: bool  # its function differs from the build on which the case passes

    def link(self, cell: Cell) -> str | None:
        """A patched build's lines are not upstream's."""
        name = parse_build(cell.build)
        revision = {"release": f"v{name.target}", "nightly": name.target}.get(name.kind)
        return source_line_url(revision, self.branch.file, self.branch.line) if revision and not cell.patches else None


class Spectrum(NamedTuple):
    """Sets of branches, all from the mode in which the case fails."""

    failing: int
    controls: list[int]
    others: list[int]  # of ordinary turns that pass


def measure(case: Case, cell: Cell) -> Spectrum | None:
    """None if the case does not fail on a server that measures."""
    say(f"Measuring what vLLM runs for {case.id}")
    with (
        measuring_server(cell) as server,
        contextlib.closing(Runner(server, cell, RunSettings(concurrency=1))) as runner,
    ):
        ordinary = load_cases(f"suite:round-trip/{'chat' if case.api.is_raw else case.endpoint}", model=cell.model)
        others = [runner.measure(each) for each in ordinary]  # first, so that what a server does once is behind it
        controls, pair = [runner.measure(each) for each in case.control_cases], runner.measure(case)
    if (failing := next((trial for trial in pair if trial.verdict == "fail"), None)) is None:
        return None

    def taken(pairs: list[Pair]) -> list[int]:
        return [t.branches for each in pairs for t in each if t.stream == failing.stream and t.verdict == "pass"]

    return Spectrum(failing.branches, taken(controls), taken(others))


def suspects(spectrum: Spectrum, cell: Cell, good: Cell | None = None) -> list[Suspect]:
    """One branch for each function. With a `good` cell, those functions come first that differ from it."""
    map_ = BranchMap.of(cell)
    changed = functions_in(Change.from_cell(good, cell).branches(map_.branches), map_.branches) if good else set()
    scores = _scores(spectrum, map_)
    ranked = sorted(scores, key=lambda branch: (branch[:2] not in changed, -scores[branch]))
    return [Suspect(branch, branch[:2] in changed) for branch in ranked[:MOST_SUSPECTS]]


def _scores(spectrum: Spectrum, map_: BranchMap) -> dict[Branch, float]:
    """The best branch of each function that the failing trial ran. A branch tells the more, the fewer passing trials
    agree with the failing one about it. One that it skipped, or that a control took too, tells less."""
    branches, failing = map_.branches, spectrum.failing & map_.steady
    passing = [*spectrum.controls, *spectrum.others]
    takers = Counter(number for each in passing for number in numbers_in(each))
    entered = functions_in(failing, branches)
    in_any, in_all = (functools.reduce(join, spectrum.controls or [0]) for join in (operator.or_, operator.and_))
    scored = []
    for number in numbers_in((failing | in_all) & map_.steady):
        branch, share = branches[number], takers[number] / max(len(passing), 1)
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
