"""From the name that a user gives a build to an environment that has it."""

import functools
import platform
import re
from pathlib import Path

from packaging.version import InvalidVersion, Version

from evalkit.builds.build import Build, inspect_environment
from evalkit.builds.install import base_python, install_for_cpu, install_native
from evalkit.builds.uv import UvError, run_uv
from evalkit.errors import EvalkitError, InputError
from evalkit.paths import COMPLETE_MARK, cache_root, cached_folder, digest
from evalkit.progress import say

OLDEST_RELEASE = Version("0.17")
_PYTHON_PREFIX = "python:"


@functools.cache
def resolve_build(name: str) -> str:
    """The lasting name of a build (`latest` becomes a version), or an error. Installs nothing."""
    if name.startswith(_PYTHON_PREFIX):
        python = Path(name.removeprefix(_PYTHON_PREFIX)).expanduser().absolute()
        python = python / "bin" / "python" if python.is_dir() else python
        inspect_environment(python)
        return f"{_PYTHON_PREFIX}{python}"
    if name == "latest":
        return _find_release("vllm", name)
    try:
        version = Version(name)
    except InvalidVersion:
        raise InputError(f"unknown build {name!r}: give a release such as 0.32.0, or `latest`") from None
    if version < OLDEST_RELEASE:
        raise InputError(f"vLLM {name} is too old: evalkit runs releases from {OLDEST_RELEASE} on")
    return name if name in cached_builds() else _find_release(f"vllm=={version}", name)


def _find_release(requirement: str, name: str) -> str:
    if platform.system() != "Linux":
        raise EvalkitError("vLLM publishes wheels for Linux only; the url backend and the analysis work here")
    try:
        pinned = run_uv("pip", "compile", "--no-deps", "--python", base_python(), "-", stdin=requirement)
    except UvError as error:
        if error.found_no_match:
            raise InputError(f"the package index has no vLLM release {name} for this machine") from None
        raise
    return str(re.findall(r"^vllm==(\S+)", pinned, re.MULTILINE)[0])


def ensure_build(name: str, *, native: bool = False) -> Build:
    """The build, installed on first use. `native` takes vLLM's own GPU dependencies instead of a CPU torch."""
    name = resolve_build(name)
    if name.startswith(_PYTHON_PREFIX):
        python = Path(name.removeprefix(_PYTHON_PREFIX))
        package, versions = inspect_environment(python)
        return Build(name, python, package, versions, source_fingerprint(name))

    def fill(folder: Path) -> None:
        say(f"Installing vLLM {name} (first use only)")
        (install_native if native else install_for_cpu)(folder, f"vllm=={name}")

    python = cached_folder("native" if native else "builds", name, fill) / "env" / "bin" / "python"
    package, versions = inspect_environment(python)
    return Build(name, python, package, versions, digest([name, native, versions]))


def source_fingerprint(name: str) -> str:
    """Changes when the code that a resolved name stands for does."""
    if not name.startswith(_PYTHON_PREFIX):
        return name
    package, versions = inspect_environment(Path(name.removeprefix(_PYTHON_PREFIX)))
    return digest([versions, [(path, path.stat().st_mtime_ns) for path in sorted(package.rglob("*.py"))]])


def cached_builds() -> list[str]:
    return sorted(mark.parent.name for mark in cache_root().glob(f"builds/*/{COMPLETE_MARK}"))
