"""What a bisection tried and found. `bisect.json` holds the same."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from evalkit.analysis.results import Results
from evalkit.analysis.tables import ShownAsTable, Table, backend_note
from evalkit.core import FORMAT_VERSION, InputError
from evalkit.core.paths import write_atomically
from evalkit.core.redaction import redact_value, redacted_json
from evalkit.core.store.folder import read_json
from evalkit.pages.model import Block, Piece, Text

BISECT_FILE = "bisect.json"
_SAVED = ("case", "candidates", "last_same", "first_different", "untestable", "may_be_chance", "swapped", "summary")


@dataclass(frozen=True)
class Step:
    build: str
    label: str
    position: int  # among the candidates
    verdict: str
    reason: str
    repeats: int
    failed_repeats: int

    @property
    def tells(self) -> bool:
        return self.verdict in ("pass", "fail")

    @property
    def outcome(self) -> str:
        count = self.failed_repeats or self.repeats
        return f"{self.verdict} {count}/{self.repeats}" if self.tells and self.repeats > 1 else self.verdict


@dataclass(repr=False)
class Bisection(ShownAsTable):
    """A search across builds. Displays as a table of its steps."""

    path: Path
    case: str
    candidates: list[str]
    """The labels of all the builds from one end to the other."""
    steps: list[Step] = field(default_factory=list)
    last_same: str | None = None
    first_different: str | None = None
    """The first build that ran with the other verdict, or None if the ends show no change."""
    untestable: list[str] = field(default_factory=list)
    """Builds just before `first_different` that could not run. The change may lie in any of them."""
    may_be_chance: bool = False
    """On real weights: the two neighbours' rates of failure are too close to tell apart."""
    swapped: list[str] = field(default_factory=list)
    """If dependencies changed along with vLLM: the two neighbours, each with the other's versions of them."""
    summary: str = "The search has not finished."
    results: Results | None = None
    """The trials of every step."""

    def table(self) -> Table:
        lines = [
            {"step": number, "build": step.label, "verdict": step.outcome, "why": step.reason}
            for number, step in enumerate(self.steps, start=1)
        ]
        return Table(pd.DataFrame(lines), self.note)

    def _blocks(self) -> list[Block]:
        return [Text([Piece(self.summary, style="strong")]), *super()._blocks()]

    @property
    def note(self) -> str:
        return backend_note(self.results.trials) if self.results else ""

    @classmethod
    def saved_in(cls, results: Results) -> "Bisection | None":
        if not (path := results.path / BISECT_FILE).exists():
            return None
        record = redact_value(read_json(path))
        try:
            steps = [Step(**step) for step in record["steps"]]
            saved = {name: record[name] for name in _SAVED if name in record}
            return cls(results.path, steps=steps, results=results.where(case=record["case"]), **saved)
        except (KeyError, TypeError):
            raise InputError(f"{path} was not written by a bisection") from None

    def save(self) -> None:
        record = {"format_version": FORMAT_VERSION} | {name: getattr(self, name) for name in _SAVED}
        record["steps"] = [dataclasses.asdict(step) for step in self.steps]
        write_atomically(self.path / BISECT_FILE, redacted_json(record, indent=1) + "\n")
