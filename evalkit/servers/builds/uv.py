"""Runs uv and pip under the user's package settings, whichever of the two those were made for."""

import ast
import functools
import os
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from evalkit.core import EvalkitError
from evalkit.core.paths import KEEPER
from evalkit.core.redaction import redact

_UV_NAME_OF_PIP_SETTING = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}
_PIP_NAME_OF_UV_VARIABLE = {
    "UV_INDEX_URL": "PIP_INDEX_URL",
    "UV_DEFAULT_INDEX": "PIP_INDEX_URL",
    "UV_EXTRA_INDEX_URL": "PIP_EXTRA_INDEX_URL",
    "UV_INDEX": "PIP_EXTRA_INDEX_URL",
    "UV_FIND_LINKS": "PIP_FIND_LINKS",
}


class UvError(EvalkitError):
    """uv failed; the message is its own."""

    @property
    def found_no_match(self) -> bool:
        return "No solution found" in str(self) and "network was disabled" not in str(self)


def _pip_settings() -> dict[str, str]:
    return _read_pip_settings(tuple(item for item in os.environ.items() if item[0].startswith("PIP_")))


@functools.cache
def _read_pip_settings(_variables: object) -> dict[str, str]:
    values = dict(line.split("=", 1) for line in run_pip("config", "list", own=True).splitlines() if "=" in line)
    return {
        key.split(".", 1)[1]: ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # pip's order: the last one wins
        for key, value in values.items()
        if key.startswith(section)
    }


def run_pip(*arguments: str, own: bool = False) -> str:
    """What pip printed, which is nothing if it failed. uv's index variables apply too, unless `own`."""
    translated = {
        # uv separates find-links by commas, and lets an index have a name
        pip_name: " ".join(each.split("=", 1)[-1] for each in os.environ[uv_name].replace(",", " ").split())
        for uv_name, pip_name in _PIP_NAME_OF_UV_VARIABLE.items()
        if os.environ.get(uv_name) and not own
    }
    command = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | translated).stdout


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


def run_uv(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs uv under a keeper: left alone by a killed evalkit, it would write on into the next one's folder."""
    command = [find_uv_bin(), "--color", "never", "--no-progress", *map(str, arguments)]
    if arguments[0] == "pip" and _pip_settings().get("no-index", "").lower() in ("1", "true", "yes", "on"):
        command.insert(command.index("pip") + 2, "--no-index")
    kept = [*KEEPER, *command]
    environment = uv_environment()
    lifeline, holder = os.pipe()
    pipe = subprocess.PIPE
    with subprocess.Popen(kept, stdin=lifeline, stdout=pipe, stderr=pipe, text=True, env=environment) as process:
        try:
            printed, said = process.communicate()
        finally:
            os.close(lifeline)
            os.close(holder)
    if process.returncode:
        raise UvError(redact(" ".join(said.split())))
    return subprocess.CompletedProcess(command, 0, printed, said)
