"""Runs uv under the user's package settings, whether those were made for uv or for pip."""

import ast
import functools
import os
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from evalkit.errors import EvalkitError
from evalkit.redaction import redact

_UV_NAME_OF_PIP_SETTING = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "cert": "SSL_CERT_FILE",
}


class UvError(EvalkitError):
    """uv failed; the message is its own."""

    @property
    def found_no_match(self) -> bool:
        return "No solution found" in str(self)


@functools.cache
def _pip_settings() -> dict[str, str]:
    listing = subprocess.run(
        [sys.executable, "-m", "pip", "config", "list"], capture_output=True, text=True, check=False
    ).stdout
    values = dict(line.split("=", 1) for line in listing.splitlines() if "=" in line)
    return {
        key.split(".", 1)[1]: ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # pip's order: the last one wins
        for key, value in values.items()
        if key.startswith(section)
    }


def uv_environment() -> dict[str, str]:
    """The environment for uv: pip's index settings translated, with uv's own variables on top.

    They travel as variables because an index URL may hold a password, which a command line would show.
    """
    pip = _pip_settings()
    translated = {
        uv_name: ("," if name == "find-links" else " ").join(pip[name].split())
        for name, uv_name in _UV_NAME_OF_PIP_SETTING.items()
        if pip.get(name)
    }
    if "UV_EXTRA_INDEX_URL" in translated:
        translated["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # how pip treats several indexes
    return translated | dict(os.environ)


def run_uv(*arguments: str | Path, stdin: str = "") -> str:
    """Runs uv and returns what it printed."""
    command = [find_uv_bin(), "--color", "never", "--no-progress", *map(str, arguments)]
    if arguments[0] == "pip" and _pip_settings().get("no-index", "").lower() in ("1", "true", "yes", "on"):
        command += ["--no-index"] if arguments[1] in ("install", "compile") else []
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, env=uv_environment())
    if done.returncode:
        raise UvError(redact(" ".join(done.stderr.split())))
    return done.stdout
