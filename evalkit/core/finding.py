"""What a check found, as data. Grouping, matching and comparing read these fields; words are made from them last."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evalkit.core.paths import digest

# What differs between two showings of one error: quotations, which may be cut short, numbers and ids.
_PARTICULARS = re.compile(r""""(?:\\.|[^"\\])*(?:"|$)|(?<!\w)'[^']*'|\w+_\w{16,}|\d+""")
_GIST_LENGTH = 60


@dataclass(frozen=True, order=True)
class Fault:
    """Two findings are the same failure if they have the same fault. It holds no text of a model's or a user's."""

    check: str
    kind: str = ""  # empty in results of formats 1 and 2, which knew only the check
    place: str = ""
    origin: str = ""  # tells one error of the server's from another
    subject: str = field(default="", compare=False)  # one cause shows with many, so it is only for the words

    def __str__(self) -> str:
        return "|".join(vars(self).values()).rstrip("|")

    @classmethod
    def parse(cls, text: str) -> "Fault":
        return cls(*text.split("|", 4))


class Finding(NamedTuple):
    kind: str  # one of its check's
    place: str = ""  # in the reply: content, reasoning, calls, arguments, status, a field's path
    subject: str = ""  # what more it takes to name the fault, such as a status or a kind of constraint
    wanted: Any = None
    got: Any = None
    detail: Any = ""  # what else its sentence needs, such as a validator's message
    error: str = ""  # what the server or its client said
    # The check leaves these to whoever applies it.
    check: str = ""
    stream: bool = False
    step: int | None = None  # from 1, in a case of several steps
    turn: int | None = None  # from 1, in an agent's loop
    choice: int | None = None  # where a reply has several

    @property
    def fault(self) -> Fault:
        gist = " ".join(_PARTICULARS.sub("", self.error).split())[:_GIST_LENGTH]
        place, subject = (" ".join(text.split()) for text in (self.place.replace("|", "/"), self.subject))
        return Fault(self.check, self.kind, place, gist and digest(gist)[:6], subject)
