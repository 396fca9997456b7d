"""Finds since which release each of some cases fails."""

from pathlib import Path

from packaging.version import Version

from evalkit.analysis.bisection.bisector import Dating, search_together
from evalkit.analysis.bisection.candidates import Candidate
from evalkit.core import Cell, RunSettings
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats import Case
from evalkit.servers.builds.names import parse_build
from evalkit.servers.builds.releases import releases_in


def releases_up_to(cell: Cell, since: str) -> list[str]:
    """The last of each minor version, and then the cell's own. None unless that is a plain release."""
    name = parse_build(cell.build)
    if name.kind != "release" or name.overrides or cell.patches:
        return []
    releases = releases_in(
        f"{'.'.join(since.split('.')[:2])}.x..{Version(name.target).major}.{Version(name.target).minor}.x"
    )
    return [*(each for each in releases if Version(each) < Version(name.target)), name.target]


def first_bad(cases: list[Case], releases: list[str], cell: Cell, out: Path) -> dict[str, str | None]:
    """By case. A fault that came and went before may be dated from an earlier time."""
    candidates = [Candidate(release, release) for release in releases]
    axes = {"backend": cell.backend, "frontend": cell.frontend, "spec": cell.spec or None, "options": cell.options}
    searches = {case.id: Dating([case], candidates, axes, RunSettings()) for case in cases}
    search_together(list(searches.values()), ResultsFolder.create(out))
    return {id_: search.first_bad for id_, search in searches.items()}
