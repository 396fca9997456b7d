"""What makes a case the record of a fault that ordinary replies of some releases have."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version
from pydantic import AfterValidator, model_validator

from evalkit.core import Document, Finding

_LATE_PATCH = 999


def _is_a_specifier(versions: str) -> str:
    if not SpecifierSet(versions):
        raise ValueError("it names no version")
    return versions


def _is_a_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Versions = Annotated[str, AfterValidator(_is_a_specifier)]
Pattern = Annotated[str, AfterValidator(_is_a_pattern)]


class FindingPattern(Document):
    """Regular expressions, each searched for in that field of a finding. One that is left out fits any."""

    kind: Pattern = ""
    place: Pattern = ""
    subject: Pattern = ""
    wanted: Pattern = ""
    got: Pattern = ""
    error: Pattern = ""

    def fits(self, finding: Finding) -> bool:
        patterns = {name: pattern for name in FindingPattern.model_fields if (pattern := getattr(self, name))}
        return all(re.search(pattern, _as_text(getattr(finding, name))) for name, pattern in patterns.items())


def _as_text(value: Any) -> str:
    """Calls are given as `name(arguments)`."""
    if isinstance(value, list) and all(isinstance(each, dict) and "arguments" in each for each in value):
        return ", ".join(f"{call['name']}({call['arguments']})" for call in value)
    return "" if value is None else str(value)


class BuildWide(FindingPattern):
    versions: Versions | None = None
    """The vLLM versions that have the fault, such as `>=0.17,<0.28`."""
    parsers: dict[str, Versions] = {}
    """Further versions, for a server that has this reasoning or tool parser."""
    check: str
    """The check that finds it, on this case's endpoint."""

    @model_validator(mode="before")
    @classmethod
    def _from_format_2(cls, given: Any) -> Any:
        """Its stored cases have a pattern for the check's words, which never counted outside the catalog."""
        return {key: value for key, value in given.items() if key != "finding"} if isinstance(given, dict) else given

    def covers(self, version: str, parsers: Iterable[str] = ()) -> bool:
        """A commit's build lies between two releases, and may have the faults of either."""
        try:
            parsed = Version(version)
        except InvalidVersion:
            return False
        releases = [parsed.base_version]
        if parsed.is_prerelease and parsed.micro:
            releases.append(f"{parsed.major}.{parsed.minor}.{parsed.micro - 1}")
        elif parsed.is_prerelease and parsed.minor:
            releases.append(f"{parsed.major}.{parsed.minor - 1}.{_LATE_PATCH}")
        ranges = filter(None, [self.versions, *map(self.parsers.get, parsers)])
        return any(release in SpecifierSet(versions) for versions in ranges for release in releases)
