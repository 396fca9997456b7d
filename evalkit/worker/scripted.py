"""The scripted backend's source of tokens and drafts."""

import random
import traceback
from dataclasses import dataclass

from .script import Follower
from .stepping import Choice, Mask, Request, Step, verify
from .vocabulary import Vocabulary

_WITHOUT_SCRIPT = ["This model is scripted, and the request came with no script."]
# A continuation byte cannot start a character, so every grammar forbids it.
_FORBIDDEN = b"\x80"


@dataclass
class _Performance:
    follower: Follower
    chance: random.Random
    grammar_active: bool = False


class ScriptedSource:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._performances: dict[str, _Performance] = {}

    def forget(self, request_id: str) -> None:
        self._performances.pop(request_id, None)

    def step(self, steps: list[Step]) -> list[list[int]]:
        return [self._write(step) for step in steps]

    def _write(self, step: Step) -> list[int]:
        request = step.request
        if request.id not in self._performances:
            try:
                self._performances[request.id] = self._begin(request)
            except Exception:  # a script that cannot be spelled costs its own request, not the engine
                request.trace({"fault": traceback.format_exc()})
                request.output.append(request.end_token)
                return [request.end_token]
        performance = self._performances[request.id]

        def choose(slot: int, mask: Mask) -> Choice:
            performance.grammar_active = mask.active
            return performance.follower.choose(mask)

        return verify(step, choose, self._vocabulary)

    def _begin(self, request: Request) -> _Performance:
        lines = request.instructions.get("script") or _WITHOUT_SCRIPT
        follower = Follower(lines, self._vocabulary, request.end_token, request.max_tokens)
        return _Performance(follower, random.Random(request.instructions.get("drafts", {}).get("seed", 0)))

    def draft(self, requests: list[Request], length: int) -> list[list[int]]:
        return [self._draft(request, length) if request.id in self._performances else [] for request in requests]

    def _draft(self, request: Request, length: int) -> list[int]:
        performance = self._performances[request.id]
        plan = request.instructions.get("drafts", {})
        accuracy = plan.get("accuracy", 1.0)
        tokens = [
            token if performance.chance.random() < accuracy else self._other_than(token)
            for token in performance.follower.upcoming(length)
        ]
        if not (place := plan.get("place")):
            return tokens
        before_slot = place["slot"] - 1
        if place["token"] == "forbidden":
            if performance.grammar_active and before_slot < length:
                tokens[before_slot] = next(self._vocabulary.prefixes(_FORBIDDEN))
                request.trace({"placed": True})
            return tokens
        distance = performance.follower.tokens_before(place.get("text"))
        if distance is None or distance < before_slot:
            return tokens
        if distance == before_slot:
            request.trace({"placed": True})
            return performance.follower.upcoming(place["slot"]) + tokens[place["slot"] :]
        # A step writes its drafts and one token more: stop where the next draft must start.
        return tokens[: distance - before_slot - 1]

    def _other_than(self, token: int) -> int:
        first, second = (next(self._vocabulary.prefixes(letter)) for letter in (b"x", b"y"))
        return second if token == first else first
