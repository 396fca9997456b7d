"""The builds that lie between two others."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from evalkit.core import InputError
from evalkit.servers.builds.checkout import Checkout
from evalkit.servers.builds.index import list_versions
from evalkit.servers.builds.names import BuildName, parse_build
from evalkit.servers.builds.releases import all_releases, between
from evalkit.servers.builds.resolve import lasting

_HINT = (
    "give two releases, two commits of one checkout as PATH@REV, or one build with two versions of a dependency;"
    " in all else, the two ends must be alike"
)


class Candidate(NamedTuple):
    build: str
    label: str  # what sets it apart from the others


def candidates_between(first: object, last: object) -> list[Candidate]:
    """From the first to the last, both included."""
    start, end = (lasting(parse_build(name)) for name in (first, last))
    if start == end:
        raise InputError(f"both ends of the search are {start}")
    if start.kind == "release" and replace(start, target=end.target) == end:
        releases = between(all_releases(), Version(start.target), Version(end.target))
        return [Candidate(str(replace(start, target=str(release))), str(release)) for release in releases]
    if start.kind == "checkout" and replace(start, revision=end.revision) == end:
        return _commits(start, end)
    if replace(start, overrides=end.overrides) == end and (found := _dependency_versions(start, end)):
        return found
    raise InputError(f"nothing leads from {start} to {end}: {_HINT}")


def _commits(start: BuildName, end: BuildName) -> list[Candidate]:
    """An end with no revision is the working tree, which comes after its HEAD."""
    root = Path(start.target)
    commits = Checkout(root, start.revision).commits_to(Checkout(root, end.revision))
    revisions = dict.fromkeys([start.revision, *commits, end.revision])
    return [Candidate(str(replace(start, revision=each)), each[:10] or "working tree") for each in revisions]


def _dependency_versions(start: BuildName, end: BuildName) -> list[Candidate]:
    before, after = set(start.overrides) - set(end.overrides), set(end.overrides) - set(start.overrides)
    if len(before) != 1 or len(after) != 1:
        return []
    (pin,), (other_pin,) = before, after
    (package, _, oldest), (other_package, _, newest) = pin.partition("=="), other_pin.partition("==")
    if package != other_package or not oldest:
        return []
    pins = [f"{package}=={each}" for each in between(list_versions(package), Version(oldest), Version(newest))]
    overrides = [tuple(new if old == pin else old for old in start.overrides) for new in pins]
    return [Candidate(str(replace(start, overrides=each)), new) for each, new in zip(overrides, pins, strict=True)]


def subject_of(build: str) -> str:
    """The first line of a commit's message, for a build that is one."""
    name = parse_build(build)
    return Checkout(Path(name.target), name.revision).subject() if name.revision else ""
