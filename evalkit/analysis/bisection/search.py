"""The search itself, apart from what a build is."""

import itertools
import math
from collections.abc import Mapping

_MISS_CHANCE = 0.01
MOST_REPEATS = 100


def bracket(verdicts: Mapping[int, str]) -> tuple[int, int]:
    """The last position known to be like the first, and the first that is known to differ."""
    told = {position: verdict for position, verdict in verdicts.items() if verdict in ("pass", "fail")}
    different = min(position for position, verdict in told.items() if verdict != told[0])
    return max(position for position in told if position < different), different


def next_position(verdicts: Mapping[int, str]) -> int | None:
    """The position to try next, or None when nothing more can be learnt.

    Builds that cannot run tend to come in stretches, so beside one the search moves to the middle of the
    longest untried stretch, and not to the neighbour.
    """
    same, different = bracket(verdicts)
    tried = sorted(position for position in verdicts if same <= position <= different)
    low, high = max(itertools.pairwise(tried), key=lambda gap: gap[1] - gap[0])
    return (low + high) // 2 if high - low > 1 else None


def repeats_needed(failed: int, total: int) -> int:
    """How many repeats show a fault of this rate 99 times in 100. One more pass is assumed, as a margin."""
    rate = failed / (total + 1)
    return min(MOST_REPEATS, math.ceil(math.log(_MISS_CHANCE) / math.log(1 - rate)))
