"""A trial: one case sent once to one cell, streaming or not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from evalkit.core import Verdict
from evalkit.formats import Case
from evalkit.protocol.endpoints import Exchange
from evalkit.running.sending.acceptance import Acceptance


@dataclass(frozen=True)
class Excuse:
    """A finding that a known fault of the whole build explains."""

    fault: str  # the id of its case
    check: str
    finding: str  # a regular expression for all of it


@dataclass
class Trial:
    case: Case
    stream: bool
    repeat: int
    verdict: Verdict = "pass"
    reason: str = ""  # why the verdict is not `pass`
    failures: dict[str, str] = field(default_factory=dict)  # what each failed check found
    exchanges: list[Exchange] = field(default_factory=list)
    sent_back: Exchange | None = None  # the last reply's calls, as history
    not_judged: dict[str, None] = field(default_factory=dict)  # the request's fields and the checks, each once
    excuses: list[Excuse] = field(default_factory=list)
    known_faults: list[str] = field(default_factory=list)  # those of the excuses that were needed
    traceback: str = ""
    acceptance: Acceptance | None = None
    outcome: str | None = None  # a suite's own word for what happened
    blowup: str | None = None
    control_tokens: int | None = None
    branches: int = 0  # of vLLM's code, a bit for each, if the trial ran alone on a server that measures them

    @property
    def all_exchanges(self) -> list[Exchange]:
        return [*self.exchanges, self.sent_back] if self.sent_back else self.exchanges

    def take_finding(self, check: str, finding: str, where: str) -> None:
        faults = [each.fault for each in self.excuses if each.check == check and re.fullmatch(each.finding, finding)]
        if not faults:
            self.fail(check, where + finding)
        elif faults[0] not in self.known_faults:
            self.known_faults.append(faults[0])

    def fail(self, check: str, problem: str) -> None:
        if check not in self.case.waive and self.verdict in ("pass", "fail"):
            self.failures.setdefault(check, problem)
            self.verdict, self.reason = "fail", next(iter(self.failures.values()))

    def set_aside(self, verdict: Verdict, reason: str) -> None:
        """Ends the trial with a verdict that says nothing of the server, so no check counts as failed."""
        self.verdict, self.reason, self.failures, self.outcome = verdict, reason, {}, None


def modes_of(case: Case) -> tuple[bool, ...]:
    """For each of a case's trials, whether it is streamed."""
    return (True,) if case.scenario else (False, True)


@dataclass(frozen=True)
class Pair:
    """One case's two trials, which are judged and stored together."""

    whole: Trial
    streamed: Trial

    def __iter__(self) -> Iterator[Trial]:
        return (self.streamed if stream else self.whole for stream in modes_of(self.whole.case))

    @classmethod
    def new(cls, case: Case, repeat: int) -> "Pair":
        return cls(Trial(case, False, repeat), Trial(case, True, repeat))

    def set_aside(self, verdict: Verdict, reason: str) -> "Pair":
        for trial in self:
            trial.set_aside(verdict, reason)
        return self
