"""Reads and applies a unified diff. Only what it changes under `vllm/` counts."""

import functools
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from evalkit.core import InputError
from evalkit.core.git import complaint, run_git
from evalkit.core.scratch import scratch_folder

_DEEPEST_PREFIX = 16


class Diff(NamedTuple):
    text: str
    strip: int  # how many folders stand before `vllm/` in its paths
    paths: list[str]  # the files that it changes under `vllm/`
    ignored: list[str]

    def apply(self, folder: Path, *options: str) -> subprocess.CompletedProcess[bytes]:
        """git replaces a file and never writes into it, so a hard link to another copy is safe."""
        return _git_apply(folder, self.text, self.strip, "--include=vllm/*", *options)


def _git_apply(folder: Path, text: str, strip: int, *options: str) -> subprocess.CompletedProcess[bytes]:
    command = ["-c", "core.autocrlf=false", "apply", f"-p{strip}", "--whitespace=nowarn", *options]
    return run_git(folder, *command, stdin=text.encode())


@functools.lru_cache(maxsize=64)
def parse_diff(text: str, source: str) -> Diff:
    text = text if text.endswith("\n") else text + "\n"
    # git's own paths have one prefix or none; those of `diff -u` may start anywhere.
    from_git = re.search(r"^diff --git ", text, re.MULTILINE)
    with scratch_folder() as empty:
        listings = []
        for strip in (1, 0, *(() if from_git else range(2, _DEEPEST_PREFIX))):
            listings.append(listing := _git_apply(empty, text, strip, "--numstat", "-z"))
            paths = [entry.split("\t")[-1] for entry in listing.stdout.decode().split("\0") if entry]
            if ours := [path for path in paths if path.startswith("vllm/")]:
                return Diff(text, strip, ours, [path for path in paths if path not in ours])
    if all(listing.returncode for listing in listings):
        cause = "it holds colour codes; use --no-color" if "\x1b[" in text else complaint(listings[0])
        raise InputError(f"{source} is not a valid diff: {cause.split(' (allow with')[0]}")
    raise InputError(f"{source} changes no file under vllm/ (its paths must read a/vllm/...)")


def without_tests(text: str) -> str:
    """An installed vLLM has no `tests/`, so `patch` would stop at those files."""
    files = re.split(r"(?m)^(?=--- .*\n\+\+\+ )", text)
    return "".join(file for file in files if not re.match(r".*\n\+\+\+ b/tests/", file))
