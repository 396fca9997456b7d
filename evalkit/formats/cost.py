"""What a request may cost, as a ratio to a smaller or plainer twin."""

from typing import Any

from pydantic import Field

from evalkit.core import Document
from evalkit.formats.script import Line, Repeat, Script

FRESH = "${FRESH}"  # in the request of a case with a cost: other letters each time, so that no cache hides the work
_LONG = 1000  # repeats


class Twin(Document):
    request: dict[str, Any] = {}
    """The keys to change. Null leaves one out."""
    script: Script | None = None


class Cost(Document):
    against: Twin | None = None
    """Left out, the CPU time is only recorded."""
    at_most: float = Field(default=18, gt=1)
    """Times the twin's CPU time. The default suits a twin of a tenth of the size."""
    stalls: bool = False
    """Holds to that the twin's own wait while this request runs, and not the CPU time."""


def cost_of_repeats(script: list[Line]) -> Cost | None:
    """A script that repeats a text a thousand times or more is held to a tenth of itself."""

    def tenth(part: Any) -> Any:
        is_long = isinstance(part, Repeat) and part.times is not None and part.times >= _LONG
        return Repeat(repeat=part.repeat, times=part.times // 10) if is_long else part

    shorter = [list(map(tenth, line)) if isinstance(line, list) else line for line in script]
    return Cost(against=Twin(script=shorter)) if shorter != script else None
