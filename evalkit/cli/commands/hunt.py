from typing import Annotated, Any

import typer

from evalkit.cli import options
from evalkit.core import EXIT_STATUS, InputError, listed, suggestion

_MODELS = "A model, or `all`. May be repeated. By default, glm; with --against, those that the change concerns."
_AGAINST = "A build, unpatched, to compare with. The hunt reports only what gets worse."


@options.with_settings("build", "patches", "backend", "frontend", "spec", "options")
def command(
    model: Annotated[list[str] | None, typer.Option(help=_MODELS)] = None,
    against: Annotated[str | None, typer.Option(help=_AGAINST)] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same findings.")] = 0,
    examples: Annotated[
        int | None, typer.Option(min=1, max=1_000_000, help="Turns for each model. Without --minutes, 500.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(min=0.01, help="The time to search, for each model.")] = None,
    stop_after: Annotated[int | None, typer.Option(min=1, help="Stops a model's hunt at this many causes.")] = None,
    without: Annotated[list[str] | None, typer.Option(help="A twist or a group to leave out. May be repeated.")] = None,
    first_bad: Annotated[bool, typer.Option(help="Bisects the findings in a release, which installs others.")] = True,
    since: Annotated[str, typer.Option(help="The oldest release to bisect from.")] = "0.17",
    jobs: options.Jobs = None,
    executor: options.Executor = "local",
    out: options.Out = None,
    **settings: Any,
) -> None:
    """Look for new faults with generated turns. Exits 1 if it finds any, and writes each to cases/ in --out."""
    from evalkit.core.progress import say
    from evalkit.jobs.hunt.family import Order
    from evalkit.jobs.hunt.hunting import catalog_families, families_for, hunt
    from evalkit.jobs.hunt.wording import summary_lines
    from evalkit.pages.text import printable
    from evalkit.running.sweeps.sweep import check_executor
    from evalkit.servers.backends import backend_of
    from evalkit.servers.cells import make_cell
    from evalkit.servers.coverage.changes import Change
    from evalkit.sources.turns.twists import twist_names

    def order_for(model: str) -> Order:
        cell = make_cell(None, "settings", **settings | {"model": model})
        if not backend_of(cell).follows_scripts:
            raise InputError(f"backend: a hunt scripts its turns, which the {cell.backend} backend does not follow")
        baseline = make_cell(None, "--against", **dict(cell) | {"build": against, "patches": ()}) if against else None
        return Order(
            cell, baseline, seed, examples or (None if minutes else 500), minutes, stop_after, (*(without or ()),)
        )

    check_executor(executor, jobs)
    for name in set(without or ()) - set(twist_names()):
        raise InputError(f"--without: there is no twist or group {name!r}{suggestion(name, twist_names())}")
    models = [each for name in model or ["glm"] for each in (catalog_families() if name == "all" else [name])]
    orders = [order_for(name) for name in dict.fromkeys(models)]
    if not model and (baseline := orders[0].baseline):
        families = families_for(Change.from_cell(baseline, orders[0].cell), orders[0].cell)
        say(f"Hunting in {listed(families, most=20)}, which the change concerns")
        orders = [order_for(name) for name in families]
    out = out or options.new_results_path("hunt")
    summary = hunt(orders, out, since=since if first_bad else None, executor=executor, jobs=jobs)
    print("\n".join(map(printable, summary_lines(summary, out))).lstrip("\n"))
    raise typer.Exit(EXIT_STATUS[summary.verdict])
