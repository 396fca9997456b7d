from typing import Annotated, Any

import typer

from evalkit.cli import options
from evalkit.core import EXIT_STATUS, InputError


@options.with_settings("build", "patches", "model", "backend", "spec", "options")
def command(
    against: Annotated[
        str | None, typer.Option(help="A build, unpatched, to compare with: only what it gets right is reported.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same findings.")] = 0,
    examples: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many turns to generate.")] = 500,
    stop_after: Annotated[int | None, typer.Option(min=1, help="Stops once this many causes are found.")] = None,
    out: options.Out = None,
    **settings: Any,
) -> None:
    """Look for new faults with generated turns. Exits 1 if it finds any, and writes each to cases/ in --out."""
    from evalkit.backends import backend_of
    from evalkit.cli.output import printable
    from evalkit.hunt.findings import CASES_FOLDER
    from evalkit.hunt.hunting import hunt
    from evalkit.running.cells import make_cell

    cell = make_cell(None, "settings", **{"model": "glm"} | settings)
    if not backend_of(cell).follows_scripts:
        raise InputError(f"backend: a hunt scripts its turns, which the {cell.backend} backend does not follow")
    baseline = make_cell(None, "--against", **dict(cell) | {"build": against, "patches": ()}) if against else None
    out = out or options.new_results_path("hunt")
    summary = hunt(cell, out, seed=seed, examples=examples, baseline=baseline, stop_after=stop_after)
    for finding in summary.findings:
        where = out / CASES_FOLDER / f"{finding.id}.yaml" if finding.confirmed else "not repeated on a fresh server"
        print(f"{finding.title}\n    {printable(finding.reason)}\n    {where}")
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.verdicts.items())
    print(f"\nFindings: {len(summary.confirmed)}. Examples: {counts}. Backend: {cell.backend}.")
    for reason, count in summary.not_judged.items():
        print(f"Not judged, {count:,}: {printable(reason)}")
    print(f"Results: {out}")
    raise typer.Exit(EXIT_STATUS[summary.verdict])
