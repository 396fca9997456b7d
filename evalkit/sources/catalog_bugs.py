"""Which of the catalog's cases concern a model or a build."""

import csv
import functools
from typing import Any

from packaging.version import InvalidVersion, Version

from evalkit.core import Cell, InputError, merge_options
from evalkit.core.paths import VERDICTS
from evalkit.core.progress import say
from evalkit.formats import Case, catalog_files, locate, read_document
from evalkit.models.profile import load_model
from evalkit.models.sources.documents import PARSER_OPTIONS
from evalkit.servers.backends import backend_of
from evalkit.servers.cells import make_cell
from evalkit.sources.loading import load_cases

Parsers = set[tuple[str, str]]  # each with its option


@functools.cache
def conformance_cases() -> list[Case]:
    """The matrix's: those that a script can show, with no sampler."""
    sweep = locate("sweeps", "matrix")
    return load_cases(read_document(sweep)["cases"], beside=sweep.parent)


@functools.cache
def named_parsers(model: str) -> Parsers:
    options = load_model(model).options
    return {(name, str(options[name])) for name in PARSER_OPTIONS if name in options}


def parsers_of(cell: Cell) -> Parsers:
    """Where a profile leaves the choice to evalkit, that takes the build."""
    backend, options = backend_of(cell), load_model(cell.model).options | cell.options
    is_open = load_model(cell.model).detect_parsers and not options.keys() & PARSER_OPTIONS
    if is_open and cell.build and backend.has_own_worker:
        options = backend.launch(cell).options
    return {(name, str(options[name])) for name in PARSER_OPTIONS if options.get(name)}


def pinned_parsers(cell: Cell) -> dict[str, Any]:
    """The options that hold evalkit's own choice of parsers, so that another build is not blamed for another choice."""
    chosen = parsers_of(cell) if load_model(cell.model).detect_parsers else set()
    options: dict[str, Any] = dict(sorted(chosen))
    return options | ({"enable-auto-tool-choice": True} if "tool-call-parser" in options else {})


def shares_parser(case: Case, model: str, parsers: Parsers) -> bool:
    return case.model == model or case.tags.get("parsers") == "any" or bool(named_parsers(case.model) & parsers)


def has_flags_for(case: Case, options: dict[str, Any]) -> bool:
    return merge_options(case.options, options) == options


def bugs_sharing(model: str, parsers: Parsers, frontend: str = "python") -> list[Case]:
    """Without the cases that have failed on no release, and so only guard others."""
    tables = [published_verdicts(), *([published_verdicts(frontend)] if frontend != "python" else [])]
    failed = {case for table in tables for case, verdicts in table.items() if "fail" in verdicts.values()}
    cases = (case for case in conformance_cases() if case.id in failed or case.id not in published_verdicts())
    return [case for case in cases if case.build_wide or shares_parser(case, model, parsers)]


def verdicts_file(frontend: str) -> str:
    return "verdicts-rust.csv" if frontend == "rust" else VERDICTS.name


@functools.cache
def published_verdicts(frontend: str = "python") -> dict[str, dict[str, str]]:
    """By case and release."""
    with VERDICTS.with_name(verdicts_file(frontend)).open(encoding="utf-8", newline="") as file:
        return {line.pop("case"): line for line in csv.DictReader(file)}


def catalog_cases(model: str | None, build: str | None) -> list[Case]:
    """Those that share a parser with `model`, and that fail on `build` in the published matrix."""
    cases = load_cases(list(catalog_files("cases")))
    if build:
        failing, release = failing_on(make_cell(build=build, model=cases[0].model).build)
        say(f"The cases that fail on {release} in the published matrix, each on its own model's profile:")
        cases = [case for case in cases if case.id in failing]
    if model:
        cell = make_cell(build=build or "latest", model=model)
        parsers = parsers_of(cell)
        cases = [case for case in cases if case.build_wide or shares_parser(case, cell.model, parsers)]
    return cases


def failing_on(build: str, frontend: str = "python") -> tuple[set[str], str]:
    """The cases that fail in the published matrix, and the release there that stands for `build`."""
    releases = list(next(iter(published_verdicts(frontend).values())))
    try:
        alike = [each for each in releases if Version(each).release[:2] == Version(build).release[:2]]
    except InvalidVersion:
        alike = []
    if not alike:
        known = f"the published matrix has {releases[0]} to {releases[-1]}"
        raise InputError(f"--build {build}: {known}; `evalkit audit` or `evalkit run` tries any other build")
    own = build if build in alike else alike[-1]
    return {
        case for case, each in published_verdicts(frontend).items() if (each[own] or each[alike[-1]]) == "fail"
    }, own
