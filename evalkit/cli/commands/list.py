from enum import StrEnum
from typing import Annotated

import typer


class Kind(StrEnum):
    CASES = "cases"
    SUITES = "suites"
    PATCHES = "patches"
    MODELS = "models"
    SWEEPS = "sweeps"
    HARDWARE = "hardware"
    BUILDS = "builds"
    BACKENDS = "backends"
    CHECKS = "checks"


def command(kind: Annotated[Kind | None, typer.Argument(help="Left out, all of them.")] = None) -> None:
    """List the catalog, the builds that are installed, the backends or the checks."""
    from evalkit import suites
    from evalkit.backends import BACKENDS
    from evalkit.builds.resolve import cached_builds
    from evalkit.checks import CHECKS
    from evalkit.formats import catalog_files, read_document

    for each in [kind] if kind else Kind:
        if each == Kind.BUILDS:
            titles = dict.fromkeys(cached_builds(), "")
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
