"""A trial: one case sent once to one cell, streaming or not."""

from dataclasses import dataclass, field

from evalkit.core.verdicts import Verdict
from evalkit.formats.case import Case
from evalkit.sending.acceptance import Acceptance
from evalkit.sending.client import Exchange


@dataclass
class Trial:
    case: Case
    stream: bool
    repeat: int
    verdict: Verdict = "pass"
    reason: str = ""  # why the verdict is not `pass`
    failures: dict[str, str] = field(default_factory=dict)  # what each failed check found
    exchanges: list[Exchange] = field(default_factory=list)
    traceback: str = ""
    acceptance: Acceptance | None = None
    outcome: str | None = None  # a suite's own word for what happened
    blowup: str | None = None
    control_tokens: int | None = None

    def fail(self, check: str, problem: str) -> None:
        if check not in self.case.waive and self.verdict in ("pass", "fail"):
            self.failures.setdefault(check, problem)
            self.verdict, self.reason = "fail", next(iter(self.failures.values()))

    def set_aside(self, verdict: Verdict, reason: str) -> None:
        """Ends the trial with a verdict that says nothing of the server, so no check counts as failed."""
        self.verdict, self.reason, self.failures, self.outcome = verdict, reason, {}, None
