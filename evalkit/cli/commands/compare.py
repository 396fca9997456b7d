from pathlib import Path
from typing import Annotated

import typer

import evalkit
from evalkit.core import EXIT_STATUS, InputError

_MOST_FLIPS = 50
_Where = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Takes a part of that run. May be repeated.")
]


def _opened(folder: Path, conditions: list[str] | None) -> "evalkit.Results":
    from evalkit.analysis.grouping import grouping

    results = evalkit.load(folder)
    for condition in conditions or []:
        column, _, text = condition.partition("=")
        values = {str(value).lower(): value for value in results.summary[grouping(results.summary, column)[0]].unique()}
        if text.lower() not in values:
            raise InputError(f"{folder}: no trial has {condition}; there is {', '.join(list(values)[:10])}")
        results = results.where(**{column: values[text.lower()]})
    return results


def command(
    a: Annotated[Path, typer.Argument(metavar="A", help="The baseline's results folder.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="The candidate's results folder.")],
    by: Annotated[list[str] | None, typer.Option(help="Also tests each value of this column. May be repeated.")] = None,
    alpha: Annotated[float, typer.Option(help="The chance of any false alarm, on real weights.")] = 0.05,
    strict: Annotated[bool, typer.Option("--strict", help="One worse case is a regression, as on a script.")] = False,
    varied: Annotated[
        list[str] | None, typer.Option(help="A setting that is meant to differ, such as build. May be repeated.")
    ] = None,
    where_a: _Where = None,
    where_b: _Where = None,
    junit: Annotated[Path | None, typer.Option(help="Writes JUnit XML to this file.")] = None,
) -> None:
    """Compare two runs case by case. Exits 1 on a regression, 2 on errors, and 125 if it cannot tell."""
    from evalkit.analysis.compare.junit import describe_group, write_junit
    from evalkit.core.progress import say
    from evalkit.pages.text import printable

    found = evalkit.compare(
        _opened(a, where_a), _opened(b, where_b), by=by, alpha=alpha, strict=strict, varied=varied or ()
    )
    if junit:
        write_junit(found, junit)
    for warning in found.warnings:
        say(printable(f"Warning: {warning}"))
    for servers, groups in found.groups.groupby("servers", sort=False):
        print(printable(str(servers)))
        for line in groups.to_dict("records"):
            print(printable(f"  {line['group']}: {line['finding']}: {describe_group(line)}"))
        flips = found.flips[found.flips["servers"] == servers]
        for line in flips.head(_MOST_FLIPS).to_dict("records"):
            print(printable(f"    {line['change']:<7}{line['case']} ({line['a']} → {line['b']}): {line['why']}"))
        if len(flips) > _MOST_FLIPS:
            print(f"    ... and {len(flips) - _MOST_FLIPS:,} more; --junit lists every case")
    print(f"\n{found.note}\n{found.conclusion}")
    raise typer.Exit(EXIT_STATUS[found.verdict])
