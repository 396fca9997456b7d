from typing import Annotated

import typer

import evalkit
from evalkit.cli import options
from evalkit.core import EXIT_STATUS, Axes


def command(
    build: Annotated[str, typer.Option(help=Axes.model_fields["build"].description)],
    recipes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RECIPE]...", help="ORG/NAME, as `evalkit list recipes` has it. By default, all."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(help="The build to compare with, or none. By default, the release before.")
    ] = None,
    frontend: Annotated[str | None, typer.Option(help="python or rust. By default, both.")] = None,
    out: options.Out = None,
    jobs: options.Jobs = None,
    executor: options.Executor = "local",
) -> None:
    """Does each model work on this build, served as vLLM's recipes recommend? Exits 1 if a fault is new, else 125 if
    something that passed is no longer judged. The same --out resumes.
    """
    out = out or options.new_results_path("board")
    found = evalkit.board(recipes or (), build, since=since, frontend=frontend, out=out, jobs=jobs, executor=executor)
    print(f"{found}\nThe page: {found.page}")
    raise typer.Exit(EXIT_STATUS[found.verdict])
