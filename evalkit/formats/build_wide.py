"""What makes a case the record of a fault that ordinary replies of some releases have."""

import re
from collections.abc import Iterable
from typing import Annotated

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version
from pydantic import AfterValidator, Field, field_validator

from evalkit.core import Document

_LATE_PATCH = 999


def _is_a_specifier(versions: str) -> str:
    if not SpecifierSet(versions):
        raise ValueError("it names no version")
    return versions


Versions = Annotated[str, AfterValidator(_is_a_specifier)]


class BuildWide(Document):
    versions: Versions | None = None
    """The vLLM versions that have the fault, such as `>=0.17,<0.28`."""
    parsers: dict[str, Versions] = {}
    """Further versions, for a server that has this reasoning or tool parser."""
    check: str
    """The check that finds it."""
    finding: str = Field(min_length=1)
    """A regular expression for the whole of what that check says, on this case's endpoint."""

    @field_validator("finding")
    @classmethod
    def _is_a_pattern(cls, finding: str) -> str:
        try:
            re.compile(finding)
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return finding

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
