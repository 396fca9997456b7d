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
    capture: Annotated[
        Path | None, typer.Option(help="Logs the requests and replies, as `evalkit capture` does.")
    ] = None,
    dry_run: options.DryRun = False,
    **settings: Any,
) -> None:
    """Start one server, and keep it until interrupted."""
    from evalkit.core.paths import cache_root
    from evalkit.core.progress import say
    from evalkit.core.scratch import scratch_folder
    from evalkit.running.playing.player import cell_for, playing
    from evalkit.servers.backends import backend_for
    from evalkit.servers.cells import describe, make_cell
    from evalkit.servers.serving.logs import exception_of
    from evalkit.sources.loading import load_cases
    from evalkit.sources.traffic.proxy import capture as capturing

    if not (backend := backend_for(settings)).starts_server:
        raise InputError(f"the {backend.name} backend is for a server that already runs; there is nothing to start")
    cell = make_cell(model=model, **settings)
    played = load_cases(play, model=cell.model) if play else []
    cell = cell_for(cell, played)
    if dry_run:
        print(describe(cell, port))
        return
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        if not log and (capture or any(case.is_from_log for case in played)):  # an error in it may quote a request
            log = stack.enter_context(scratch_folder()) / "server.log"
        log = log or cache_root() / "logs" / f"{options.new_results_path('serve').name}.log"
        say(f"Starting {cell.label} (log: {log})")
        server, _ = served = stack.enter_context(playing(cell, played, log, 0 if capture else port))
        proxy = stack.enter_context(capturing(served.base_url, capture, port)) if capture else None
        url = f"{(proxy or served).base_url}/v1"
        print(f"Serving {server.model_name} ({backend.name} backend) at {url}; Ctrl-C stops it", flush=True)
        while server.is_running():
            if proxy and proxy.failure:
                raise proxy.failure
            time.sleep(0.2)
        raise EvalkitError(f"the server died: {exception_of(server.post_mortem().traceback) or f'see {log}'}")
