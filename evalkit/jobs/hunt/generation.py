"""Draws a hunt's examples, dealing each twist's values as from a deck of cards."""

import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from evalkit.sources.turns.twists import ARGUMENT_GROUPS, Example, Group, Repertoire, Twist

Card = TypeVar("Card")
_SHAPES = [*["call"] * 17, *[None] * 5, *["json-answer"] * 6, "text-constraint", "odd-field"]
_ENDPOINTS = [*[None] * 5, "responses", "responses", "messages", "messages"]
_TIMINGS = [*[None] * 8, *["deltas"] * 4, "drafts", "drafts", "limit", "late-limit", "stop"]
# Each entry is one try at a twist of that group, with its chance in percent.
_Tries = list[tuple[Group, int]]
_FOR_ANY: _Tries = [("request", 40), ("conversation", 30), ("reasoning", 30), ("engine", 70)]
_FOR_AN_ARGUMENT: _Tries = [("type", 50), ("value", 50), ("value", 15), ("nesting", 30), ("schema", 40), ("key", 10)]
_FOR_A_SHAPE: dict[str | None, _Tries] = {
    "call": [("call", 50), ("call", 25), ("calls", 30), ("prose", 15), ("slip", 10), ("grammar", 5)],
    None: [("prose", 90), ("prose", 50), ("request", 60), ("reasoning", 50)],
    "json-answer": [("request", 50), ("grammar", 20)],
    "text-constraint": [("request", 50), ("grammar", 20)],
}
_SWITCHES: tuple[Group, ...] = ("request", "conversation", "call", "calls", "slip")
_OF_A_CALL = (*ARGUMENT_GROUPS, "call", "calls", "slip")
_ALL_VALUES_UP_TO, _SOME_VALUES = 15, 2
_SLOW, _CHANCE_OF_SLOW = "huge-string", 0.1


class Generator:
    """A seed gives the same examples."""

    def __init__(self, repertoire: Repertoire, seed: str) -> None:
        self._repertoire, self._random = repertoire, random.Random(seed)
        self._decks: dict[object, list[Any]] = {}

    def __iter__(self) -> Iterator[Example]:
        """The plain turns, and then examples without end. Some come twice, and some cannot be spelled."""
        for endpoint in (None, "responses", "messages", "completions"):
            yield from (self._twists(shape, endpoint) for shape in (None, "call"))
        singles = self._singles()
        while True:
            yield from itertools.islice(singles, 3)
            yield self._switched() if self._random.random() < 0.5 else self._drawn()

    def _deal(self, name: object, cards: Sequence[Card]) -> Card:
        """Each card comes once before any comes again, so that a short hunt leaves out as little as it can."""
        deck: list[Card] = self._decks.get(name) or self._random.sample(list(cards), len(cards))
        self._decks[name] = deck
        return deck.pop()

    def _twists(self, *names: str | None, slot: int = 0) -> Example:
        kinds = self._repertoire.kinds
        return tuple(Twist(n, self._deal(("value", n), kinds[n].values), slot) for n in names if n and n in kinds)

    def _tried(self, tries: _Tries, slot: int = 0) -> Example:
        named = self._repertoire.named
        groups = [group for group, chance in tries if named(group) and self._random.randrange(100) < chance]
        names = [self._deal(group, named(group)) for group in groups]
        return self._twists(*(n for n in names if n != _SLOW or self._random.random() < _CHANCE_OF_SLOW), slot=slot)

    def _singles(self) -> Iterator[Example]:
        """Each twist by itself, a value of every kind before a second of any. What fails here needs no shrinking, and
        then explains larger examples at once."""
        queues = []
        for name, kind in self._repertoire.kinds.items():
            count = (
                len(kind.values) if len(kind.values) <= _ALL_VALUES_UP_TO and kind.group != "value" else _SOME_VALUES
            )
            for setting in self._settings_of(name, kind.group):
                queues.append([(*self._twists(*setting), *self._twists(name)) for _ in range(count)])
        self._random.shuffle(queues)
        return (example for turn in itertools.zip_longest(*queues) for example in turn if example)

    @staticmethod
    def _settings_of(name: str, group: Group) -> list[tuple[str, ...]]:
        """The twists beside which one has an effect."""
        if group == "timing":
            return [("call",), ("call", "further-call"), ("json-answer",), *([("call", "prose")] * (name == "deltas"))]
        if group in ("request", "grammar"):
            return [("call",), ("json-answer",)]
        if group == "schema":
            return [("call", "integer")]
        if group == "prose":
            return [("tools-offered",)]
        if name == "reluctant":
            return [("call", "required")]
        return [] if group == "endpoint" else [("call",) * (group in _OF_A_CALL)]

    def _switched(self) -> Example:
        """Plain values under a few of the request's switches, since most faults of serving need two."""
        shape = self._deal("switched shapes", ["call", "call", "call", "json-answer", None])
        groups = [group for group in _SWITCHES if shape == "call" or group not in _OF_A_CALL]
        names = [name for group in groups for name in self._repertoire.named(group)]
        switches = [self._deal(("switches", shape == "call"), names) for _ in range(3 if names else 0)]
        several = "further-call" if shape == "call" and self._random.random() < 0.5 else None
        endpoint = self._deal("switched endpoints", [None, "responses", "messages"])
        return self._twists(shape, endpoint, self._deal("timings", _TIMINGS), several, *dict.fromkeys(switches))

    def _drawn(self) -> Example:
        shape = self._deal("shapes", [each for each in _SHAPES if each is None or each in self._repertoire.kinds])
        is_raw = shape != "call" and self._random.random() < 0.1
        endpoint = "completions" if is_raw else self._deal("endpoints", _ENDPOINTS)
        twists = self._twists(shape, endpoint, self._deal("timings", _TIMINGS))
        twists += self._tried(_FOR_A_SHAPE.get(shape, []) + _FOR_ANY)
        if shape == "call" and "prose" in map(self._repertoire.group_of, twists):
            twists += self._twists("prose")
        if "reluctant" in (twist.kind for twist in twists):
            twists += self._twists(self._deal("forced", ["required", "named"]))
        for slot in range(self._random.randint(1, 3) if shape in ("call", "json-answer") else 0):
            twists += self._twists("further-argument" if slot else None) + self._tried(_FOR_AN_ARGUMENT, slot)
        return twists
