"""Other dependencies for a build, in a small environment that falls back on the build's own.

Only what must differ is installed, so two builds that are compared differ in nothing else.
"""

import re
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from evalkit.core.paths import cached_folder, digest
from evalkit.core.progress import doing
from evalkit.servers.builds.build import Build, inspect_environment
from evalkit.servers.builds.install import install, new_environment, python_in, without_triton
from evalkit.servers.builds.wheels import wheel_key

_SITE_FOLDERS = "import site; print(*site.getsitepackages(), sep='\\n')"


def package_of(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def requirement_key(requirement: str) -> str:
    """Changes when a wheel is rebuilt under the same name."""
    url = Requirement(requirement).url or ""
    is_local_wheel = url.startswith("file:") and url.endswith(".whl")
    return wheel_key(unquote(urlsplit(url).path)) if is_local_wheel else requirement


def with_requirements(build: Build, requirements: list[str], native: bool) -> Build:
    """The build, in an environment that meets the requirements."""
    if not requirements:
        return build

    def fill(folder: Path) -> None:
        plan = install(build.python, requirements, "--dry-run", *(() if native else without_triton(folder)))
        changes = re.findall(r"^ \+ (.+)$", plan, re.MULTILINE)
        given = {package_of(each): each for each in requirements if Requirement(each).url}
        changes = [given.get(canonicalize_name(re.split(r"[= @]", each)[0]), each) for each in changes]
        new_environment(folder, build.python)
        if changes:
            doing(f"Installing {', '.join(changes)} over vLLM {build.version} (first use only)")
            install(python_in(folder), changes, "--no-deps")
        (folder / "changes.txt").write_text("\n".join(map(package_of, changes)))
        _fall_back_on(build.python, folder)

    key = digest([str(build.python), build.versions, [requirement_key(each) for each in requirements]])
    folder = cached_folder("layers", f"{build.version}-{key}", fill)
    _, versions = inspect_environment(python_in(folder), *(folder / "changes.txt").read_text().split())
    return replace(build, python=python_in(folder), versions=versions, fingerprint=digest([build.fingerprint, key]))


def _fall_back_on(python: Path, folder: Path) -> None:
    """Puts the build's packages behind the layer's, and its programs on the layer's path."""
    sites = subprocess.run([python, "-I", "-c", _SITE_FOLDERS], capture_output=True, text=True, check=True).stdout
    (own_site,) = folder.glob("env/lib/*/site-packages")
    (own_site / "base.pth").write_text("".join(f"import site; site.addsitedir({s!r})\n" for s in sites.splitlines()))
    programs = python_in(folder).parent
    entry = "importlib.metadata.distribution('vllm').entry_points['vllm']"
    code = f"import importlib.metadata, sys; sys.argv[0] = 'vllm'; sys.exit({entry}.load()())"
    (programs / "vllm").write_text(f'#!/bin/sh\nexec {shlex.join([str(programs / "python"), "-P", "-c", code])} "$@"\n')
    (programs / "vllm").chmod(0o755)
    for program in python.parent.iterdir():  # kernels that are compiled on first use look for ninja
        if not (programs / program.name).exists():
            (programs / program.name).symlink_to(program)
