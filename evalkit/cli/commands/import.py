from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import options
from evalkit.core import counted

_MOST_NAMED = 50


def command(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Logs or folders of them, batch files, curl commands or bodies."),
    ],
    model: options.Model,
    out: Annotated[Path, typer.Option(help="The folder to write the cases to.")],
    text: Annotated[
        Path | None, typer.Option(help="A file with what the model wrote for the one request, markers and all.")
    ] = None,
    field: options.Fields = None,
) -> None:
    """Make cases from requests and their replies. A record that cannot be read is named, and the others go on."""
    from evalkit.core.progress import say
    from evalkit.core.redaction import redact
    from evalkit.formats import read_text
    from evalkit.pages.text import printable
    from evalkit.sources.traffic.importing import import_logs

    written = read_text(text).removesuffix("\n") if text else None
    imported = import_logs(files, model, out, written, options.parse_fields(field))
    unreadable = imported.unreadable
    for each in unreadable[:_MOST_NAMED]:
        say(printable(redact(f"{each.place}: {each.why}")))
    if rest := unreadable[_MOST_NAMED:]:
        say(printable(redact(f"And {', '.join(f'{e.place.file.name}:{e.place.number}' for e in rest)}")))
    print(f"Wrote {counted(len(imported.ids), 'case')} for {counted(imported.requests, 'request')} to {out}")
    if imported.without_reply:
        print(f"{imported.without_reply:,} had no logged reply, so one is made up when they run")
    if unreadable:
        print(f"{counted(len(unreadable), 'record')} could not be read")
    for why, count in imported.other.items():
        print(f"Left out, {count:,}: {why}")
    for note in imported.notes:
        print(printable(redact(note)))
