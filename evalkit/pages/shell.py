"""Commands that run as pasted."""

import json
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


def published_path(path: Path) -> str:
    """It means the same from any folder."""
    return redact(str(path.absolute()))


def evalkit_line(*words: str) -> str:
    """`make demo` leaves the program in an environment that is not on the PATH."""
    beside = Path(sys.executable).with_name("evalkit")
    return shell_line(["evalkit" if shutil.which("evalkit") or not beside.exists() else published_path(beside), *words])


def draft_folder(results: Path, case: str) -> Path:
    return results / "issues" / case


def draft_line(results: Path, case: str, build: str, *further: str) -> str:
    """Writes the case's issue draft where a report looks for it."""
    line = evalkit_line("issue", published_path(results), case, "--out", published_path(draft_folder(results, case)))
    return f"{line} {shlex.join(['--build', redact(build), *further])}"  # a stored label, in which a `~` is meant


def option_word(name: str, value: Any) -> str:
    """As `--option` reads it, which takes for JSON whatever can be."""
    is_plain = isinstance(value, str) and re.fullmatch(r"(?!(true|false|null|NaN|Infinity)$)[A-Za-z~/][^\s]*", value)
    return f"{name}={value if is_plain else json.dumps(value, separators=(',', ':'))}"
