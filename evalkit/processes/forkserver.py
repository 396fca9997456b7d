"""A process that imports vLLM once, and forks a fresh `vllm serve` for each connection.

It never serves a request itself, so one server leaves nothing behind for the next. The connection is
the server's lifeline. Usage: `python -m evalkit_worker.forkserver SOCKET`.
"""

import contextlib
import gc
import importlib
import json
import os
import select
import socket
import sys
import time
from pathlib import Path

from .keeper import keep

_IDLE_SECONDS = 120  # a warm process holds most of a gigabyte


def _preload() -> None:
    import vllm.platforms

    _ = vllm.platforms.current_platform  # chosen first, as in a plain start
    from .vllm_internals import preloaded_modules

    for name in preloaded_modules():
        with contextlib.suppress(Exception):  # if the server needs it, it meets the fault itself, and logs it
            importlib.import_module(name)


def _serve(connection: socket.socket) -> None:
    from .vllm_internals import run_vllm_command

    order = json.loads(connection.makefile().readline())
    log = os.open(order["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.chdir(order["folder"])
    os.environ.update(order["environment"])
    sys.argv = order["command"]
    status = keep(connection.fileno(), run_vllm_command, lambda pid: connection.sendall(b"%d\n" % pid))
    connection.sendall(b"%d\n" % status)


def main(address: Path) -> None:
    gc.disable()  # nothing that is imported is garbage, and looking for it takes seconds
    _preload()
    gc.freeze()
    gc.enable()
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"{address}.new")
    listener.listen()
    Path(f"{address}.new").replace(address)  # it appears only once it accepts connections
    keepers: set[int] = set()
    last_busy = time.monotonic()
    while time.monotonic() - last_busy < _IDLE_SECONDS:
        if select.select([listener], [], [], 0.5)[0]:
            connection, _ = listener.accept()
            if (keeper := os.fork()) == 0:
                try:
                    os.setsid()
                    listener.close()
                    _serve(connection)
                finally:
                    os._exit(0)
            connection.close()
            keepers.add(keeper)
        if keepers:
            last_busy = time.monotonic()
        keepers = {keeper for keeper in keepers if os.waitpid(keeper, os.WNOHANG)[0] == 0}
    address.unlink(missing_ok=True)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
