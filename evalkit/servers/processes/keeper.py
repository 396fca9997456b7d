"""Runs a program, and ends its whole process group when the lifeline closes.

The lifeline is a descriptor whose other end only the owner holds, so the kernel closes it however the
owner dies, even by SIGKILL. As a script: `python keeper.py COMMAND...`, with the lifeline as its input.
"""

import contextlib
import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable

_POLL_SECONDS = 0.05
GRACE_VARIABLE = "EVALKIT_STOP_GRACE"  # seconds between SIGTERM and SIGKILL; GPUs and containers need some


def keep(lifeline: int, run: Callable[[], object], started: Callable[[int], object] = id) -> int:
    """Calls `run` in a child with its own process group. Returns the child's exit status."""
    child = os.fork()
    if child == 0:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), lifeline)  # only the keeper listens to it
        os._exit(_status_of(run))
    with contextlib.suppress(OSError):  # both sides set the group, so that neither has to be first
        os.setpgid(child, child)
    signals: list[int] = []  # only noted: an exception could land after the loop, and leave the group running
    for ending in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(ending, lambda number, _: signals.append(number))
    try:
        started(child)
        while not signals and not _has_exited(child) and not _has_closed(lifeline):
            select.select([lifeline], [], [], _POLL_SECONDS)
    finally:
        status = _end_group(child)
    return status


def _status_of(run: Callable[[], object]) -> int:
    try:
        run()
    except SystemExit as exit_:
        if isinstance(exit_.code, str):
            print(exit_.code, file=sys.stderr)
        return exit_.code if isinstance(exit_.code, int) else int(exit_.code is not None)
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


def _has_closed(lifeline: int) -> bool:
    """Asks by reading: `select` never reports a FIFO whose owner died before it was opened."""
    os.set_blocking(lifeline, False)
    try:
        return not os.read(lifeline, 1)
    except BlockingIOError:
        return False


def _has_exited(child: int) -> bool:
    """Does not reap: while the child is a zombie, its number cannot go to a stranger's group."""
    return os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def _end_group(child: int) -> int:
    deadline = time.monotonic() + float(os.environ.get(GRACE_VARIABLE, 0))
    os.killpg(child, signal.SIGTERM)
    while time.monotonic() < deadline and not _has_exited(child):
        time.sleep(_POLL_SECONDS)
    os.killpg(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    sys.exit(keep(0, lambda: os.execvp(sys.argv[1], sys.argv[1:])) % 256)
