"""Temporary folders that go with their owner, however it ends."""

import contextlib
import functools
import os
import platform
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from evalkit.core.paths import digest

# Machines may share a TMPDIR, and not see each other's locks.
_PREFIX, _INSIDE = f"evalkit-{digest(platform.node())[:4]}-", "in"
# Its input closes when the owner dies. The owner's servers may go on writing for a moment.
_JANITOR = 'read -r _; rm -rf -- "$0" || { sleep 2; rm -rf -- "$0"; }'


@contextlib.contextmanager
def scratch_folder(parent: str | None = None) -> Iterator[Path]:
    with contextlib.ExitStack() as stack:
        outer = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)).absolute()
        if os.name == "posix":
            stack.enter_context(_watched(outer))
            _remove_abandoned(outer.parent)
        stack.callback(shutil.rmtree, outer, ignore_errors=True)
        (outer / _INSIDE).mkdir()  # made last, so a folder that has it and no lock is abandoned
        yield outer / _INSIDE


def socket_folder() -> contextlib.AbstractContextManager[Path]:
    # A socket's path is limited to about 100 bytes, which a user's TMPDIR can exceed alone.
    return scratch_folder("/tmp")


@contextlib.contextmanager
def _watched(folder: Path) -> Iterator[None]:
    quiet = subprocess.DEVNULL
    command = ["/bin/sh", "-c", _JANITOR, str(folder)]
    with (
        contextlib.ExitStack() as stack,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True
        ) as janitor,
    ):
        with contextlib.suppress(OSError):  # some network file systems have no locks
            stack.enter_context(_locked(folder))
        try:
            yield
        finally:
            janitor.kill()


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


@functools.cache
def _remove_abandoned(parent: Path) -> None:
    """Those whose janitor was killed too, as with a whole container."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if folder.lstat().st_uid == os.getuid() and (folder / _INSIDE).exists():
                with _locked(folder):
                    shutil.rmtree(folder)
