"""The scripted backend's source of tokens."""

import traceback

from .drafting import Drafter
from .script import Follower, script_of
from .stepping import Choice, Mask, Request, Step, verify
from .vocabulary import Vocabulary


class ScriptedSource:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._performances: dict[str, tuple[Follower, Drafter]] = {}

    def forget(self, request_id: str) -> None:
        self._performances.pop(request_id, None)

    def step(self, steps: list[Step]) -> list[list[int]]:
        return [self._write(step) for step in steps]

    def _write(self, step: Step) -> list[int]:
        request = step.request
        if request.id not in self._performances:
            try:
                follower = Follower(script_of(request), self._vocabulary, request)
                self._performances[request.id] = follower, Drafter(request, self._vocabulary)
            except Exception:  # a script that cannot be spelled costs its own request, not the engine
                request.trace({"fault": traceback.format_exc()})
                request.output.append(request.end_token)
                return [request.end_token]
        follower, drafter = self._performances[request.id]

        def choose(slot: int, mask: Mask) -> Choice:
            drafter.grammar_active = mask.active
            return follower.choose(mask)

        return verify(step, choose, self._vocabulary)

    def draft(self, requests: list[Request], length: int) -> list[list[int]]:
        performances = (self._performances.get(request.id) for request in requests)
        return [each[1].draft(each[0], length) if each else [] for each in performances]
