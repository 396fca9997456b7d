"""Commands that run as pasted."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evalkit.core.redaction import redact

_HOME = re.compile(r"""(?<![^\s:="])~(?=/|$)""")  # as redaction leaves it, also after `python:` or `name=`


def shell_line(words: Iterable[str]) -> str:
    """A shell takes a quoted `~` literally, so the home folder is spelled as its variable."""
    quoted = ('"$HOME"'.join(part and shlex.quote(part) for part in _HOME.split(word)) or "''" for word in words)
    return " ".join(quoted)


def published_path(path: Path, start: Path) -> str:
    """The way from the folder of a page, in which its commands are run. One that names a home folder starts there."""
    way = os.path.relpath(path.resolve(), start.resolve())
    names_a_home = {"home", "Users", Path.home().name} & set(Path(way).parts)
    return redact(str(path.absolute())) if names_a_home else way if way.startswith(".") else f"./{way}"


def evalkit_line(start: Path, *words: str) -> str:
    """`make demo` leaves the program in an environment that is not on the PATH."""
    beside = Path(sys.executable).with_name("evalkit")
    is_named = shutil.which("evalkit") or not beside.exists()
    return shell_line(["evalkit" if is_named else published_path(beside, start), *words])


def draft_folder(results: Path, case: str) -> Path:
    return results / "issues" / case


def draft_line(start: Path, results: Path, case: str, build: str, *further: str) -> str:
    """Writes the case's issue draft where a report looks for it."""
    folder, out = (published_path(each, start) for each in (results, draft_folder(results, case)))
    line = evalkit_line(start, "issue", folder, case, "--out", out)
    return f"{line} {shlex.join(['--build', redact(build), *further])}"  # a stored label, in which a `~` is meant


def option_word(name: str, value: Any) -> str:
    """As `--option` reads it, which takes for JSON whatever can be."""
    is_plain = isinstance(value, str) and re.fullmatch(r"(?!(true|false|null|NaN|Infinity)$)[A-Za-z~/][^\s]*", value)
    return f"{name}={value if is_plain else json.dumps(value, separators=(',', ':'))}"
