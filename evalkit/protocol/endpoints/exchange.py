"""One request, and all that came back."""

import dataclasses
import functools
import itertools
import math
import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from evalkit.protocol.endpoints.demands import Demands
from evalkit.protocol.endpoints.endpoint import Endpoint
from evalkit.protocol.endpoints.reply import Reply
from evalkit.protocol.endpoints.said import Said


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
    bent: list[int] = field(default_factory=list)  # tokens at which white space was skipped or written for the grammar
    ended: bool = False  # with a stop token
    stuck: bool = False  # the grammar left the script no way on
    met_stop: bool = False  # a stop text ended it
    placed: bool = False  # a draft fell where the case asked
    fault: str = ""
    prompt: str = ""  # as the engine got it
    prompt_tokens: int | None = None
    prompt_ids: list[int] = field(default_factory=list)  # in a conversation
    # Only from the runner backend:
    engine: dict[str, Any] = field(default_factory=dict)  # what the scheduler did to this request, and its settings
    scores: list[Any] = field(default_factory=list)  # for each token: id, logit and "is in the prompt" of its rivals
    astray: str = ""  # why it is stuck, if not for the grammar

    @classmethod
    def for_each_choice(cls, records: list[dict[str, Any]]) -> "list[Trace]":
        """In the order of the choices. Records name theirs unless it is the first."""
        places = sorted({tuple(record.get("choice", (0, 0))) for record in records})
        return [cls.from_records([r for r in records if tuple(r.get("choice", (0, 0))) == at]) for at in places]

    @classmethod
    def from_records(cls, records: list[dict[str, Any]]) -> "Trace":
        trace = cls()
        for record in records:
            if "tokens" in record and not trace.stuck:
                trace.bent += [len(trace.written) + slot for slot in record.get("bent", [])]
                for wanted, grammar, written in record["tokens"]:
                    trace.step.append(len(trace.drafts))
                    trace.wanted.append(wanted)
                    trace.grammar.append(grammar)
                    trace.written.append(written)
                trace.token_ids += record["ids"]
                trace.drafts.append(record.get("drafts", []))
                trace.stuck, trace.ended = "stuck" in record, "ended" in record
                trace.scores += record.get("scores", [])
                trace.astray = record.get("astray", "")
                if "neighbours" in record:
                    trace.engine["neighbours"] = max(trace.engine["neighbours"], record["neighbours"])
            elif "engine" in record:
                trace.engine = record["engine"] | {"neighbours": 0, "prompt_splits": 0, "preemptions": 0}
            elif "split" in record:
                trace.engine["prompt_splits"] += 1
            elif "preempted" in record:
                trace.engine["preemptions"] += 1
                trace.cut(record["preempted"])
                trace.met_stop = False
            elif "prompt" in record:
                trace.prompt, trace.prompt_tokens = record["prompt"], record["prompt_tokens"]
                trace.prompt_ids = record.get("prompt_ids", [])
            elif "delta" in record:
                trace.deltas.append(record["delta"])
            trace.placed |= "placed" in record
            trace.fault = record.get("fault", trace.fault)
        return trace

    def written_bytes(self) -> list[bytes]:
        """Of each token but the one that ended the turn. One that is a part of a character is spelled by its bytes."""
        pieces = [re.sub(r"\\x([89a-f][0-9a-f])", lambda m: chr(0xDC00 + int(m[1], 16)), each) for each in self.written]
        return [piece.encode(errors="surrogateescape") for piece in (pieces[:-1] if self.ended else pieces)]

    def tokens_through(self, texts: list[str]) -> int | None:
        """How many tokens it took until one of the texts was whole."""
        whole = b"".join(data := self.written_bytes())
        ends = [whole.index(text) + len(text) for text in (t.encode(errors="replace") for t in texts) if text in whole]
        return 1 + sum(size < min(ends) for size in itertools.accumulate(map(len, data))) if ends else None

    def cut_at(self, stops: list[str]) -> None:
        """Keeps the tokens up to the step in which the first stop text is whole."""
        if count := self.tokens_through(stops):
            self.cut(sum(step <= self.step[count - 1] for step in self.step))
            self.ended, self.stuck, self.met_stop = False, False, True

    def cut(self, tokens: int) -> None:
        """The engine runs on for a moment after the API server has met a stop text. Those tokens never count."""
        if tokens < len(self.written):
            for values in (self.step, self.wanted, self.grammar, self.written, self.token_ids, self.scores):
                del values[tokens:]
            del self.drafts[self.step[-1] + 1 if self.step else 0 :]
            self.ended, self.stuck, self.met_stop = False, False, True


