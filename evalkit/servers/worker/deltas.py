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
