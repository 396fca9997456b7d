"""A process that imports evalkit and ipykernel once, and forks a fresh kernel for each connection.

It runs no notebook itself, so one kernel leaves nothing behind for the next. The connection is the
kernel's lifeline. Usage: `python -m evalkit.sweeps.kernel_host SOCKET`.
"""

import gc
import importlib
import json
import os
import socketserver
import sys
from pathlib import Path

from evalkit.processes.keeper import keep

_PRELOADED = ("ipykernel.kernelapp", "ipykernel.ipkernel", "jedi", "evalkit.api", "openai.resources")


def _run_kernel() -> None:
    from ipykernel.kernelapp import launch_new_instance

    sys.path.insert(0, "")  # as in any notebook, modules in the current folder can be imported
    launch_new_instance()


class _KernelKeeper(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        os.setsid()  # it must outlive the host, to end the kernel's group
        order = json.loads(self.rfile.readline())
        log = os.open(order["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        os.dup2(log, 1)
        os.dup2(log, 2)
        os.environ.update(order["environment"])
        sys.argv = ["ipykernel_launcher", *order["arguments"]]
        status = keep(self.connection.fileno(), _run_kernel)
        self.wfile.write(b"%d\n" % status)


class _Host(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = sys.maxsize
    keeper = os.getppid()

    def service_actions(self) -> None:
        super().service_actions()
        if os.getppid() != self.keeper:  # Ray kills a worker's children outright
            sys.exit()

    def finish_request(self, request: object, client_address: object) -> None:
        self.socket.close()  # in the child: once the host has gone, connecting must fail
        _KernelKeeper(request, client_address, self)  # type: ignore[arg-type]


def main(address: str) -> None:
    host = _Host(f"{address}.new", _KernelKeeper)
    gc.disable()  # nothing that is imported is garbage
    for name in _PRELOADED:
        importlib.import_module(name)
    gc.freeze()
    gc.enable()
    Path(f"{address}.new").replace(address)  # it appears only once it answers
    host.serve_forever()


if __name__ == "__main__":
    main(sys.argv[1])