TransportFault = Literal["timeout", "rate_limited", "dropped", "unreachable", "unauthorized", "gateway", "malformed"]


class Reuse(NamedTuple):
    """How much of the turn before a prefix cache could give a request, in tokens."""

    last_prompt: int
    last_reply: int
    kept: int
    at: int  # the first character of the prompt that differs
    place: str  # what the turn before had there
    cause: str  # client, template, vllm or tokens; empty if all is kept, or if it is not known

    @property
    def share(self) -> float:
        """Of the last prompt."""
        return min(self.kept / self.last_prompt, 1)

    @property
    def lost(self) -> int:
        """Of the last prompt."""
        return max(self.last_prompt - self.kept, 0)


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
    prompt: str | None = None  # as the model got it, where that can be seen
    reuse: Reuse | None = None  # if it continues the exchange before it
    earlier: list[Said] = field(default_factory=list)  # what the server was to keep of earlier requests
    others: "list[Exchange]" = field(default_factory=list)  # the choices after the first, each with its own reply

    @functools.cached_property
    def demands(self) -> Demands:
        return self.api.demands(self.request)

    @property
    def has_reply(self) -> bool:
        return self.status == 200 and not self.reply.error and not self.transport

    @property
    def choices(self) -> "list[Exchange]":
        return [self, *self.others]

    @property
    def replies(self) -> list[Reply]:
        return [choice.reply for choice in self.choices]

    @property
    def meant_status(self) -> int | None:
        """The status, or the one that an error inside a reply of status 200 stands for."""
        return self.reply.error_status if self.status == 200 and self.reply.error else self.status

    @property
    def content(self) -> str:
        """What the model added, without a prompt that was echoed."""
        echoed = self.api.said(self.request, self.reply.index)[-1:] if self.request.get("echo") else []
        return (self.reply.content or "").removeprefix("".join(each.text for each in echoed))

    def read(self) -> None:
        """Assembles each choice's reply. Raises LookupError, TypeError or AttributeError if one has no known shape."""
        events = self.deltas if self.request.get("stream") else [self.body]
        self.reply = self.api.read(events)
        further = range(1, 0 if self.reply.error else self.demands.choices)
        self.others = [dataclasses.replace(self, reply=self.api.read(events, index), others=[]) for index in further]

    @property
    def was_blocked(self) -> bool:
        """Whether the grammar left the script no way on."""
        return bool(self.trace and self.trace.stuck)

    @property
    def was_cut(self) -> bool:
        """Whether the token limit cut the output. Only a trace can show that where `finish_reason` hides it."""
        if not self.trace:
            return self.reply.finish_reason == "length"
        at_limit = len(self.trace.written) >= (self.demands.max_tokens or math.inf)
        return not self.trace.ended and not self.met_stop and (at_limit or self.reply.finish_reason == "length")

    @property
    def met_stop(self) -> bool | None:
        """Whether a stop text ended the output; None if there is no telling."""
        if self.trace and (self.trace.met_stop or self.trace.ended or not self.request.get("min_tokens")):
            return self.trace.met_stop
        if not self.demands.stops or self.reply.finish_reason == "length":
            return False
        return None if self.reply.stop_text is None else bool(self.reply.stop_text)


def spent_tokens(exchanges: list[Exchange]) -> int | None:
    counts = [exchange.reply.completion_tokens for exchange in exchanges]
    return None if not counts or counts[0] is None else sum(filter(None, counts))
