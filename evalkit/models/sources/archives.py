"""The recipes in vLLM's source archives on PyPI, with the templates that they name."""

import functools
import re
from pathlib import Path

from packaging.version import Version

from evalkit.core.download import DownloadError, fetch, fetch_pinned, files_in
from evalkit.core.paths import COMPLETE_MARK, cache_root, cached_folder
from evalkit.core.progress import doing

RECIPES = "recipes/models"
_LISTING, _KIND = "https://pypi.org/simple/vllm/", "recipes"
_ARCHIVE = re.compile(r'href="([^"#]+/vllm-([\d.]+(?:\.post\d+)?)\.tar\.gz)#sha256=(\w+)"')
_WANTED = re.compile(rf"[^/]+/({RECIPES}/\w[\w.-]*/\w[\w.-]*\.yaml|examples/\w[\w.-]*\.jinja)")


def archive_with_recipes(release: str | None) -> Path:
    """A folder that is named for its release: `release` if that has recipes, and else the newest."""
    if release and (release in _fetched() or release in _listed()) and (_archive(release) / RECIPES).is_dir():
        return _archive(release)
    if not (known := _listed().keys() or _fetched()):
        raise DownloadError(f"cannot reach {_LISTING} for vLLM's recipes; give a checkout that has them as the build")
    return _archive(max(known, key=Version))


def _fetched() -> list[str]:
    return [mark.parent.name for mark in cache_root().glob(f"{_KIND}/*/{COMPLETE_MARK}")]


@functools.cache
def _listed() -> dict[str, tuple[str, str]]:
    try:
        page = (fetch(_LISTING) or b"").decode()
    except DownloadError:
        return {}
    return {release: (address, sha256) for address, release, sha256 in _ARCHIVE.findall(page)}


def source_archive(release: str) -> bytes:
    return fetch_pinned(*_listed()[release])


def _archive(release: str) -> Path:
    def fill(folder: Path) -> None:
        doing(f"Fetching the recipes in the source of vLLM {release} (first use only)")
        for name, content in files_in(source_archive(release), _WANTED):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

    return cached_folder(_KIND, release, fill)
