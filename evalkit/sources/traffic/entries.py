"""What a log holds: as a reader finds it, and once it has been checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from evalkit.protocol.endpoints import ENDPOINTS, Endpoint, Reply

OwnId = str | int | None


class Place(NamedTuple):
    file: Path
    number: int
    unit: str = "line"  # or `entry`, in a list

    def __str__(self) -> str:
        return f"{self.file}, {self.unit} {self.number}"


class Format(NamedTuple):
    name: str
    lacks: str = ""  # what it cannot hold of a request, so that none of its requests is fully judged


class Tokens(NamedTuple):
    """What the model wrote, as ids. The prompt's start, in both forms, tells whether a tokenizer is the server's."""

    ids: list[int]
    prompt: str
    prompt_ids: list[int]


@dataclass
class Found:
    """A reader's answer for one record: a request, a reply, or both."""

    format: Format
    own_id: OwnId = None
    thread: OwnId = None  # joins a reply to a request that has no id of its own; several requests may share it
    path: str = ""
    method: str = "POST"
    endpoint: str = ""  # where the format tells it without a path
    status: int | None = None
    request: Any = None  # a body, or its JSON text
    reply: Any = None  # a body, a stream's events, the text of either, or a tuple of `Reply`
    text: str | None = None  # what the model wrote, before any parser read it
    skips_special_tokens: bool = False  # that text does
    tokens: Tokens | None = None
    needs_tokens: str = ""  # what the log lacks, unless those can be decoded
    is_cut: bool = False  # the token limit ended that text
    lacks: str = ""  # of this request, beyond what its format lacks
    problem: str = ""  # why it cannot be judged
    other: str = ""  # what it is, if no request to one of the four endpoints

    @property
    def is_answered(self) -> bool:
        return self.reply is not None or self.text is not None or self.status is not None


@dataclass(frozen=True)
class Logged:
    """A request, and what came back."""

    place: Place
    own_id: OwnId
    endpoint: str
    request: dict[str, Any]
    status: int | None = None
    replies: tuple[Reply, ...] = ()  # one for each choice
    text: str | None = None
    is_cut: bool = False
    served_model: str = ""
    lacks: tuple[str, ...] = ()  # what the log does not hold of it
    was_streamed: bool | None = None  # None if the log does not say

    @property
    def api(self) -> Endpoint:
        return ENDPOINTS[self.endpoint]

    @property
    def has_reply(self) -> bool:
        return bool(self.replies) or self.text is not None

    @property
    def was_refused(self) -> bool:
        """By vLLM, as a bad request. Other statuses come from gateways and load, and say nothing of it."""
        return self.status in (400, 422)


@dataclass(frozen=True)
class LeftOut:
    place: Place
    own_id: OwnId
    why: str
    kind: Literal["unreadable", "other"] = "unreadable"  # `other` is no request to one of the four endpoints


Entry = Logged | LeftOut
