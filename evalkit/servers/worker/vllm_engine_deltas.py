"""Groups a request's steps inside the engine, for the Rust front end. It makes one delta of each output."""

import functools
from typing import Any

from .deltas import Pacer, delta_sizes
from .settings import add_to_trace, instructions
from .vocabulary import Vocabulary

_OF_THE_FIRST_STEP = ("prefill_stats", "new_prompt_logprobs_tensors", "num_cached_tokens", "events")


def pace_in_engine(vocabulary: Vocabulary) -> None:
    from vllm.v1.core.sched.scheduler import Scheduler

    update, paced = Scheduler.update_from_output, dict[str, tuple[Pacer, str | None]]()

    @functools.wraps(update)
    def paced_update(self: Any, scheduled: Any, *arguments: Any, **keywords: Any) -> Any:
        for request_id in scheduled.finished_req_ids:
            paced.pop(request_id, None)
        for new in scheduled.scheduled_new_reqs:
            asked = instructions(new.sampling_params.extra_args)
            sizes = delta_sizes(asked, lambda text: len(vocabulary.spell(text))) if asked.get("streamed") else [1]
            trace = asked.get("trace") if asked.get("streamed") else None
            paced.setdefault(new.req_id, (Pacer(sizes, lambda output: len(output.new_token_ids)), trace))
        by_client = update(self, scheduled, *arguments, **keywords)
        for outputs in by_client.values():
            outputs.outputs = [each for output in outputs.outputs for each in _released(output, paced)]
        return by_client

    Scheduler.update_from_output = paced_update


def _released(output: Any, paced: dict[str, tuple[Pacer, str | None]]) -> list[Any]:
    if output.request_id not in paced or getattr(output, "new_logprobs", None) is not None:
        return [output]
    pacer, trace = paced[output.request_id]
    pacer.add(output, last=output.finished)
    if not (group := pacer.take()):
        return []
    output.new_token_ids = [token for each in group for token in each.new_token_ids]
    for name in _OF_THE_FIRST_STEP:
        if getattr(group[0], name, None):
            setattr(output, name, getattr(group[0], name))
    add_to_trace(trace, {"delta": len(output.new_token_ids)})
    return [output]
