"""What the user's package index offers. Answers are saved, so that warm caches work offline."""

import functools
import json
import platform
import re
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from evalkit.core import EvalkitError, InputError
from evalkit.core.paths import cache_root, digest, write_atomically
from evalkit.core.progress import say
from evalkit.core.scratch import scratch_folder
from evalkit.servers.builds.install import base_python
from evalkit.servers.builds.uv import UvError, run_pip, run_uv

_NO_WHEEL = re.compile(r"no usable wheels|no wheels with a matching platform")


class IndexUnreachableError(EvalkitError):
    """The package index did not answer."""


def _no_wheel_error() -> EvalkitError:
    system = " ".join(filter(None, [platform.system(), platform.machine(), *platform.libc_ver()]))
    return EvalkitError(
        f"vLLM publishes no wheel for this system ({system}), only for recent Linux on x86_64 and aarch64;"
        " --url, --build python:PATH and the analysis work here"
    )


def require_wheel_platform() -> None:
    if platform.system() != "Linux" or platform.machine() not in ("x86_64", "aarch64"):
        raise _no_wheel_error()


def find_version(text: str) -> str:
    """The newest version that meets a requirement. The index is asked about an exact one only once."""
    saved = cache_root() / "index" / f"pin-{digest(text)}"
    if saved.exists():
        return saved.read_text()
    version = _ask_for_version(text, cache_root())
    if re.search(r"==[^*,]+$", text):
        write_atomically(saved, version)
    return version


@functools.cache  # within one run, `latest` means one thing
def _ask_for_version(text: str, _cache: Path) -> str:
    requirement = Requirement(text)
    with scratch_folder() as folder:
        (wanted := folder / "wanted.in").write_text(text, encoding="utf-8")
        options = ("--no-deps", "--no-header", "--only-binary", "vllm", "--python", base_python())
        try:
            pinned = run_uv("pip", "compile", *options, wanted).stdout
        except UvError as error:
            if not error.found_no_match:
                raise IndexUnreachableError(f"the package index could not be asked for {text}: {error}") from None
            if requirement.name == "vllm" and _NO_WHEEL.search(str(error)):
                raise _no_wheel_error() from None
            release = str(requirement.specifier).removeprefix("==")
            name = "vLLM" if requirement.name == "vllm" else requirement.name
            raise InputError(f"the package index has no {name} release {release}".strip()) from None
    if not (found := re.search(r"^\S+==(\S+)", pinned, re.MULTILINE)):
        raise InputError(f"{text} does not apply to this machine")
    return found[1]


def list_versions(package: str) -> list[Version]:
    """A package's final releases, oldest first."""
    return _ask_for_versions(canonicalize_name(package), cache_root())


@functools.cache
def _ask_for_versions(package: str, cache: Path) -> list[Version]:
    saved = cache / "index" / f"{package}.json"
    options = ("--json", "--ignore-requires-python", "--only-binary", "vllm", "--retries", "1", "--timeout", "20")
    if listing := run_pip("index", "versions", package, *options):
        write_atomically(saved, listing)
    elif saved.exists():
        say(f"Note: the package index did not list {package}; using the list that it gave last")
    else:
        raise IndexUnreachableError(f"the package index did not list the releases of {package}")
    return sorted(map(Version, json.loads(saved.read_bytes())["versions"]))
