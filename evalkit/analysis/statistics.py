"""Intervals and tests for rates. Unless it says otherwise, a function counts cases, never one case's trials."""

import math
from collections.abc import Sequence
from statistics import NormalDist

CONFIDENCE = 0.95


def _z(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson_interval(passed: float, total: float, confidence: float = CONFIDENCE) -> tuple[float, float]:
    """The Wilson score interval of a rate. With nothing counted, it is all of 0 to 1."""
    if total == 0:
        return 0.0, 1.0
    z = _z(confidence)
    centre = (passed + z * z / 2) / (total + z * z)
    half = z * math.sqrt(passed * (total - passed) / total + z * z / 4) / (total + z * z)
    return 0.0 if passed == 0 else centre - half, 1.0 if passed == total else centre + half


def mcnemar_p(worse: int, better: int) -> float:
    """The exact, two-sided McNemar test: could the cases that flipped have gone each way by a fair coin?"""
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(worse, better), worse + better, 0.5))) if worse != better else 1.0


def fails_less_p(failed: int, tries: int, failed_after: int, tries_after: int) -> float:
    """Fisher's exact test, one-sided, on the tries of one case: could the second server fail as often as the first?"""
    failures = failed + failed_after
    ways = sum(math.comb(tries_after, n) * math.comb(tries, failures - n) for n in range(failed_after + 1))
    return ways / math.comb(tries + tries_after, failures)


def paired_interval(
    both: float, worse: float, better: float, neither: float, confidence: float = CONFIDENCE
) -> tuple[float, float]:
    """The interval of the second rate less the first, on the same cases: Newcombe's (1998) method 10.

    `worse` cases passed only the first time, and `better` ones only the second.
    """
    total = both + worse + better + neither
    if total == 0:
        return -1.0, 1.0
    first, second = (both + worse) / total, (both + better) / total
    first_low, first_high = wilson_interval(both + worse, total, confidence)
    second_low, second_high = wilson_interval(both + better, total, confidence)
    margins = (both + worse) * (better + neither) * (both + better) * (worse + neither)
    agreement = both * neither - worse * better
    if agreement > 0:
        agreement = max(agreement - total / 2, 0)
    correlation = agreement / math.sqrt(margins) if margins else 0.0

    def combined(one: float, other: float) -> float:
        return math.sqrt(max(0.0, one**2 - 2 * correlation * one * other + other**2))

    change = second - first
    return (
        change - combined(second - second_low, first_high - first),
        change + combined(second_high - second, first - first_low),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment, in the order given. It holds however the tests depend on each other."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return adjusted
