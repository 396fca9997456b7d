"""Faults of a whole build. Each fails its own case in the catalog, and is only noted on every other trial."""

import functools

from evalkit.core.paths import CATALOG
from evalkit.formats import Case, read_document, validated
from evalkit.formats.build_wide import BuildWide

BUILD_WIDE_CASES = CATALOG / "cases" / "build-wide"


def excuses_for(case: Case, version: str | None, parsers: tuple[str, ...] = ()) -> dict[str, BuildWide]:
    """The known faults that may not fail this case on this version of vLLM. An unknown version has none."""
    faults = _faults_of(version, parsers) if version else set()
    return {name: fault for name, fault in excuses_on_any_version(case).items() if name in faults}


def excuses_on_any_version(case: Case) -> dict[str, BuildWide]:
    alike = (known for known in _known_cases() if known.endpoint == case.endpoint and known.id != case.id)
    return {known.id: known.build_wide for known in alike if known.build_wide}


def title_of_fault(fault: str) -> str:
    return next(f"it should hold that: {known.title}" for known in _known_cases() if known.id == fault)


@functools.cache
def _known_cases() -> list[Case]:
    return [validated(Case, read_document(path), path) for path in sorted(BUILD_WIDE_CASES.glob("*.yaml"))]


@functools.cache
def _faults_of(version: str, parsers: tuple[str, ...]) -> set[str]:
    return {known.id for known in _known_cases() if known.build_wide and known.build_wide.covers(version, parsers)}
