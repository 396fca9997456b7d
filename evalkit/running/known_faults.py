"""Faults of a whole build. Each fails its own case in the catalog, and is only noted on every other trial."""

import functools
import re

from evalkit.formats import Case, read_document, validated
from evalkit.paths import CATALOG

BUILD_WIDE_CASES = CATALOG / "cases" / "build-wide"


@functools.cache
def _cases_of_build(version: str) -> list[Case]:
    cases = [validated(Case, read_document(path), path) for path in sorted(BUILD_WIDE_CASES.glob("*.yaml"))]
    return [case for case in cases if case.build_wide and case.build_wide.covers(version)]


def excusing_fault(version: str | None, case: Case, check: str, finding: str) -> str | None:
    """The id of the known fault that explains a finding on this case. A server of unknown version has no excuse."""
    known = _cases_of_build(version) if version else []
    explaining = [each.id for each in known if each.endpoint == case.endpoint and _explains(each, check, finding)]
    return explaining[0] if explaining and case.id not in explaining else None


def _explains(known: Case, check: str, finding: str) -> bool:
    fault = known.build_wide
    return bool(fault and fault.check == check and re.fullmatch(fault.finding, finding))
