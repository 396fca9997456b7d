"""What a check is, and what it gets to see."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from evalkit.formats import Case
from evalkit.models.profile import ModelProfile
from evalkit.protocol.endpoints import Demands, Exchange, Reply
from evalkit.protocol.validation.judge import Judge

# `answer`: on each exchange. `reply`: on each choice of one that has a reply. `end`: on each choice of a step's or a
# case's last reply. `pair`: on each streamed reply, beside the plain one. `history`: on the answer to a reply's calls,
# when they were sent back. `runner`: decided while the trial runs, with no function here.
Stage = Literal["answer", "reply", "end", "pair", "history", "runner"]


class NotApplicableError(Exception):
    """A check could not look at what it is about. The result says so, and the verdict stands."""


@dataclass(frozen=True)
class Evidence:
    case: Case
    profile: ModelProfile
    exchange: Exchange
    judge: Judge
    conversation: Sequence[Exchange] = ()  # all of the trial's exchanges
    plain: Exchange | None = None  # the same turn when it was not streamed

    template: str = ""  # the server's chat template, where evalkit knows it

    @property
    def reply(self) -> Reply:
        return self.exchange.reply

    @property
    def demands(self) -> Demands:
        return self.exchange.demands

    def asked_of_sampler(self, key: str) -> Any:
        """The request's value, if a server's own sampler had to follow it."""
        value, trace = self.exchange.request.get(key), self.exchange.trace
        if value is not None and trace and not trace.engine:
            raise NotApplicableError("vLLM's sampler did not run")
        return value


Finder = Callable[[Evidence], str | list[str] | None]  # says what is wrong, if anything


@dataclass(frozen=True)
class Check:
    name: str
    rank: int  # checks run in this order, and the first that fails names the symptom
    symptom: str  # for titles, so it holds no model output
    fails_when: str  # its row in the docs
    stage: Stage = "runner"
    is_standing: bool = True  # it applies to every case that does not waive it
    find: Finder = lambda evidence: None


def check(rank: int, symptom: str, stage: Stage = "reply", is_standing: bool = True) -> Callable[[Finder], Check]:
    """Makes a check of a function. Its name is the check's, and its docstring says when the check fails."""

    def define(find: Finder) -> Check:
        name, fails_when = re.sub("^expect_", "expect.", find.__name__), " ".join(str(find.__doc__).split())
        return Check(name, rank, symptom, fails_when, stage, is_standing, find)

    return define
