"""From the names, paths and folders that a user gives to cases that are ready to run."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evalkit.checks import WAIVABLE
from evalkit.core import InputError, suggestion
from evalkit.formats import SUFFIXES, Case, locate, read_document, validated
from evalkit.models.profile import load_model
from evalkit.models.sources.naming import portable_model
from evalkit.sources.suites import PREFIX, suite_cases
from evalkit.sources.suites.selection import Selection
from evalkit.sources.traffic.suite import is_log, log_cases

CaseSource = str | Path | Case | dict[str, Any]
_MAX_CONTROL_DEPTH = 8
_SUITE_MODEL = "glm"  # unless one is asked for


def load_cases(
    sources: CaseSource | Iterable[CaseSource],
    *,
    limit: int | None = None,
    seed: int = 0,
    model: str | None = None,
    beside: Path | None = None,
) -> list[Case]:
    """The cases that `sources` name, each once. Paths start at `beside`.

    `limit` and `seed` sample a suite, and `model` is the profile that a suite's cases are made for.
    """
    if isinstance(sources, str | Path | Case | dict):
        sources = [sources]
    if limit is not None and (type(limit) is not int or limit < 1):
        raise InputError(f"limit: expected a whole number of at least 1, not {limit!r}")
    found: dict[str, Case] = {}
    for source in sources:
        for case in _suite(source, model, limit, seed, beside) or _expand(source, beside):
            if found.setdefault(case.id, case) != case:
                raise InputError(f"{source}: another case already has the id {case.id!r}")
    if not found:
        raise InputError("no cases were given")
    return list(found.values())


def _suite(source: CaseSource, model: str | None, limit: int | None, seed: int, beside: Path | None) -> list[Case]:
    """The cases of a public suite or a file of traffic; none if `source` is neither."""
    if isinstance(source, Case | dict):
        return []
    name = str(source).removeprefix(PREFIX)
    is_traffic = is_log(name)
    if not is_traffic and name == str(source):
        return []
    model = _checked_model(model or _SUITE_MODEL, (beside or Path()).absolute())
    if is_traffic:
        path = (beside or Path()) / Path(name).expanduser()
        return log_cases(path, Selection(path.stem, model, limit, seed))
    return suite_cases(name, model, limit, seed)


def _expand(source: CaseSource, beside: Path | None) -> list[Case]:
    if isinstance(source, Case | dict):
        case = source if isinstance(source, Case) else validated(Case, source, "case")
        return [_linked(case, f"case {case.id}", beside or Path())]
    path = locate("cases", source, beside)
    if not path.is_dir():
        return [_from_file(path)]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in SUFFIXES and not any(p.startswith(".") for p in file.relative_to(path).parts)
    ]
    if not files:
        raise InputError(f"{path}: this folder holds no case files")
    return [_from_file(file) for file in files]


def _from_file(path: Path, depth: int = 0) -> Case:
    return _linked(validated(Case, read_document(path), path), path, path.parent, depth)


def _linked(case: Case, source: object, folder: Path, depth: int = 0) -> Case:
    """The case with its model checked and its controls read, so that it needs no folder any more."""
    if depth > _MAX_CONTROL_DEPTH:
        raise InputError(f"{source}: controls: they lead back to this case, or nest too deeply")
    for name in case.waive.keys() - WAIVABLE:
        hint = suggestion(name, WAIVABLE) or f"; choose from {', '.join(WAIVABLE)}"
        raise InputError(f"{source}: waive: {name!r} is not a check that can be waived{hint}")
    try:
        model = _checked_model(case.model, folder.absolute())
        named = [each if isinstance(each, Case) else _control_file(each, folder) for each in case.controls]
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    controls = [
        _linked(each, source, folder, depth + 1) if isinstance(each, Case) else _from_file(each, depth + 1)
        for each in named
    ]
    return case.model_copy(update={"model": model, "controls": controls})


@functools.cache  # a suite names one model thousands of times
def _checked_model(name: str, folder: Path) -> str:
    model = portable_model(name, folder)
    load_model(model)
    return model


def _control_file(name: str, folder: Path) -> Path:
    neighbours = [path for suffix in SUFFIXES if (path := folder / f"{name}{suffix}").is_file()]
    return neighbours[0] if neighbours else locate("cases", name, folder)
