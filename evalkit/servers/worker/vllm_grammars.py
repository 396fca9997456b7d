"""Older releases keep the grammar backend that their first request chose, so one case could decide another's."""

import copy
import functools
from typing import Any

from .settings import instructions


@functools.cache
def keep_trials_apart() -> None:
    """Each trial gets the backend that a server of its own would keep. Real clients share one, as they do in vLLM."""
    from vllm.v1.structured_output import StructuredOutputManager

    grammar_init, backends = StructuredOutputManager.grammar_init, dict[str, Any]()

    @functools.lru_cache(maxsize=4096)
    def choices_of(trial: str) -> dict[str, str]:
        return {}

    def grammar_init_for_trial(self: Any, request: Any) -> None:
        if request.structured_output_request is None or not hasattr(self, "backend"):
            return grammar_init(self, request)  # type: ignore[no-any-return]
        sampling = request.sampling_params
        trial = str(instructions(sampling.extra_args).get("trial"))
        name = choices_of(trial).setdefault("first", sampling.structured_outputs._backend)
        own = copy.copy(self)  # grammars compile in threads, which read the backend later
        own.backend = backends.get(name)
        grammar_init(own, request)
        backends[name], self.backend = own.backend, self.backend or own.backend

    StructuredOutputManager.grammar_init = grammar_init_for_trial
