"""The one shrinker. A job says what is smaller than a value, and how to tell that a value still shows the fault.

Each try costs requests to a real server, so it takes the first smaller value that holds and never goes back.
"""

import math
import time
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Shrunk(NamedTuple, Generic[T]):
    value: T
    tries: int
    is_complete: bool  # nothing was left to try


def shrink(
    value: T,
    smaller: Callable[[T], Iterable[tuple[Hashable, T]]],
    holds: Callable[[T], bool],
    most_tries: float = math.inf,
    seconds: float = math.inf,
) -> Shrunk[T]:
    """`smaller` gives each candidate with a name for its step. A step is tried once, however the rest has changed."""
    tried, deadline = set[Hashable](), time.monotonic() + seconds
    while True:
        for step, candidate in smaller(value):
            if step in tried:
                continue
            if len(tried) >= most_tries or time.monotonic() > deadline:
                return Shrunk(value, len(tried), False)
            tried.add(step)
            if holds(candidate):
                value = candidate
                break
        else:
            return Shrunk(value, len(tried), True)
