"""A trial: one case sent once to one cell, streaming or not."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from evalkit.core import OBSTACLES, Finding, Obstacle, Verdict
from evalkit.formats import Case
from evalkit.formats.build_wide import BuildWide
from evalkit.protocol.endpoints import Exchange
from evalkit.running.sending.acceptance import Acceptance
from evalkit.running.wording import sentence


@dataclass
class Trial:
    case: Case
    stream: bool
    repeat: int
    scripted: bool = True
    findings: list[Finding] = field(default_factory=list)
    obstacle: Obstacle | None = None
    why_set_aside: str = ""
    exchanges: list[Exchange] = field(default_factory=list)
    sent_back: Exchange | None = None  # the last reply's calls, as history
    not_judged: dict[str, None] = field(default_factory=dict)  # the request's fields and the checks, each once
    excuses: dict[str, BuildWide] = field(default_factory=dict)  # faults of the whole build, by their cases
    known_faults: list[str] = field(default_factory=list)  # those of the excuses that were needed
    traceback: str = ""
    acceptance: Acceptance | None = None
    outcome: str | None = None  # a suite's own word for what happened
    blowup: str | None = None
    cpu_seconds: float | None = None
    twin_cpu_seconds: float | None = None
    control_tokens: int | None = None
    branches: int = 0  # of vLLM's code, a bit for each, if the trial ran alone on a server that measures them

    @property
    def all_exchanges(self) -> list[Exchange]:
        return [*self.exchanges, self.sent_back] if self.sent_back else self.exchanges

    @property
    def verdict(self) -> Verdict:
        return OBSTACLES[self.obstacle].verdict if self.obstacle else "fail" if self.findings else "pass"

    @property
    def failed_checks(self) -> list[str]:
        return list(dict.fromkeys(finding.check for finding in self.findings))

    @property
    def faults(self) -> list[str]:
        return list(dict.fromkeys(str(finding.fault) for finding in self.findings))

    @property
    def reason(self) -> str:
        """Why the verdict is not `pass`."""
        return sentence(self.findings[0]) if self.findings else self.why_set_aside

    def fail(self, check: str, finding: Finding) -> None:
        if check in self.case.waive or self.obstacle:
            return
        known = (name for name, fault in self.excuses.items() if fault.check == check and fault.fits(finding))
        if (name := next(known, None)) is None:
            self.findings.append(finding._replace(check=check, stream=self.stream))
        elif name not in self.known_faults:
            self.known_faults.append(name)

    def set_aside(self, obstacle: Obstacle | None, why: str = "") -> None:
        """Ends the trial with a verdict that says nothing of the reply, so no check counts as failed."""
        self.obstacle, self.why_set_aside, self.findings, self.outcome = obstacle, why, [], None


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
    def new(cls, case: Case, repeat: int, scripted: bool = True) -> "Pair":
        return cls(Trial(case, False, repeat, scripted), Trial(case, True, repeat, scripted))

    def set_aside(self, obstacle: Obstacle, why: str) -> "Pair":
        for trial in self:
            trial.set_aside(obstacle, why)
        return self
