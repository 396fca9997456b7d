"""Which of a suite's cases are wanted."""

import heapq
import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from evalkit.core import InputError, suggestion
from evalkit.core.paths import digest

Entry = TypeVar("Entry")


def safe_id(name: str) -> str:
    """`name` as a case id. One that had to be changed gains a hash, so that two names never share an id."""
    safe = re.sub(r"[^A-Za-z0-9_.@+-]+", "-", name).lstrip("_.@+-")[:100]
    return name if safe == name else f"{safe or 'case'}-{digest(name)[:8]}"


class Selection(NamedTuple):
    suite: str
    model: str
    limit: int | None = None
    seed: int = 0
    parts: tuple[str, ...] = ()

    def parts_among(self, known: Iterable[str]) -> list[str]:
        known = list(dict.fromkeys(known))
        for part in self.parts:
            if part not in known:
                hint = suggestion(part, known) or f": choose from {', '.join(known)}"
                raise InputError(f"suite:{self.suite} has no part {part!r}{hint}")
        return [part for part in known if part in self.parts or not self.parts]

    def sample(self, entries: Iterable[tuple[str, Entry]]) -> list[tuple[str, Entry]]:
        """A random `limit` of the entries, by their ids, in their own order.

        Ranking by a hash makes a larger sample hold every smaller one, on any machine.
        """
        if self.limit is None:
            return list(entries)
        drawn = heapq.nsmallest(self.limit, enumerate(entries), key=lambda each: digest([self.seed, each[1][0]]))
        return [entry for _, entry in sorted(drawn, key=lambda each: each[0])]
