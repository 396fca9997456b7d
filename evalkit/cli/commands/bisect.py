import shlex
from typing import Annotated, Any

import typer

import evalkit
from evalkit.cli import options
from evalkit.core import AXES, EXIT_STATUS

_NO_CHANGE = 1


@options.with_settings(*AXES, *options.TRIAL_SETTINGS, without=("build", "url", "served_model", "allow_crashes"))
def command(
    case: Annotated[str, typer.Argument(help="A catalog name, a file, a folder or suite:NAME.")],
    start: Annotated[str, typer.Option("--from", help="A release, or a checkout's commit as PATH@REV.")],
    end: Annotated[str, typer.Option("--to", help="The other end. A checkout's path alone is its working tree.")],
    repeat: Annotated[
        int | None,
        typer.Option(
            help="How many times to send each case to each build. By default once for a script; with real weights, "
            "often enough to catch a fault that shows only some of the time."
        ),
    ] = None,
    limit: options.Limit = None,
    out: options.Out = None,
    **settings: Any,
) -> None:
    """Find the first build whose verdict differs from --from's, and print it as the last line.

    Exits 0 if one is found, 1 if both ends agree, 2 on error, and 125 if builds that cannot run leave it open.
    """
    from evalkit.pages.text import printable

    folder = out or options.new_results_path("bisect")
    search = evalkit.bisect(case, start, end, repeat=repeat, limit=limit, out=folder, **settings)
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
        raise typer.Exit(EXIT_STATUS["inconclusive"] if search.untestable or search.may_be_chance else 0)
    broken_end = next((step for step in search.steps if not step.tells), None)
    raise typer.Exit(EXIT_STATUS[broken_end.verdict] if broken_end else _NO_CHANGE)
