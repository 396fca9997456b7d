from typing import Annotated, Any

import typer

from evalkit.cli import options
from evalkit.core import AXES, EXIT_STATUS


@options.with_settings(*AXES, *options.TRIAL_SETTINGS)
def command(
    cases: Annotated[list[str], typer.Argument(metavar="CASE...", help="Catalog names, files, folders or suite:NAME.")],
    limit: options.Limit = None,
    out: options.Out = None,
    dry_run: options.DryRun = False,
    **settings: Any,
) -> None:
    """Run cases on one build. Exits 0 on pass, 1 on fail, 2 on error, and 125 if nothing could be told."""
    from evalkit.api import plan_run, run
    from evalkit.cli.output import print_suite_rates, print_verdicts
    from evalkit.servers.cells import describe

    if dry_run:
        print("\n\n".join(describe(plan.cell) for plan in plan_run(cases, limit, settings)))
        return
    results = run(cases, limit=limit, out=out or options.new_results_path("run"), **settings)
    print_verdicts(results)
    print_suite_rates(results)
    print(f"Results: {results.path}")
    raise typer.Exit(EXIT_STATUS[results.verdict])
