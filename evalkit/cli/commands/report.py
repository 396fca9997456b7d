from pathlib import Path
from typing import Annotated

import typer

import evalkit
from evalkit.cli import options


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    out: Annotated[Path | None, typer.Option(help="The folder to write to. By default, DIR.")] = None,
    withhold_prompts: Annotated[
        bool, typer.Option("--withhold-prompts", help="Leaves the prompts and the notebooks out.")
    ] = False,
    show_text: options.ShowText = False,
) -> None:
    """Write report.html, which works offline, and the same as Markdown, figures and CSV."""
    print(evalkit.write_report(folder, out, withhold_prompts=withhold_prompts, show_text=show_text))
