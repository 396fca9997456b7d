from typing import Annotated, Any

import typer

from evalkit.cli import options
from evalkit.core.verdicts import EXIT_STATUS


def command(
    cases: Annotated[list[str], typer.Argument(metavar="CASE...", help="Catalog names, files, folders or suite:NAME.")],
    build: options.Build = None,
    patch: options.Patches = None,
    model: options.Model = None,
    backend: options.Backend = None,
    url: options.Url = None,
    served_model: options.ServedModel = None,
    hardware: options.Hardware = None,
    spec: options.Spec = 0,
    spec_method: options.SpecMethod = None,
    option: options.ServerOptions = None,
    repeat: options.Repeat = 1,
    seed: options.Seed = 0,
    limit: options.Limit = None,
    concurrency: options.Concurrency = 1,
    timeout: options.Timeout = 300,
    allow_crashes: options.AllowCrashes = False,
    out: options.Out = None,
    dry_run: options.DryRun = False,
) -> None:
    """Run cases on one build. Exits 0 on pass, 1 on fail, 2 on error, and 125 if nothing could be told."""
    cell: dict[str, Any] = {
        "build": build,
        "patches": patch or [],
        "model": model,
        "backend": backend,
        "url": url,
        "served_model": served_model,
        "hardware": hardware,
        "spec": spec,
        "spec_method": spec_method,
        "options": options.parse_server_options(option),
    }
    if dry_run:
        from evalkit.backends.serving.dry_run import describe
        from evalkit.running.loading import load_cases
        from evalkit.running.plan import assign

        loaded = load_cases(cases, limit=limit, seed=seed, model=model)
        print("\n\n".join(describe(each.cell) for each in assign(loaded, cell)))
        return
    from evalkit.api import run
    from evalkit.cli.output import print_suite_rates, print_verdicts

    results = run(
        cases,
        **cell,
        repeat=repeat,
        seed=seed,
        limit=limit,
        concurrency=concurrency,
        timeout=timeout,
        allow_crashes=allow_crashes,
        out=out or options.new_results_path("run"),
    )
    print_verdicts(results)
    print_suite_rates(results)
    print(f"Results: {results.path}")
    raise typer.Exit(EXIT_STATUS[results.verdict])
