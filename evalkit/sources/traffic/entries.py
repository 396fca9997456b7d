"""What a log holds, once it has been read."""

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


@dataclass(frozen=True)
class Logged:
    """A request, and what came back."""

    place: Place
    own_id: OwnId
    endpoint: str
    request: dict[str, Any]
    status: int | None = None
    replies: tuple[Reply, ...] = ()  # one for each choice
    text: str | None = None  # what the model wrote, before any parser read it
    served_model: str = ""
    note: str = ""  # how the request differs from the one that was sent
    was_streamed: bool = False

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
    # `other` is a request that evalkit cannot judge, such as for embeddings. `noise` is no request to a model.
    kind: Literal["unreadable", "other", "noise"] = "unreadable"


Entry = Logged | LeftOut
