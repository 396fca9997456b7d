import shlex
from typing import Annotated

import typer

from evalkit.cli import options
from evalkit.core.verdicts import EXIT_STATUS

_NO_CHANGE = 1


def command(
    case: Annotated[str, typer.Argument(help="A catalog name, a file, a folder or suite:NAME.")],
    start: Annotated[str, typer.Option("--from", help="A release, or a checkout's commit as PATH@REV.")],
    end: Annotated[str, typer.Option("--to", help="The other end. A checkout's path alone is its working tree.")],
    patch: options.Patches = None,
    model: options.Model = None,
    backend: options.Backend = None,
    hardware: options.Hardware = None,
    spec: options.Spec = 0,
    spec_method: options.SpecMethod = None,
    option: options.ServerOptions = None,
    repeat: Annotated[
        int | None,
        typer.Option(help="Sends on each build. By default 1 if scripted, else enough for the fault's rate."),
    ] = None,
    seed: options.Seed = 0,
    limit: options.Limit = None,
    concurrency: options.Concurrency = 1,
    timeout: options.Timeout = 300,
    out: options.Out = None,
) -> None:
    """Find the first build whose verdict differs from --from's, and print it as the last line.

    Exits 0 if one is found, 1 if both ends agree, 2 on error, and 125 if builds that cannot run leave it open.
    """
    from evalkit.api import bisect
    from evalkit.cli.output import printable

    search = bisect(
        case,
        start,
        end,
        patches=patch or [],
        model=model,
        backend=backend,
        hardware=hardware,
        spec=spec,
        spec_method=spec_method,
        options=options.parse_server_options(option),
        repeat=repeat,
        seed=seed,
        limit=limit,
        concurrency=concurrency,
        timeout=timeout,
        out=out or options.new_results_path("bisect"),
    )
    if not out:  # the current folder may be the checkout under test, whose status must stay clean
        (search.path / ".gitignore").write_text("*\n")
    width = max(len(step.label) for step in search.steps)
    for step in sorted(search.steps, key=lambda step: step.position):
        skipped = "" if step.tells else "skipped: "
        print(printable(f"{step.label:<{width}}  {step.outcome:<12}  {skipped}{step.reason}".rstrip()))
    print(f"\n{search.note}\nResults: {search.path}\n{printable(search.summary)}")
    if search.swapped:
        print(f"To tell which is the cause, run it on {' and on '.join(map(shlex.quote, search.swapped))}.")
    if search.first_different:
        print(search.first_different)
        raise typer.Exit(EXIT_STATUS["inconclusive"] if search.untestable else 0)
    broken_end = next((step for step in search.steps if not step.tells), None)
    raise typer.Exit(EXIT_STATUS[broken_end.verdict] if broken_end else _NO_CHANGE)
