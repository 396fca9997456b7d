"""From a cell to its server."""

from pathlib import Path

from evalkit.backends import cpu, scripted
from evalkit.backends.native import launching as native
from evalkit.backends.serving.local import LocalServer
from evalkit.backends.url import RemoteServer
from evalkit.core.cell import Cell

Server = LocalServer | RemoteServer
_PREPARE = {"scripted": scripted.prepare, "cpu": cpu.prepare, "native": native.prepare}


def local_server(cell: Cell, log: Path | None = None, port: int = 0) -> LocalServer:
    """Installs what the cell needs. The server starts when its `with` block is entered."""
    return LocalServer(_PREPARE[cell.backend](cell), log, port)


def server_for(cell: Cell, log: Path | None = None, port: int = 0) -> Server:
    return RemoteServer(cell) if cell.backend == "url" else local_server(cell, log, port)
