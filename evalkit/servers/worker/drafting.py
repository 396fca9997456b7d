"""Drafts from a script: right or wrong by chance, or with one token in the slot that a case asks for."""

import random

from .script import Follower
from .stepping import Request
from .vocabulary import Vocabulary

# A continuation byte cannot start a character, so every grammar forbids it.
_FORBIDDEN = b"\x80"


class Drafter:
    def __init__(self, request: Request, vocabulary: Vocabulary) -> None:
        self._request, self._vocabulary = request, vocabulary
        self._plan = request.instructions.get("drafts", {})
        self._chance = random.Random(self._plan.get("seed", 0))
        self.grammar_active = False  # at the last token written

    def draft(self, follower: Follower, length: int) -> list[int]:
        """At most `length` tokens."""
        accuracy = self._plan.get("accuracy", 1.0)
        tokens = [
            token if self._chance.random() < accuracy else self._other_than(token)
            for token in follower.upcoming(length)
        ]
        if not (place := self._plan.get("place")):
            return tokens
        before_slot = place["slot"] - 1
        if place["token"] == "forbidden":
            if self.grammar_active and before_slot < length:
                tokens[before_slot] = next(self._vocabulary.prefixes(_FORBIDDEN))
                self._request.trace({"placed": True})
            return tokens
        distance = follower.tokens_before(place.get("text"))
        if distance is None or distance < before_slot:
            return tokens
        if distance == before_slot:
            self._request.trace({"placed": True})
            return follower.upcoming(place["slot"]) + tokens[place["slot"] :]
        # A step writes its drafts and one token more: stop where the next draft must start.
        return tokens[: distance - before_slot - 1]

    def full_draft(self, follower: Follower, length: int) -> list[int]:
        """For a runner whose drafts have a fixed length. A wrong token ends a step as a shorter draft would."""
        tokens = self.draft(follower, length)
        return tokens + [self._other_than(token) for token in follower.upcoming(length)[len(tokens) :]]

    def _other_than(self, token: int) -> int:
        first, second = (next(self._vocabulary.prefixes(letter)) for letter in (b"x", b"y"))
        return second if token == first else first
