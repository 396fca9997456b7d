"""Where evalkit keeps things, and how it fills its cache safely."""

import contextlib
import errno
import hashlib
import itertools
import json
import os
import shutil
import stat
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

PACKAGE = Path(__file__).parents[1]
CATALOG = PACKAGE / "catalog"
# A wheel carries the notebooks inside the package; a checkout keeps them beside it.
NOTEBOOKS = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"
_PUBLISHED = PACKAGE.parent / "results" / "published"
VERDICTS = (CATALOG if (CATALOG / "verdicts.csv").exists() else _PUBLISHED) / "verdicts.csv"  # the same goes for these
# Goes before a command whose processes must not outlive their owner.
KEEPER = (sys.executable, "-I", "-S", str(PACKAGE / "servers" / "processes" / "keeper.py"))
COMPLETE_MARK = ".complete"
GIB = 2**30
DISK_IS_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_held_marks: dict[Path, int] = {}
_held_marks_lock = threading.Lock()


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
    if _hold(folder / COMPLETE_MARK):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / f"{name}.lock"):
        if not (folder / COMPLETE_MARK).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            try:
                with writing(folder):
                    fill(folder)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            (folder / COMPLETE_MARK).touch()
        _hold(folder / COMPLETE_MARK)
    return folder


def _hold(mark: Path) -> bool:
    """Whether the mark exists. If so, a shared lock keeps `evalkit cache prune` away until this process ends."""
    try:
        descriptor = os.open(mark, os.O_RDONLY)
    except FileNotFoundError:
        return False
    with contextlib.suppress(ImportError, OSError):  # Windows has no such lock, and a cache may be read-only
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_SH)
        os.utime(descriptor)  # its last use
    is_there = os.fstat(descriptor).st_nlink > 0  # it may have been pruned while we waited
    with _held_marks_lock:
        if mark in _held_marks:
            os.close(_held_marks[mark])
        _held_marks[mark] = descriptor
    return is_there


def write_atomically(path: Path, text: str, private: bool = False) -> None:
    with replacing(path, private) as draft:
        draft.write_text(text, encoding="utf-8")


@contextlib.contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """Gives the path of a draft to write. Readers see the old file or the new one, whole, even after a crash.

    Only its owner can read a `private` file, or one that replaces such a file.
    """
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as scratch:
            yield (draft := Path(scratch) / "draft")
            if private or (path.exists() and is_private(path)):
                keep_private(draft)
            draft.replace(path)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """A write to a full disk raises an error with no path, or with that of a draft."""
    try:
        yield
    except OSError as error:
        if error.errno not in DISK_IS_FULL or error.filename == str(path):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None


def is_private(path: Path) -> bool:
    return not path.stat().st_mode & stat.S_IROTH


def keep_private(path: Path) -> None:
    """Leaves the file, or the folder and all in it, to its owner alone."""
    for each in itertools.chain([path], path.rglob("*")):
        with contextlib.suppress(FileNotFoundError):  # a draft may go meanwhile
            if not each.is_symlink():
                each.chmod(each.stat().st_mode & stat.S_IRWXU)
