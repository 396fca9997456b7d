"""Triton, for its interpreter. It lies beside the builds, since the other CPU backends rely on its absence."""

from pathlib import Path

from evalkit.core.paths import cached_folder
from evalkit.core.progress import doing
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.install import install

TRITON_VERSION = "3.7.1"


def ensure_triton(build: Build) -> Path:
    """A folder for the import path. Builds of one Python version share it."""

    def fill(folder: Path) -> None:
        doing(f"Installing Triton {TRITON_VERSION} (first use only)")
        install(build.python, [f"triton=={TRITON_VERSION}"], "--no-deps", "--target", folder)

    python = build.versions["python"].rpartition(".")[0]
    return cached_folder("layers", f"triton-{TRITON_VERSION}-python{python}", fill)
