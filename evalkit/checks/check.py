"""What a check is, and what it gets to see."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from evalkit.core import Finding, StoredCall
from evalkit.formats import Case
from evalkit.models.profile import ModelProfile
from evalkit.protocol.endpoints import Demands, Exchange, Reply, ToolCall, written_name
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
    is_scripted: bool = True  # a script chose the tokens, and not a model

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


Harm = Literal["crash", "wrong value", "broken stream", "cosmetic"]
HARMS: tuple[Harm, ...] = get_args(Harm)  # the worst first
Finder = Callable[[Evidence], Finding | list[Finding] | None]


class Kind(NamedTuple):
    """Templates over a finding's fields, in which `!q` quotes a value."""

    sentence: str
    symptom: str = ""  # where it can say more than its check's. It may name only `place` and `subject`.


@dataclass(frozen=True)
class Check:
    name: str
    rank: int  # checks run in this order
    symptom: str  # for titles, so it holds no model output
    fails_when: str  # its row in the docs
    kinds: Mapping[str, Kind]
    harm: Harm = "wrong value"
    stage: Stage = "runner"
    is_standing: bool = True  # it applies to every case that does not waive it
    find: Finder = lambda evidence: None


def check(
    rank: int,
    symptom: str,
    kinds: Mapping[str, str | Kind],
    stage: Stage = "reply",
    harm: Harm = "wrong value",
    is_standing: bool = True,
) -> Callable[[Finder], Check]:
    """Makes a check of a function. Its name is the check's, and its docstring says when the check fails."""

    def define(find: Finder) -> Check:
        name, fails_when = re.sub("^expect_", "expect.", find.__name__), " ".join(str(find.__doc__).split())
        own = {kind: Kind(words) if isinstance(words, str) else words for kind, words in kinds.items()}
        return Check(name, rank, symptom, fails_when, own, harm, stage, is_standing, find)

    return define


def calls_as_data(calls: Sequence[ToolCall]) -> list[StoredCall]:
    return [{"name": written_name(call.namespace, call.name), "arguments": call.arguments} for call in calls]
