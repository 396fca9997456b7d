from pathlib import Path
from typing import Annotated, Any

import typer

import evalkit


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    case: Annotated[str, typer.Argument(help="The id or the file of a case that failed there.")],
    out: Annotated[Path | None, typer.Option(help="The folder to write to. By default, DIR/issue.")] = None,
    build: Annotated[str | None, typer.Option(help="The build to report. By default, the newest that fails.")] = None,
    model: Annotated[str | None, typer.Option(help="The model to report, if the case failed on several.")] = None,
    frontend: Annotated[str | None, typer.Option(help="The front end to report, if the case failed on both.")] = None,
    shrink: Annotated[
        bool | None, typer.Option(help="Starts the server again to cut the case down. By default, if no GPU is needed.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="The deployment to shrink a failure of the url backend on.")] = None,
    withhold_prompts: Annotated[bool, typer.Option("--withhold-prompts", help="Leaves the prompts out.")] = False,
    replace_texts: Annotated[bool, typer.Option(help="Replaces the words of a case that came from a log.")] = True,
    explain: Annotated[
        bool | None,
        typer.Option(help="Looks for suspect lines, and tests the parser alone. By default, if it shrinks."),
    ] = None,
) -> None:
    """Draft an upstream issue for a failing case, with a stand-alone repro.py. Posts nothing."""
    keys: dict[str, Any] = {"withhold_prompts": withhold_prompts, "replace_texts": replace_texts, "explain": explain}
    print(
        evalkit.write_issue(
            folder, case, out, build=build, model=model, frontend=frontend, shrink=shrink, url=url, **keys
        )
    )
