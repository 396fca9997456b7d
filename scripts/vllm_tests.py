"""Runs the tests that a patch adds to vLLM's own suite, in a build's environment, without and with the patch."""

import io
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

from evalkit.core.git import run_git
from evalkit.formats import Patch
from evalkit.models.sources.archives import source_archive
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.overlay import ensure_overlay
from evalkit.servers.builds.uv import run_uv
from evalkit.servers.serving.launch import COMMON_ENVIRONMENT

_ADDED = re.compile(r"(?m)^\+\+\+ b/(tests/\S+)|^\+def (test_\w+)")


def added_tests(patch: Patch, version: str) -> list[str]:
    """As pytest names them."""
    file, found = "", []
    for path, name in _ADDED.findall(patch.diff_for(version) or ""):
        file = path or file
        found += [f"{file}::{name}"] * bool(name)
    return found


def failing_tests(patches: list[Patch], build: Build, folder: Path) -> tuple[set[str], set[str]]:
    """Of the added tests, those that fail on the release, and those that fail with all the patches."""
    shutil.rmtree(folder, ignore_errors=True)
    with tarfile.open(fileobj=io.BytesIO(source_archive(build.version))) as source:
        source.extractall(folder, [each for each in source if each.name.split("/")[1:2] == ["tests"]], filter="data")
    root, tools = next(folder.iterdir()), folder / "pytest"
    run_git(root, "init")  # or git would apply the diffs to a repository around this folder
    for patch in patches:
        diff = (patch.diff_for(build.version) or "").encode()
        run_git(root, "apply", "--include=tests/*", stdin=diff).check_returncode()
    run_uv("pip", "install", "--python", build.python, "--target", tools, "pytest")
    tests = [test for patch in patches for test in added_tests(patch, build.version)]

    def failing(applied: list[Patch]) -> set[str]:
        overlay = ensure_overlay(build, applied)
        path = os.pathsep.join(map(str, [*([overlay.folder] if overlay else []), tools.absolute()]))
        command = [str(build.python), "-m", "pytest", "--noconftest", "-q", "-rpf", *tests]
        environment = os.environ | COMMON_ENVIRONMENT | {"PYTHONPATH": path}
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
        outcomes = re.findall(r"(?m)^(PASSED|FAILED) ([^\s\[]+)", done.stdout)
        if {test for _, test in outcomes} != set(tests):
            raise RuntimeError(f"not all of the tests ran:\n{done.stdout[-3000:]}{done.stderr[-1000:]}")
        return {test for outcome, test in outcomes if outcome == "FAILED"}

    return failing([]), failing(patches)
