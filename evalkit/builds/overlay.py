"""Applies diffs to a linked copy of a build's `vllm` folder. The build itself never changes."""

import hashlib
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from evalkit.builds.build import Build
from evalkit.cases.patches import Patch
from evalkit.errors import EvalkitError, InputError, UnsupportedError
from evalkit.paths import cached_folder, digest


@dataclass(frozen=True)
class Overlay:
    folder: Path  # goes ahead of the build on the import path
    files: dict[str, str]  # each patched file's path, from `vllm/` on, to its SHA-256


def patch_hash(patch: Patch, version: str) -> str:
    return hashlib.sha256(json.dumps([patch.diff_for(version), patch.options]).encode()).hexdigest()


def ensure_overlay(build: Build, patches: list[Patch]) -> Overlay | None:
    """The build with the patches' diffs applied in order, or None if they have no diffs."""
    diffs = {patch.id: diff for patch in patches if (diff := patch.diff_for(build.version)) is not None}
    if not diffs:
        return None

    def fill(folder: Path) -> None:
        shutil.copytree(build.package, folder / "vllm", copy_function=_link_or_copy)
        changed = {path for name, diff in diffs.items() for path in _apply(name, diff, folder, build)}
        hashes = {
            path: hashlib.sha256((folder / path).read_bytes()).hexdigest()
            for path in sorted(changed)
            if (folder / path).exists()
        }
        for path in map(Path, changed):  # bytecode is trusted by size and whole seconds, which may not differ
            for bytecode in (folder / path.parent / "__pycache__").glob(f"{path.stem}.*.pyc"):
                bytecode.unlink()
        (folder / "files.json").write_text(json.dumps(hashes))

    key = digest([build.fingerprint, str(build.package), list(diffs.values())])
    folder = cached_folder("overlays", f"{build.version}-{key}", fill)
    return Overlay(folder, json.loads((folder / "files.json").read_text()))


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # the build is on another file system, or is another user's
        shutil.copy2(source, target)


def _apply(name: str, diff: str, folder: Path, build: Build) -> list[str]:
    """git replaces a file and never writes into it, so the hard links are safe."""
    # Without the ceiling, a cache inside some checkout would make git apply the paths to that checkout.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    environment["GIT_CEILING_DIRECTORIES"] = str(folder.resolve().parent)

    def git_apply(*options: str) -> subprocess.CompletedProcess[str]:
        command = ["git", "apply", "--include=vllm/*", "--whitespace=nowarn", *options]
        text = diff if diff.endswith("\n") else diff + "\n"
        return subprocess.run(command, input=text, cwd=folder, env=environment, capture_output=True, text=True)

    if shutil.which("git") is None:
        raise EvalkitError("applying a patch needs git, which is not on the PATH")
    listing = git_apply("--numstat", "-z")
    if listing.returncode:
        raise InputError(f"the patch {name} is not a valid diff: {' '.join(listing.stderr.split())}")
    paths = [entry.split("\t")[-1] for entry in listing.stdout.split("\0") if entry]
    if not paths:
        raise InputError(f"the patch {name} changes no file under vllm/ (paths must read a/vllm/...)")
    applied = git_apply()
    if applied.returncode:
        cause = applied.stderr.strip().splitlines()[0].removeprefix("error: ")
        raise UnsupportedError(f"the patch {name} does not apply to vLLM {build.version}: {cause}")
    return paths
