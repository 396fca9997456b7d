"""The search itself, apart from what a build is."""

import itertools
import math
from collections.abc import Mapping

_MISS_CHANCE = 0.01
MOST_REPEATS = 100


Sides = Mapping[int, bool | None]  # for each position tried: is it like the last one? None if it cannot tell


def bracket(sides: Sides) -> tuple[int, int]:
    """The last position known to be unlike the last one, or else -1; and the first that is known to be like it."""
    different = min(position for position, side in sides.items() if side)
    return max((p for p, side in sides.items() if side is False and p < different), default=-1), different


def next_position(sides: Sides) -> int | None:
    """The position to try next, or None when nothing more can be learnt.

    Builds that cannot run tend to come in stretches, so beside one the search moves to the middle of the
    longest untried stretch, and not to the neighbour.
    """
    same, different = bracket(sides)
    tried = sorted(position for position in {same, *sides} if same <= position <= different)
    low, high = max(itertools.pairwise(tried), key=lambda gap: gap[1] - gap[0])
    return (low + high) // 2 if high - low > 1 else None


def repeats_needed(failed: int, total: int) -> int:
    """How many repeats show a fault of this rate 99 times in 100. One more pass is assumed, as a margin."""
    rate = failed / (total + 1)
    return min(MOST_REPEATS, math.ceil(math.log(_MISS_CHANCE) / math.log(1 - rate)))
