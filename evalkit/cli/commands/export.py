import json
import signal
from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    full: Annotated[
        bool, typer.Option("--full", help="Adds each trial's requests, replies, deltas, trace and provenance.")
    ] = False,
) -> None:
    """Write a results folder as JSON Lines, one row a trial."""
    from evalkit.core.store.folder import ResultsFolder

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` is no error
    results = ResultsFolder(folder)
    for key in results.cell_keys():
        runs = results.cell_record(key)["runs"]
        for row in results.rows([key]):
            more = {**results.detail(row), "provenance": runs[row.run]} if full else {}
            print(json.dumps(row.exported() | more))
