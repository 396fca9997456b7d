from enum import StrEnum
from typing import Annotated

import typer


class Kind(StrEnum):
    CASES = "cases"
    SUITES = "suites"
    PATCHES = "patches"
    MODELS = "models"
    RECIPES = "recipes"
    PARSERS = "parsers"
    SWEEPS = "sweeps"
    HARDWARE = "hardware"
    BUILDS = "builds"
    BACKENDS = "backends"
    CHECKS = "checks"


def command(
    kind: Annotated[Kind | None, typer.Argument(help="Left out, all of them.")] = None,
    build: Annotated[
        str | None,
        typer.Option(help="The cases that fail on this release; or its parsers or recipes."),
    ] = None,
    model: Annotated[str | None, typer.Option(help="The cases that share a parser with this model.")] = None,
) -> None:
    """List the catalog, the parsers that it does not cover, the installed builds, the backends or the checks."""
    from evalkit.checks import CHECKS
    from evalkit.formats import catalog_files, read_document
    from evalkit.servers.backends import BACKENDS
    from evalkit.servers.builds.resolve import cached_builds
    from evalkit.sources import suites

    for each in [kind] if kind else [each for each in Kind if each != Kind.RECIPES]:  # those take a download
        if each == Kind.BUILDS:
            titles = dict.fromkeys(cached_builds(), "")
        elif each == Kind.RECIPES:
            titles = _recipes(build)
        elif each == Kind.PARSERS:
            titles = _uncovered_parsers(build)
        elif each == Kind.CASES and (build or model):
            titles = _cases(model, build)
        elif each == Kind.BACKENDS:
            titles = {name: backend.evidence for name, backend in BACKENDS.items()}
        elif each == Kind.CHECKS:
            titles = {name: check.fails_when for name, check in CHECKS.items()}
        elif each == Kind.SUITES:
            titles = {suites.PREFIX + name: title for name, title in suites.TITLES.items()}
        else:
            titles = {name: read_document(path).get("title", "") for name, path in catalog_files(each).items()}
        if not kind:
            print(f"{each}:")
        width = max(map(len, titles), default=0)
        for name, title in titles.items():
            print(f"{'' if kind else '  '}{name:<{width}}  {title}".rstrip())


def _cases(model: str | None, build: str | None) -> dict[str, str]:
    from evalkit.sources.catalog_bugs import catalog_cases

    return {case.id: case.title for case in catalog_cases(model, build)}


def _recipes(build: str | None) -> dict[str, str]:
    from evalkit.models.sources.recipes import PREFIX, recipes_in
    from evalkit.servers.builds.recipes import recipes_root
    from evalkit.servers.builds.resolve import resolve_build

    return {PREFIX + name: "" for name in recipes_in(recipes_root(build and resolve_build(build)))}


def _uncovered_parsers(name: str | None) -> dict[str, str]:
    from evalkit.servers.builds.releases import installed_releases
    from evalkit.servers.builds.resolve import ensure_build
    from evalkit.servers.serving.parser_coverage import parser_coverage

    if not (name := name or str(max(installed_releases(), default=""))):
        return {"No build is installed; --build names one.": ""}
    build, lines = ensure_build(name), {}
    for option, count, uncovered in parser_coverage(build):
        lines[f"--{option}"] = f"{count - len(uncovered)} of the {count} in vLLM {build.version} have a profile"
        lines |= {f"--{option} {names}": f"No profile. {reason}" for names, reason in uncovered.items()}
    return lines
