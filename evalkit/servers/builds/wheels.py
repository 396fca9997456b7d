"""Wheels by path or address, and those that vLLM builds for each commit of its main branch."""

import functools
import hashlib
import json
import os
import platform
import re
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from evalkit.core import EvalkitError, InputError
from evalkit.core.download import fetch
from evalkit.core.paths import digest

NIGHTLY_VARIABLE = "EVALKIT_NIGHTLY_INDEX"


def wheel_version(location: str) -> str:
    filename = Path(location if location.startswith("/") else unquote(urlsplit(location).path)).name
    try:
        package, version, _, _ = parse_wheel_filename(filename)
    except InvalidWheelFilename:
        example = "vllm-0.32.0-cp38-abi3-manylinux_2_28_x86_64.whl"
        raise InputError(f"{location}: a wheel keeps the name that it was built with, such as {example}") from None
    if package != "vllm":
        raise InputError(f"{location} is a wheel of {package}, not of vLLM; add it to a build with `with`")
    return str(version)


def wheel_key(location: str) -> str:
    """A file counts by its content, and an address by its text."""
    if not location.startswith("/"):
        return digest(location)
    status = Path(location).stat()
    return _content_hash(Path(location), status.st_size, status.st_ctime_ns)


@functools.cache
def _content_hash(path: Path, _size: int, _changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def nightly_wheel(commit: str) -> str:
    """The address of a commit's wheel for this machine, from the listing that vLLM's own setup.py reads."""
    if not re.fullmatch(r"[0-9a-f]{40}", commit):
        raise InputError(f"commit:{commit}: nightly wheels are filed under the whole hash, of 40 characters")
    index = os.environ.get(NIGHTLY_VARIABLE) or "https://wheels.vllm.ai"
    return _listed_wheel(f"{index.rstrip('/')}/{commit}/vllm/metadata.json", commit)


@functools.cache
def _listed_wheel(address: str, commit: str) -> str:
    try:
        listed = json.loads(fetch(address) or "[]")
        paths = [
            wheel["path"]
            for wheel in listed
            if wheel["package_name"] == "vllm" and wheel["platform_tag"].endswith(platform.machine())
        ]
    except (ValueError, LookupError, TypeError):
        raise EvalkitError(f"{address} is not a listing of wheels") from None
    if not paths:
        raise InputError(f"commit:{commit} has no nightly wheel for {platform.machine()}; only main's commits get one")
    return urljoin(address, paths[0])
