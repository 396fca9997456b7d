from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding, as_count
from evalkit.protocol.endpoints import Exchange

_KINDS = {
    "no_count": "usage has {got!q} for {subject}, which is not a count",
    "reasoning_not_counted": "usage counts no reasoning tokens, but the reasoning is {got!q:100}",
    "missing": "usage does not count the prompt's and the completion's tokens",
    "wrong_total": "usage has a total of {got}, but {detail[0]} and {detail[1]} make {wanted}",
    "part_over_whole": "usage has {got} {subject} out of {wanted}",
    "past_limit": "usage counts {got} completion tokens, past the limit of {wanted}",
    "output_not_counted": "usage counts no completion tokens, but the reply has output",
    "unlike_output": "usage counts {got} completion tokens, but the model wrote {wanted}",
    "unlike_prompt": "usage counts {got} prompt tokens, but the model read {wanted}",
}


@check(70, "usage disagrees with the reply", _KINDS, "answer", "cosmetic")
def usage(evidence: Evidence) -> Finding | None:
    """A count is no whole number, does not add up, passes the token limit, or differs from what the engine did; or
    there is reasoning, but no reasoning tokens.
    """
    exchange, counts = evidence.exchange, evidence.reply.usage
    if not exchange.has_reply:
        return None
    for key in (key for key in counts if as_count(counts[key]) is None):
        return Finding("no_count", "usage", key, got=counts[key])
    prompt, completion = evidence.reply.prompt_tokens, counts.get("completion_tokens")
    reasoning = "".join(reply.reasoning or "" for reply in exchange.replies)
    if counts.get("reasoning_tokens") == 0 and reasoning.strip():
        return Finding("reasoning_not_counted", "usage", got=reasoning)
    if prompt is None or completion is None:
        if exchange.trace:
            return Finding("missing", "usage")
        raise NotApplicableError("the reply has no usage")
    if counts.get("total_tokens", prompt + completion) != prompt + completion:
        return Finding("wrong_total", "usage", "", prompt + completion, counts["total_tokens"], [prompt, completion])
    for part, whole in (("reasoning_tokens", completion), ("cached_tokens", prompt)):
        if counts.get(part, 0) > whole:
            return Finding("part_over_whole", "usage", part, whole, counts[part])
    if (limit := evidence.demands.max_tokens) is not None and completion > limit * len(exchange.choices):
        return Finding("past_limit", "usage", wanted=limit, got=completion)
    if not completion and (reasoning or exchange.content or exchange.reply.tool_calls):
        return Finding("output_not_counted", "usage")
    return _unlike_the_engine(exchange, prompt, completion)


def _unlike_the_engine(exchange: Exchange, prompt: int, completion: int) -> Finding | None:
    traces = [choice.trace for choice in exchange.choices if choice.trace]
    if len(traces) < len(exchange.choices):
        return None
    written = sum(len(trace.written) for trace in traces)
    # A stop text can end a reply in the middle of a step, and vLLM may count the step whole.
    slack = sum(trace.step.count(trace.step[-1]) - 1 for trace in traces if trace.met_stop)
    if not written - slack <= completion <= written:
        return Finding("unlike_output", "usage", wanted=written, got=completion)
    read = sum(trace.prompt_tokens or 0 for trace in traces[:: as_count(exchange.request.get("n")) or 1])
    return Finding("unlike_prompt", "usage", wanted=read, got=prompt) if read and prompt != read else None
