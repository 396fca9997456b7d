"""Runs git on the folder that it is given, and on no other."""

import os
import subprocess
from pathlib import Path

from evalkit.core import EvalkitError


def run_git(folder: Path, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # A hook's variables, or a repository above the folder, would turn git to another checkout.
    environment = {key: value for key, value in os.environ.items() if key.startswith("GIT_CONFIG") or key[:4] != "GIT_"}
    environment |= {"GIT_CEILING_DIRECTORIES": str(folder.resolve().parent), "GIT_OPTIONAL_LOCKS": "0"}
    try:
        return subprocess.run(["git", *arguments], input=stdin, cwd=folder, env=environment, capture_output=True)
    except FileNotFoundError as error:
        if error.filename != "git":
            raise
        raise EvalkitError("patches and checkouts need git, which is not on the PATH") from None


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """The first line of what git said when it failed."""
    lines = [line for line in done.stderr.decode(errors="replace").splitlines() if not line.startswith("warning:")]
    return next(iter(lines), "git failed").removeprefix("error: ").removeprefix("fatal: ")
