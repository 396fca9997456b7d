"""Where evalkit keeps things, and how it fills its cache safely."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

PACKAGE = Path(__file__).parent
CATALOG = PACKAGE / "catalog"
# A wheel carries the notebooks inside the package; a checkout keeps them beside it.
NOTEBOOKS = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"
COMPLETE_MARK = ".complete"


def cache_root() -> Path:
    return Path(os.environ.get("EVALKIT_CACHE") or user_cache_path("evalkit")).expanduser().absolute()


def digest(value: object) -> str:
    """A short, stable hash of anything that JSON can hold. Key order counts, as it does to a grammar."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:12]


def cached_folder(kind: str, name: str, fill: Callable[[Path], object]) -> Path:
    """The cache folder `kind/name`, made by `fill` unless an earlier call ran to its end.

    Folders are filled in place, since a virtual environment cannot be moved. The mark is written
    last, so what an interrupted call left behind is thrown away by the next.
    """
    folder = cache_root() / kind / name
    if (folder / COMPLETE_MARK).exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / f"{name}.lock"):
        if not (folder / COMPLETE_MARK).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            try:
                fill(folder)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            (folder / COMPLETE_MARK).touch()
    return folder


def write_atomically(path: Path, text: str) -> None:
    """Readers see the old file or the new one, whole, even after a crash or on a full disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as scratch:
        draft = Path(scratch) / "draft"
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
