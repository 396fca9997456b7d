import contextlib
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from evalkit.cli import options
from evalkit.core import AXES, EvalkitError, InputError


@options.with_settings(*AXES, without=("url", "served_model"))
def command(
    model: Annotated[str, typer.Option(help="A model profile, by name or path.")],
    play: Annotated[
        list[str] | None, typer.Argument(metavar="[CASE|LOG]...", help="Their scripts answer any client's requests.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 takes a free one.")] = 8000,
    log: Annotated[Path | None, typer.Option(help="Where to keep the server's log.")] = None,
    dry_run: options.DryRun = False,
    **settings: Any,
) -> None:
    """Start one server, and keep it until interrupted."""
    from evalkit.core.paths import cache_root
    from evalkit.core.progress import say
    from evalkit.running.playing.player import cell_for, playing
    from evalkit.servers.backends import backend_for
    from evalkit.servers.cells import describe, make_cell
    from evalkit.servers.serving.logs import exception_of
    from evalkit.sources.loading import load_cases

    if not (backend := backend_for(settings)).starts_server:
        raise InputError(f"the {backend.name} backend is for a server that already runs; there is nothing to start")
    cell = make_cell(model=model, **settings)
    played = load_cases(play, model=cell.model) if play else []
    cell = cell_for(cell, played)
    if dry_run:
        print(describe(cell, port))
        return
    log = log or cache_root() / "logs" / f"{options.new_results_path('serve').name}.log"
    say(f"Starting {cell.label} (log: {log})")
    with contextlib.suppress(KeyboardInterrupt), playing(cell, played, log, port) as server:
        print(f"Serving {server.model_name} ({backend.name} backend) at {server.api_url}; Ctrl-C stops it", flush=True)
        while server.is_running():
            time.sleep(0.2)
        raise EvalkitError(f"the server died: {exception_of(server.post_mortem().traceback) or f'see {log}'}")
