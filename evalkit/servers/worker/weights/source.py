"""The cpu backend's source of tokens and drafts: real weights, under vLLM's real mask."""

import itertools
import random

import torch

from ..settings import settings as read_settings
from ..stepping import Request, Step, verify
from ..vocabulary import Vocabulary
from .drafts import ModelDrafter, NgramDrafter
from .model import Caches, Model, Query
from .sampling import choose


class WeightsSource:
    def __init__(self, vocabulary: Vocabulary) -> None:
        settings = read_settings()
        torch.set_num_threads(settings["threads"])
        self._vocabulary = vocabulary
        self._model = Model(settings["weights"])
        self._caches = Caches()
        self._drafter: ModelDrafter | NgramDrafter
        if "draft_weights" in settings:
            self._drafter = ModelDrafter(Model(settings["draft_weights"]))
        else:
            self._drafter = NgramDrafter(*settings["ngram"])

    def step(self, steps: list[Step]) -> list[list[int]]:
        """One pass gives the logits after every draft token of every request."""
        queries = []
        for step in steps:
            request = step.request
            drafts = list(itertools.takewhile(lambda token: token >= 0, step.drafts))  # vLLM pads with -1
            tokens = request.prompt + request.output + drafts
            queries.append(Query(self._caches.of(request.id, tokens), tokens, rows=len(drafts) + 1))
        return [self._write(step, logits) for step, logits in zip(steps, self._model.logits(queries), strict=True)]

    def _write(self, step: Step, logits: torch.Tensor) -> list[int]:
        request = step.request
        seed = random.getrandbits(63) if request.sampling.seed is None else request.sampling.seed
        return verify(step, lambda slot, mask: choose(logits[slot], request, mask, seed), self._vocabulary)

    def draft(self, requests: list[Request], length: int) -> list[list[int]]:
        return self._drafter.draft(requests, length)

    def forget(self, request_id: str) -> None:
        self._caches.release(request_id)
        self._drafter.forget(request_id)
