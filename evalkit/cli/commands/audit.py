from pathlib import Path
from typing import Annotated, Any

import typer

import evalkit
from evalkit.cli import options
from evalkit.core import EXIT_STATUS


@options.with_settings("frontend", "spec", "options")
def command(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Anything that `evalkit import` reads.")],
    model: options.Model,
    start: Annotated[
        str | None, typer.Option("--from", help="The build that you run today. By default, that of the model's image.")
    ] = None,
    end: Annotated[
        list[str] | None, typer.Option("--to", help="A build, or a range such as 0.32.0..latest. May be repeated.")
    ] = None,
    to_model: Annotated[str | None, typer.Option(help="The new side's own serve line or file.")] = None,
    to_frontend: Annotated[str | None, typer.Option(help="The new side's front end: python, rust or auto.")] = None,
    out: options.Out = None,
    patch: Annotated[list[str] | None, typer.Option(help="A patch for the builds of --to. May be repeated.")] = None,
    served_model: Annotated[str | None, typer.Option(help="Takes only the requests that ask for this model.")] = None,
    field: options.Fields = None,
    show_text: options.ShowText = False,
    replay_all: Annotated[
        bool, typer.Option("--all", help="Replays every request, not a sample of each group.")
    ] = False,
    known_bugs: Annotated[bool, typer.Option(help="Runs the catalog's bugs under this model and its flags.")] = True,
    remedies: Annotated[bool, typer.Option(help="Tries what could mend each cause.")] = True,
    jobs: options.Jobs = None,
    executor: options.Executor = "local",
    **settings: Any,
) -> None:
    """Is an upgrade safe for your traffic? Exits 1 if a request gets worse, changes or is at risk, else 125 if one
    was not judged or contradicts the log. The same --out resumes.
    """
    found = evalkit.audit(
        logs,
        model,
        start,
        end or (),
        to_model=to_model,
        to_frontend=to_frontend,
        remedies=remedies,
        out=out or options.new_results_path("audit"),
        patches=patch or (),
        served_model=served_model,
        fields=options.parse_fields(field),
        show_text=show_text,
        replay_all=replay_all,
        known_bugs=known_bugs,
        jobs=jobs,
        executor=executor,
        **settings,
    )
    print(f"{found}\nThe page: {found.path / 'audit.html'}")
    raise typer.Exit(EXIT_STATUS[found.verdict])
