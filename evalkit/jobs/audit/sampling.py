"""Chooses which requests of a log to replay, while it is read.

A group is one shape of request with one kind of reply. Its first few are replayed, and so is each that brings a feature
new to the group. Where those end differently, the features that set them apart split the groups of the next reading.
"""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from evalkit.jobs.audit.shapes import Shape

SAMPLE, SMALL_LOG, WIDE_SAMPLE = 3, 100, 200
GroupKey = tuple[str, str, frozenset[str]]


@dataclass
class Group:
    members: list[int] = field(default_factory=list)  # by their numbers in the log
    covered: set[str] = field(default_factory=set)

    def outcomes(self, replayed: Mapping[int, Hashable]) -> Counter[Hashable]:
        return Counter(replayed[member] for member in self.members if member in replayed)


class Sampler:
    def __init__(self, every_one: bool) -> None:
        self.groups: dict[GroupKey, Group] = {}
        self._every_one = every_one
        self._features: dict[int, frozenset[str]] = {}  # of those chosen
        self._splits, self._widened = set[str](), set[GroupKey]()

    def takes(self, number: int, shape: Shape) -> bool:
        key = (shape.request, shape.reply, shape.features & self._splits)
        group = self.groups.setdefault(key, Group())
        group.members.append(number)
        if self._every_one:
            return True
        size = WIDE_SAMPLE if key in self._widened else SAMPLE
        is_taken = number < SMALL_LOG or len(group.members) <= size or not shape.features <= group.covered
        if is_taken or number in self._features:
            group.covered |= shape.features
            self._features[number] = shape.features
        return is_taken

    def refine(self, replayed: Mapping[int, Hashable]) -> bool:
        """Whether the log must be read again, since some group's sample cannot speak for the rest of it."""
        before = len(self._splits), len(self._widened)
        for key, group in self.groups.items():
            outcomes = group.outcomes(replayed)
            if len(outcomes) < 2 or outcomes.total() == len(group.members):
                continue
            usual, sample = outcomes.most_common(1)[0][0], [each for each in group.members if each in replayed]
            harmless = set[str]().union(*(self._features[each] for each in sample if replayed[each] == usual))
            suspects = [self._features[each] - harmless for each in sample if replayed[each] != usual]
            self._splits.update(*suspects)
            if not all(suspects):
                self._widened.add(key)
        return before != (len(self._splits), len(self._widened))

    def start_again(self) -> None:
        self.groups = {}
