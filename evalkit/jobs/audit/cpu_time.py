"""Compares the CPU time that a log's largest requests cost on the two servers."""

import json
from collections.abc import Iterator

from evalkit.core import FullRow
from evalkit.formats import Case
from evalkit.formats.cost import Cost
from evalkit.jobs.audit.effects import Effect

_FEWEST, _MOST, _LARGE = 4, 24, 2000  # each must run alone; the last is in characters
_MUCH_MORE, _NOISE = 3, 0.05  # times; seconds


def measuring(cases: list[Case]) -> dict[str, Case]:
    """By id, those to measure. A reply's text costs far more than a prompt's."""

    def size(case: Case) -> int:
        return len(repr(case.script)) + len(json.dumps(case.request)) // 50

    largest = sorted(cases, key=size, reverse=True)[:_MOST]
    chosen = (c for at, c in enumerate(largest) if at < _FEWEST or len(cases) <= _MOST or size(c) >= _LARGE)
    return {case.id: case.model_copy(update={"cost": Cost()}) for case in chosen}


def cost_effects(before: list[FullRow], after: list[FullRow]) -> Iterator[Effect]:
    for old, new in zip(before, after, strict=True):
        if (
            old.cpu_seconds
            and new.cpu_seconds
            and new.cpu_seconds >= max(old.cpu_seconds * _MUCH_MORE, old.cpu_seconds + _NOISE)
        ):
            detail = f"it takes {new.cpu_seconds / old.cpu_seconds:.0f} times as much: {new.cpu_seconds:.2f} s"
            yield Effect("costlier", "a request costs vLLM much more CPU time", new.stream, detail)
