import contextlib
import time
from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import options
from evalkit.core.errors import EvalkitError, InputError


def command(
    model: Annotated[str, typer.Option(help="A model profile, by name or path.")],
    build: options.Build = None,
    patch: options.Patches = None,
    backend: options.Backend = None,
    hardware: options.Hardware = None,
    spec: options.Spec = 0,
    spec_method: options.SpecMethod = None,
    option: options.ServerOptions = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 takes a free one.")] = 8000,
    log: Annotated[Path | None, typer.Option(help="Where to keep the server's log.")] = None,
    dry_run: options.DryRun = False,
) -> None:
    """Start one server, and keep it until interrupted."""
    from evalkit.backends.protocol import local_server
    from evalkit.backends.serving.dry_run import describe
    from evalkit.backends.serving.logs import exception_of
    from evalkit.core.cell import make_cell
    from evalkit.paths import cache_root
    from evalkit.progress import say

    if backend == "url":
        raise InputError("the url backend is for a server that already runs; there is nothing to start")
    cell = make_cell(
        build=build,
        model=model,
        patches=patch,
        backend=backend,
        hardware=hardware,
        spec=spec,
        spec_method=spec_method,
        options=options.parse_server_options(option),
    )
    if dry_run:
        print(describe(cell, port))
        return
    log = log or cache_root() / "logs" / f"{options.new_results_path('serve').name}.log"
    prepared = local_server(cell, log, port)
    say(f"Starting {cell.label} (log: {log})")
    with contextlib.suppress(KeyboardInterrupt), prepared as server:
        print(
            f"Serving {server.model_name} ({cell.backend} backend) at {server.base_url}/v1; Ctrl-C stops it", flush=True
        )
        while server.is_running():
            time.sleep(0.2)
        raise EvalkitError(f"the server died: {exception_of(server.death_traceback()) or f'see {log}'}")
