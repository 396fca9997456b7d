"""A cost near its limit falls on either side of it by chance. That is neither a pass nor news."""

from collections.abc import Sequence

from evalkit.core import Row

_CLEARLY_LINEAR = 14  # times the cost of a tenth; linear work takes 8 to 11
_NOISE = 1.4  # the most by which two measurements of one cost differ


def growth_of(rows: Sequence[Row]) -> float:
    """The highest ratio of a trial's CPU time to its twin's, or 0 if none was measured."""
    ratios = (row.cpu_seconds / row.twin_cpu_seconds for row in rows if row.cpu_seconds and row.twin_cpu_seconds)
    return max(ratios, default=0)


def is_near_the_limit(rows: Sequence[Row]) -> bool:
    return all(row.verdict == "pass" for row in rows) and growth_of(rows) > _CLEARLY_LINEAR


def differ_by_noise(before: Sequence[Row], now: Sequence[Row]) -> bool:
    """Whether nothing but the cost fails on either build, and it is about the same on both."""
    only_cost = all(row.verdict == "pass" or row.failed_checks == ["cost"] for row in (*before, *now))
    less, more = sorted([growth_of(before), growth_of(now)])
    return only_cost and more < less * _NOISE
