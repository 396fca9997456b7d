"""One request, and all that came back."""

import functools
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from evalkit.endpoints.demands import Demands
from evalkit.endpoints.endpoint import Endpoint
from evalkit.endpoints.reply import Reply
from evalkit.worker.deltas import Pacer


@dataclass
class Trace:
    """The first five lists have one entry for each token written."""

    step: list[int] = field(default_factory=list)
    wanted: list[str] = field(default_factory=list)
    grammar: list[bool] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    token_ids: list[int] = field(default_factory=list)
    drafts: list[list[str]] = field(default_factory=list)  # one entry for each step
    deltas: list[int] = field(default_factory=list)  # tokens in each delta that the parser was given
    ended: bool = False  # with a stop token
    stuck: bool = False  # the grammar left the script no way on
    placed: bool = False  # a draft fell where the case asked
    fault: str = ""

    @classmethod
    def from_records(cls, records: list[dict[str, Any]]) -> "Trace":
        trace = cls()
        for record in records:
            if "tokens" in record and not trace.stuck:
                for wanted, grammar, written in record["tokens"]:
                    trace.step.append(len(trace.drafts))
                    trace.wanted.append(wanted)
                    trace.grammar.append(grammar)
                    trace.written.append(written)
                trace.token_ids += record["ids"]
                trace.drafts.append(record.get("drafts", []))
                trace.stuck, trace.ended = "stuck" in record, "ended" in record
            elif "delta" in record:
                trace.deltas.append(record["delta"])
            trace.placed |= "placed" in record
            trace.fault = record.get("fault", trace.fault)
        return trace

    def cut(self, tokens: int) -> None:
        """The engine runs on for a moment after the API server has met a stop text. Those tokens never count."""
        if tokens < len(self.written):
            for values in (self.step, self.wanted, self.grammar, self.written, self.token_ids):
                del values[tokens:]
            del self.drafts[self.step[-1] + 1 if self.step else 0 :]
            self.ended = self.stuck = False

    def grouped_as(self, sizes: list[int]) -> bool:
        """Whether the parser got the steps in the groups asked for. The last delta may be cut short."""
        if len(self.deltas) < 2:  # as in every plain reply
            return True
        pacer = Pacer(sizes, count_tokens=int)
        for step_size in Counter(self.step).values():
            pacer.add(step_size, last=False)
        return all(sum(pacer.take()) == delta for delta in self.deltas[:-1])


TransportFault = Literal["timeout", "rate_limited", "dropped", "unreachable", "unauthorized", "gateway", "malformed"]


@dataclass
class Exchange:
    api: Endpoint
    request: dict[str, Any]
    status: int | None = None
    body: Any = None  # of a plain reply or an error
    deltas: list[Any] = field(default_factory=list)
    raw: bytes = b""  # the body as it came, which is not stored
    reply: Reply = field(default_factory=Reply)
    transport: TransportFault | None = None  # set when there is no answer to judge
    seconds: float = 0.0
    first_token_seconds: float | None = None
    trace: Trace | None = None

    @functools.cached_property
    def demands(self) -> Demands:
        return self.api.demands(self.request)

    @property
    def has_reply(self) -> bool:
        return self.status == 200 and not self.reply.error and not self.transport

    @property
    def was_blocked(self) -> bool:
        """Whether the grammar left the script no way on."""
        return bool(self.trace and self.trace.stuck)

    @property
    def was_cut(self) -> bool:
        """Whether the token limit cut the output, judged without trusting `finish_reason` alone."""
        if self.trace and self.trace.ended:
            return False
        limit, reply = self.demands.max_tokens, self.reply
        return reply.finish_reason == "length" or (limit is not None and (reply.completion_tokens or 0) >= limit)


def spent_tokens(exchanges: list[Exchange]) -> int | None:
    counts = [exchange.reply.completion_tokens for exchange in exchanges]
    return None if not counts or counts[0] is None else sum(filter(None, counts))
