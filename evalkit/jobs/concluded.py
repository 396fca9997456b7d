"""What the audit and the board return."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from evalkit.analysis.tables import Shown
from evalkit.core import Verdict
from evalkit.pages.html import LinkedPath


class _Findings(Protocol):
    @property
    def verdict(self) -> Verdict: ...

    def model_dump(self) -> dict[str, Any]: ...


FindingsT = TypeVar("FindingsT", bound=_Findings)


@dataclass(frozen=True, repr=False)
class Concluded(Shown, Generic[FindingsT]):
    """Displays as its summary."""

    path: Path
    _findings: FindingsT
    _PAGE: ClassVar[str]

    @property
    def findings(self) -> dict[str, Any]:
        """What the job's JSON file holds."""
        return self._findings.model_dump()

    @property
    def verdict(self) -> Verdict:
        return self._findings.verdict

    @property
    def page(self) -> Path:
        return LinkedPath(self.path / self._PAGE)
