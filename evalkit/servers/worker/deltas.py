"""Fixes how a request's steps are grouped into deltas.

vLLM merges the steps that arrive while its API server is busy, so timing decides what a streaming
parser sees. Here steps are held back and let through one at a time, which is what an idle server does,
or in the groups that the case asks for.
"""

import itertools
from collections import deque
from collections.abc import Callable
from typing import Any


class Pacer:
    def __init__(self, sizes: list[int], count_tokens: Callable[[Any], int]) -> None:
        self._sizes = itertools.chain(sizes, itertools.repeat(sizes[-1]))
        self._count_tokens = count_tokens
        self._open_group: list[Any] = []
        self._missing = next(self._sizes)
        self._groups: deque[list[Any]] = deque()

    def add(self, output: Any, last: bool) -> None:
        self._open_group.append(output)
        self._missing -= self._count_tokens(output)
        if self._missing <= 0 or last:
            self._groups.append(self._open_group)
            self._open_group, self._missing = [], next(self._sizes)

    def take(self) -> list[Any]:
        """The steps of the next delta; none if it is not complete yet."""
        return self._groups.popleft() if self._groups else []


def delta_sizes(asked: dict[str, Any], count_tokens: Callable[[str], int]) -> list[int]:
    if asked.get("deltas") != "parts":
        return asked.get("deltas") or [1]
    line = asked["script"][0]
    parts = [line] if isinstance(line, str) else line
    return [count_tokens(part) if isinstance(part, str) else len(part["tokens"]) for part in parts] + [1]
