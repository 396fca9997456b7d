"""Tells which of the catalog's bugs a sighting is, by the twists that it shrank to and its symptom."""

import functools
import re

from evalkit.core import InputError
from evalkit.core.paths import CATALOG
from evalkit.formats import read_document, validated
from evalkit.formats.build_wide import FindingPattern
from evalkit.jobs.hunt.sightings import Sighting
from evalkit.protocol.endpoints import as_list
from evalkit.sources.catalog_bugs import failing_on, published_verdicts

SIGNATURES_FILE = CATALOG / "hunt-signatures.yaml"


class Signature(FindingPattern):
    case: str
    twists: list[str]
    """Patterns, each of which one of the sighting's twists must match."""
    checks: list[str]
    """Each is a check, or `check/place`."""
    parsers: list[str] = []
    """Left out, the fault lies in code that the parsers share."""
    stream: bool | None = None

    def names(self, sighting: Sighting) -> bool:
        found = sighting.finding
        return (
            all(any(re.fullmatch(pattern, twist) for twist in sighting.twists) for pattern in self.twists)
            and not {found.check, f"{found.check}/{found.place}"}.isdisjoint(self.checks)
            and self.stream in (None, found.stream)
            and (not self.parsers or not set(self.parsers).isdisjoint(sighting.parsers))
            and self.fits(found)
        )


@functools.cache
def all_signatures() -> list[Signature]:
    entries = [(case, keys) for case, own in read_document(SIGNATURES_FILE).items() for keys in as_list(own)]
    return [validated(Signature, {"case": case} | keys, SIGNATURES_FILE) for case, keys in entries]


def signatures_on(version: str, frontend: str = "python") -> list[Signature]:
    """Without those of bugs that this release is known not to have: there, the same symptom is a new fault."""
    verdicts = published_verdicts(frontend)
    try:
        failing, _ = failing_on(version, frontend)
    except InputError:
        failing, _ = failing_on(list(next(iter(verdicts.values())))[-1], frontend)
    return [each for each in all_signatures() if each.case in failing or each.case not in verdicts]


def known_as(sighting: Sighting, signatures: list[Signature]) -> str | None:
    """Of several that fit, the one that says the most."""
    fitting = [each for each in signatures if each.names(sighting)]
    return max(fitting, key=lambda each: (bool(each.parsers), len(each.twists))).case if fitting else None
