"""vLLM's releases, by name and by range."""

import functools

from packaging.version import InvalidVersion, Version

from evalkit.core import InputError
from evalkit.core.paths import COMPLETE_MARK, cache_root
from evalkit.core.progress import say
from evalkit.servers.builds.index import IndexUnreachableError, find_version, list_versions, require_wheel_platform

OLDEST_RELEASE = Version("0.17")
_say_once = functools.cache(say)


def installed_releases() -> list[Version]:
    names = {
        mark.parent.name for kind in ("builds", "native") for mark in cache_root().glob(f"{kind}/*/{COMPLETE_MARK}")
    }
    return sorted(Version(name) for name in names if name[0].isdigit())


def all_releases() -> list[Version]:
    require_wheel_platform()
    try:
        return [release for release in list_versions("vllm") if release >= OLDEST_RELEASE]
    except IndexUnreachableError:
        if not installed_releases():
            raise
        _say_once("Note: the package index cannot be reached; only the installed releases count")
        return installed_releases()


def find_release(name: str) -> str:
    """The version that `0.32.0`, `0.32`, `0.32.x` or `latest` stands for."""
    require_wheel_platform()
    if name == "latest":
        return _latest()
    version = _version(name)
    if name.endswith(".x"):
        if found := [release for release in all_releases() if release.release[:2] == version.release]:
            return str(found[-1])
        raise InputError(f"the package index has no vLLM release {name}")
    installed = [release for release in installed_releases() if release == version]
    return str(installed[0]) if installed else find_version(f"vllm=={version}")


def _version(name: str) -> Version:
    try:
        version = Version(name.removesuffix(".x"))
    except InvalidVersion:
        raise InputError(f"unknown build {name!r}: a release reads like 0.32.0") from None
    if Version(version.base_version) < OLDEST_RELEASE:
        raise InputError(f"vLLM {name} is too old: evalkit runs releases from {OLDEST_RELEASE} on")
    return version


def _latest() -> str:
    try:
        return find_version("vllm")
    except IndexUnreachableError:
        if not (installed := installed_releases()):
            raise
        _say_once(f"Note: the package index cannot be reached; `latest` is the newest installed, {installed[-1]}")
        return str(installed[-1])


def releases_in(span: str) -> list[str]:
    """`A..B` is every release from A to B. If an end reads like `0.17.x`, it is the last of each minor version."""
    ends = span.split("..")
    first, last = (Version(find_release(end)) for end in ends)
    if first > last:
        raise InputError(f"the range {span} is empty: write the older release first")
    releases = between(all_releases(), first, last)
    if any(end.endswith(".x") for end in ends):
        releases = list({release.release[:2]: release for release in releases}.values())
    return [str(release) for release in releases]


def between(versions: list[Version], start: Version, end: Version) -> list[Version]:
    """From `start` to `end`, both included, in whichever direction that is."""
    low, high = sorted([start, end])
    return sorted({start, end, *(version for version in versions if low < version < high)}, reverse=start > end)


def release_at_or_before(version: Version) -> str:
    """The release nearest to a development version. An installed one that is exact needs no index."""
    final = Version(version.base_version)
    known = installed_releases() if final in installed_releases() else all_releases()
    return str(max((release for release in known if release <= final), default=known[0]))
