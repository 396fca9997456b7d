"""A process that pays for slow imports once, and forks a fresh program for each connection.

It runs no program itself, so one leaves nothing behind for the next. The connection is the program's lifeline.
Usage: `python -m PACKAGE.forkserver MODULE SOCKET`, where the module has `preload()` and `run_program()`.
It also runs inside the vLLM under test, so it imports nothing of evalkit but the keeper.
"""

import gc
import importlib
import json
import os
import select
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path

from .keeper import keep

_IDLE_SECONDS = 120  # a warm process holds most of a gigabyte


def _serve(connection: socket.socket, run: Callable[[], object]) -> None:
    order = json.loads(connection.makefile().readline())
    log = os.open(order["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.chdir(order["folder"])
    os.environ.update(order["environment"])
    sys.argv = order["command"]
    status = keep(connection.fileno(), run, lambda pid: connection.sendall(b"%d\n" % pid))
    connection.sendall(b"%d\n" % status)


def main(module: str, address: Path) -> None:
    owner = os.getppid()
    gc.disable()  # nothing that is imported is garbage, and looking for it takes seconds
    program = importlib.import_module(module)
    program.preload()
    gc.freeze()
    gc.enable()
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"{address}.new")
    listener.listen()
    Path(f"{address}.new").replace(address)  # it appears only once it accepts connections
    keepers: set[int] = set()
    last_busy = time.monotonic()
    while time.monotonic() - last_busy < _IDLE_SECONDS and os.getppid() == owner:  # Ray kills our keeper outright
        if select.select([listener], [], [], 0.5)[0]:
            connection, _ = listener.accept()
            if (keeper := os.fork()) == 0:
                try:
                    os.setsid()  # it must outlive this process, to end the program's group
                    listener.close()
                    _serve(connection, program.run_program)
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
    main(sys.argv[1], Path(sys.argv[2]))
