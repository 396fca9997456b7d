"""Which recipes go with a build, and which release came before it."""

from pathlib import Path

from packaging.version import Version

from evalkit.models.sources.archives import RECIPES, archive_with_recipes
from evalkit.servers.builds.names import parse_build
from evalkit.servers.builds.releases import all_releases
from evalkit.servers.builds.resolve import ensure_build


def recipes_root(build: str | None) -> Path:
    """A release's own source archive, or a checkout's own files. Any other build gets the newest release's."""
    name = parse_build(build) if build else None
    if name and name.kind == "checkout" and not name.revision and Path(name.target, RECIPES).is_dir():
        return Path(name.target)
    return archive_with_recipes(name.target if name and name.kind == "release" else None)


def release_before(build: str) -> str | None:
    """For a checkout, that is the release that it runs over."""
    name = parse_build(build)
    version = Version(name.target if name.kind == "release" else ensure_build(build).version)
    earlier = [each for each in all_releases() if each < version or (each == version and name.kind != "release")]
    return str(earlier[-1]) if earlier else None
