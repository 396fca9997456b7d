"""Faults of a whole build. Each fails its own case in the catalog, and is only noted on every other trial."""

import functools

from evalkit.formats import Case, read_document, validated
from evalkit.paths import CATALOG
from evalkit.running.trial import Excuse

BUILD_WIDE_CASES = CATALOG / "cases" / "build-wide"


def excuses_for(case: Case, version: str | None) -> list[Excuse]:
    """The known faults that may not fail this case on this version of vLLM. An unknown version has none."""
    known = _excuses_by_endpoint(version).get(case.endpoint, []) if version else []
    return [excuse for excuse in known if excuse.fault != case.id]


@functools.cache
def _excuses_by_endpoint(version: str) -> dict[str, list[Excuse]]:
    excuses: dict[str, list[Excuse]] = {}
    for path in sorted(BUILD_WIDE_CASES.glob("*.yaml")):
        case = validated(Case, read_document(path), path)
        if (fault := case.build_wide) and fault.covers(version):
            excuses.setdefault(case.endpoint, []).append(Excuse(case.id, fault.check, fault.finding))
    return excuses
