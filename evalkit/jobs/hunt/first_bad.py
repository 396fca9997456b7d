"""Finds since which release each of some cases fails. They are bisected together, so each release starts once."""

from collections.abc import Callable
from pathlib import Path

from packaging.version import Version

from evalkit.analysis.bisection.search import bracket, next_position
from evalkit.api import run
from evalkit.core import Cell, counted
from evalkit.core.progress import say
from evalkit.formats import Case
from evalkit.servers.builds.names import parse_build
from evalkit.servers.builds.releases import releases_in

Verdicts = Callable[[list[Case], str], dict[str, str]]


def releases_up_to(cell: Cell, since: str) -> list[str]:
    """The last of each minor version, and then the cell's own. None unless that is a plain release."""
    name = parse_build(cell.build)
    if name.kind != "release" or name.overrides or cell.patches:
        return []
    releases = releases_in(
        f"{'.'.join(since.split('.')[:2])}.x..{Version(name.target).major}.{Version(name.target).minor}.x"
    )
    return [*(each for each in releases if Version(each) < Version(name.target)), name.target]


def verdicts_in(cell: Cell, out: Path) -> Verdicts:
    def verdicts(cases: list[Case], release: str) -> dict[str, str]:
        say(f"Trying {counted(len(cases), 'finding')} on {release}")
        results = run(
            cases, release, out=out, resume=True, backend=cell.backend, spec=cell.spec or None, options=cell.options
        )
        return {case.id: results.where(case=case.id, control=False).verdict for case in cases}

    return verdicts


def first_bad(cases: list[Case], releases: list[str], verdicts_on: Verdicts) -> dict[str, str]:
    """Each case fails on the last of the releases. One that came and went before may be dated from an earlier time."""
    seen = {case.id: {len(releases) - 1: "fail"} for case in cases}
    while wanted := {case.id: n for case in cases if (n := _next(seen[case.id])) is not None}:
        position = min(wanted.values())
        asked = [case for case in cases if wanted.get(case.id) == position]
        for id_, verdict in verdicts_on(asked, releases[position]).items():
            seen[id_][position] = verdict
    return {id_: _in_words(own, releases) for id_, own in seen.items()}


def _as_good_or_bad(seen: dict[int, str]) -> dict[int, str]:
    return {position: "fail" if verdict == "fail" else "pass" for position, verdict in seen.items()}


def _next(seen: dict[int, str]) -> int | None:
    return 0 if 0 not in seen else None if seen[0] == "fail" else next_position(_as_good_or_bad(seen))


def _in_words(seen: dict[int, str], releases: list[str]) -> str:
    if seen[0] == "fail":
        return f"{releases[0]} or earlier"
    before, first = bracket(_as_good_or_bad(seen))
    return f"{releases[first]} ({seen[before]} on {releases[before]})"
