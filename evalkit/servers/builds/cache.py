"""Lists and prunes what `cached_folder` made. An entry that a running evalkit uses is never removed."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from evalkit.core.paths import COMPLETE_MARK, cache_root

_ENVIRONMENTS = ("builds", "native")


class Entry(NamedTuple):
    folder: Path
    last_used: datetime
    is_complete: bool

    @property
    def name(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}"

    def is_called(self, word: str) -> bool:
        """By its name or its kind, or by the build that it is or derives from."""
        own, build = self.folder.name, word.replace("commit:", "commit-")
        return word in (self.name, self.folder.parent.name) or f"{own}-".startswith((f"{build}-", f"{build}+"))

    def size(self, counted: set[int]) -> int:
        """Bytes, without the files already `counted` for another entry that links to them."""
        total = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with contextlib.suppress(OSError):
                    status = os.lstat(f"{folder}/{name}")
                    total += 0 if status.st_ino in counted else status.st_size
                    if status.st_nlink > 1:
                        counted.add(status.st_ino)
        return total

    @contextlib.contextmanager
    def _claimed(self) -> Iterator[bool]:
        """Whether nobody fills or uses the entry. Whoever wants it meanwhile waits, then makes it anew."""
        import fcntl

        with contextlib.ExitStack() as locks:
            try:
                locks.enter_context(FileLock(f"{self.folder}.lock").acquire(blocking=False))
                with contextlib.suppress(FileNotFoundError):
                    mark = locks.enter_context((self.folder / COMPLETE_MARK).open("r+b"))
                    fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (Timeout, BlockingIOError):
                is_free = False
            else:
                is_free = True
            yield is_free

    def is_in_use(self) -> bool:
        with self._claimed() as is_free:
            return not is_free

    def remove(self) -> bool:
        """False if it is in use. The mark goes first, so that an interrupted removal leaves no half of a build."""
        with self._claimed() as is_free:
            if is_free and self.folder.exists():
                (self.folder / COMPLETE_MARK).unlink(missing_ok=True)
                shutil.rmtree(self.folder)
            return is_free


def entries() -> list[Entry]:
    """Environments first. A folder counts only with its mark or lock, so nobody else's files are ever listed."""
    found = []
    for folder in cache_root().glob("*/*/"):
        mark = folder / COMPLETE_MARK
        with contextlib.suppress(FileNotFoundError):
            is_ours = mark.exists() or Path(f"{folder}.lock").is_file()
            if is_ours and folder.is_dir() and not folder.is_symlink():
                used = datetime.fromtimestamp((mark if mark.exists() else folder).stat().st_mtime)
                found.append(Entry(folder, used, mark.exists()))
    return sorted(found, key=lambda entry: (entry.folder.parent.name not in _ENVIRONMENTS, entry.name))
