"""A pull request's diff, by its number."""

import os
import re
import time
from pathlib import Path

from evalkit.core import InputError
from evalkit.core.download import DownloadError, fetch
from evalkit.core.paths import cached_folder, write_atomically
from evalkit.core.progress import say
from evalkit.formats.diffs import parse_diff

GITHUB_VARIABLE = "EVALKIT_GITHUB_URL"
_UPSTREAM = "vllm-project/vllm"
_REPOSITORY = r"(?P<repository>\w[\w-]*/\w[\w.-]*)"
_FORMS = (
    r"(?i:pr:|#)?(?P<number>\d{1,9})",
    rf"(?i:pr:)?{_REPOSITORY}#(?P<number>\d{{1,9}})",
    rf"https://github\.com/{_REPOSITORY}/pull/(?P<number>\d{{1,9}})(?:[./#?]\S*)?",
)
_FRESH_SECONDS = 60  # a sweep names a patch once for each of its cells
_last_asked: dict[Path, float] = {}


def pull_request_file(name: str) -> Path | None:
    """The saved diff, brought up to date, or None if `name` is no pull request."""
    found = next(filter(None, (re.fullmatch(form, name) for form in _FORMS)), None)
    if not found:
        return None
    repository, number = found.groupdict().get("repository", _UPSTREAM), found["number"]
    folder = cached_folder("pulls", f"{repository.replace('/', '+')}+{number}", lambda _: None)
    file = folder / (f"pr-{number}.diff" if repository == _UPSTREAM else f"{repository.split('/')[0]}-pr-{number}.diff")
    if file not in _last_asked or time.monotonic() - _last_asked[file] > _FRESH_SECONDS:
        _refresh(file, repository, number)
        _last_asked[file] = time.monotonic()
    return file


def _refresh(file: Path, repository: str, number: str) -> None:
    host = os.environ.get(GITHUB_VARIABLE) or "https://github.com"
    try:
        content = fetch(f"{host.rstrip('/')}/{repository}/pull/{number}.diff")
    except DownloadError as error:
        if not file.exists():
            raise
        say(f"Note: {error}; using the diff of {time.strftime('%Y-%m-%d %H:%M', time.localtime(file.stat().st_mtime))}")
        return
    if content is None or content.lstrip().startswith(b"<"):  # an issue's number leads to its web page
        raise InputError(f"{repository} has no pull request {number}")
    text = content.decode(errors="replace")
    parse_diff(text, f"the pull request {repository}#{number}")
    write_atomically(file, text)
