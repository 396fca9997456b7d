"""Applies diffs to a linked copy of a build's `vllm` folder. The build itself never changes."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import NamedTuple

from evalkit.core import UnsupportedError
from evalkit.core.git import complaint
from evalkit.core.paths import cached_folder, digest
from evalkit.core.progress import say
from evalkit.formats import Patch, parse_diff
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.snapshot import link_or_copy

_NEEDS_A_BUILD = ("csrc/", "cmake/", "rust/", "requirements/common.txt")


class Overlay(NamedTuple):
    folder: Path  # goes ahead of the build on the import path
    files: dict[str, str]  # each patched file's path, from `vllm/` on, to its SHA-256


def patch_hash(patch: Patch, version: str) -> str:
    return hashlib.sha256(json.dumps([patch.diff_for(version), patch.options]).encode()).hexdigest()


def ensure_overlay(build: Build, patches: list[Patch]) -> Overlay | None:
    """The build with the patches' diffs applied in order, or None if its environment serves as it is."""
    diffs = [(patch.id, diff) for patch in patches if (diff := patch.diff_for(build.version)) is not None]
    if not diffs:
        return Overlay(build.package.parent, {}) if build.is_snapshot else None

    def fill(folder: Path) -> None:
        half_written = shutil.ignore_patterns("*.pyc.*")  # by a server that is starting on the build
        shutil.copytree(build.package, folder / "vllm", copy_function=link_or_copy, ignore=half_written)
        changed = {path for name, diff in diffs for path in _apply(name, diff, folder, build)}
        hashes = {
            path: hashlib.sha256((folder / path).read_bytes()).hexdigest()
            for path in sorted(changed)
            if (folder / path).exists()
        }
        for path in map(Path, changed):  # bytecode is trusted by size and whole seconds, which may not differ
            for bytecode in (folder / path.parent / "__pycache__").glob(f"{path.stem}.*.pyc"):
                bytecode.unlink()
        (folder / "files.json").write_text(json.dumps(hashes))

    key = digest([build.fingerprint, str(build.package), [diff for _, diff in diffs]])
    folder = cached_folder("overlays", f"{build.version}-{key}", fill)
    return Overlay(folder, json.loads((folder / "files.json").read_text()))


def _apply(name: str, text: str, folder: Path, build: Build) -> list[str]:
    diff = parse_diff(text, f"the patch {name}")
    if (applied := diff.apply(folder)).returncode:
        is_in = diff.apply(folder, "--reverse", "--check").returncode == 0
        cause = "its changes are there already" if is_in else complaint(applied)
        raise UnsupportedError(f"the patch {name} does not apply to vLLM {build.version}: {cause}")
    if unbuilt := [path for path in diff.ignored if path.startswith(_NEEDS_A_BUILD)]:
        say(f"Note: the patch {name} also changes {unbuilt[0]}, but only its changes under vllm/ take effect")
    return diff.paths
