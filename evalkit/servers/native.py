from evalkit.servers.cell import Cell
from evalkit.servers.launch import Launch


def prepare(cell: Cell) -> Launch:
    raise NotImplementedError
