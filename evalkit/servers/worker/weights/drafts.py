"""Drafters for real weights. Like vLLM's own, they know nothing of the grammar: the scheduler checks their drafts."""

from ..stepping import Request
from .model import Caches, Model, Query


class NgramDrafter:
    """Finds an earlier occurrence of the last few tokens, and proposes what followed it."""

    def __init__(self, shortest: int, longest: int) -> None:
        self._sizes = range(longest, shortest - 1, -1)

    def draft(self, requests: list[Request], length: int) -> list[list[int]]:
        return [self._continuation(request.prompt + request.output, length) for request in requests]

    def _continuation(self, tokens: list[int], length: int) -> list[int]:
        ends = [index + 1 for index, token in enumerate(tokens[:-1]) if token == tokens[-1]]
        for size in self._sizes:
            for end in ends:
                if end >= size and tokens[end - size : end] == tokens[-size:]:
                    return tokens[end : end + length]
        return []

    def forget(self, request_id: str) -> None:
        """It keeps nothing."""


class ModelDrafter:
    """A smaller model with the same vocabulary, decoded greedily."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._caches = Caches()

    def draft(self, requests: list[Request], length: int) -> list[list[int]]:
        drafts: list[list[int]] = [[] for _ in requests]
        for _ in range(length):
            going_on = [
                (request, own, tokens)
                for request, own in zip(requests, drafts, strict=True)
                if len(tokens := request.prompt + request.output + own) <= self._model.context
            ]
            queries = [Query(self._caches.of(request.id, tokens), tokens) for request, _, tokens in going_on]
            for (_, own, _), logits in zip(going_on, self._model.logits(queries), strict=True):
                own.append(int(logits.argmax()))
        return drafts

    def forget(self, request_id: str) -> None:
        self._caches.release(request_id)
