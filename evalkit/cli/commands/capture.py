import contextlib
import time
from pathlib import Path
from typing import Annotated

import typer

from evalkit.core import counted


def command(
    url: Annotated[str, typer.Option(help="The server to pass requests on to.")],
    out: Annotated[Path, typer.Option(help="The log to write. An earlier capture there is added to.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 takes a free one.")] = 8001,
) -> None:
    """Log a client's traffic for an audit, as a proxy, until interrupted. No header is written."""
    from evalkit.sources.traffic.proxy import capture

    with capture(url, out, port) as proxy, contextlib.suppress(KeyboardInterrupt):
        print(f"Point your client at {proxy.base_url}/v1; Ctrl-C stops the capture", flush=True)
        while not proxy.failure:
            time.sleep(0.2)
    print(f"Wrote {counted(proxy.file.count, 'request')} to {out}")
