"""A checkout's sources joined with an installed build's compiled files, in a folder that never changes.

A server runs the snapshot, so an edit or a `git checkout` cannot change it half-way through a run.
"""

import contextlib
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from evalkit.core.paths import COMPLETE_MARK, cache_root, cached_folder, digest
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.checkout import Checkout

# What building vLLM adds to its sources. Any other file that the checkout lacks was deleted on purpose.
_BUILT = re.compile(r"\.so$|_pb2\w*\.pyi?$|^(_version\.py|vllm-rs)$|^(vllm_flash_attn|third_party)/")


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # the build is on another file system, or is another user's
        shutil.copy2(source, target)


def with_sources(base: Build, checkout: Checkout) -> Build:
    content = checkout.content_hash()
    family = f"{base.version}-{digest(str(checkout.root))[:6]}"
    tag = "cpython-" + "".join(base.versions["python"].split(".")[:2])

    def fill(folder: Path) -> None:
        # Files that have not changed are linked with their bytecode, which spares compiling them again.
        earlier = sorted(cache_root().glob(f"sources/{family}-*/{COMPLETE_MARK}"), key=_last_used)[-1:]
        donors = [mark.parent / "vllm" for mark in earlier]
        if base.package.is_relative_to(cache_root()):  # the user's own environment may be edited in place
            donors.append(base.package)
        for path, source in checkout.files.items():
            if path.startswith("vllm/"):
                _place(folder / "vllm", path.removeprefix("vllm/"), source, donors, tag)
        for built in base.package.rglob("*"):
            path = built.relative_to(base.package).as_posix()
            if _BUILT.search(path) and "__pycache__" not in path and built.is_file():
                target = folder / "vllm" / path
                target.parent.mkdir(parents=True, exist_ok=True)
                if not target.exists():
                    link_or_copy(built, target)

    folder = cached_folder("sources", f"{family}-{digest([content, base.fingerprint])}", fill)
    versions = base.versions | {"vllm": f"{Version(base.version).public}+source.{content}"}
    fingerprint = digest([base.fingerprint, content])
    return replace(base, package=folder / "vllm", versions=versions, fingerprint=fingerprint, is_snapshot=True)


def _last_used(mark: Path) -> float:
    with contextlib.suppress(OSError):
        return mark.stat().st_mtime
    return 0


def _place(package: Path, path: str, source: bytes, donors: list[Path], tag: str) -> None:
    target = package / path
    target.parent.mkdir(parents=True, exist_ok=True)
    for donor in donors:
        with contextlib.suppress(OSError):  # it has no such file, is on another file system, or was just pruned
            if (donor / path).read_bytes() == source:
                os.link(donor / path, target)
                break
    else:
        target.write_bytes(source)
        return
    compiled = Path(path).parent / "__pycache__" / f"{target.stem}.{tag}.pyc"
    with contextlib.suppress(OSError):
        (package / compiled).parent.mkdir(exist_ok=True)
        os.link(donor / compiled, package / compiled)
