from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import as_count
from evalkit.protocol.endpoints import Exchange, quoted


@check(70, "usage disagrees with the reply", "answer")
def usage(evidence: Evidence) -> str | None:
    """A count is no whole number, does not add up, passes the token limit, or differs from what the engine did; or
    there is reasoning, but no reasoning tokens.
    """
    exchange, counts = evidence.exchange, evidence.reply.usage
    if not exchange.has_reply:
        return None
    for key in (key for key in counts if as_count(counts[key]) is None):
        return f"usage has {quoted(counts[key])} for {key}, which is not a count"
    prompt, completion = evidence.reply.prompt_tokens, counts.get("completion_tokens")
    reasoning = "".join(reply.reasoning or "" for reply in exchange.replies)
    if counts.get("reasoning_tokens") == 0 and reasoning.strip():
        return f"usage counts no reasoning tokens, but the reasoning is {quoted(reasoning, 100)}"
    if prompt is None or completion is None:
        if exchange.trace:
            return "usage does not count the prompt's and the completion's tokens"
        raise NotApplicableError("the reply has no usage")
    if counts.get("total_tokens", prompt + completion) != prompt + completion:
        return (
            f"usage has a total of {counts['total_tokens']}, but {prompt} and {completion} make {prompt + completion}"
        )
    for part, whole in (("reasoning_tokens", completion), ("cached_tokens", prompt)):
        if counts.get(part, 0) > whole:
            return f"usage has {counts[part]} {part} out of {whole}"
    if (limit := evidence.demands.max_tokens) is not None and completion > limit * len(exchange.choices):
        return f"usage counts {completion} completion tokens, past the limit of {limit}"
    if not completion and (reasoning or exchange.content or exchange.reply.tool_calls):
        return "usage counts no completion tokens, but the reply has output"
    return _unlike_the_engine(exchange, prompt, completion)


def _unlike_the_engine(exchange: Exchange, prompt: int, completion: int) -> str | None:
    traces = [choice.trace for choice in exchange.choices if choice.trace]
    if len(traces) < len(exchange.choices):
        return None
    written = sum(len(trace.written) for trace in traces)
    # A stop text can end a reply in the middle of a step, and vLLM may count the step whole.
    slack = sum(trace.step.count(trace.step[-1]) - 1 for trace in traces if trace.met_stop)
    if not written - slack <= completion <= written:
        return f"usage counts {completion} completion tokens, but the model wrote {written}"
    read = sum(trace.prompt_tokens or 0 for trace in traces[:: as_count(exchange.request.get("n")) or 1])
    return f"usage counts {prompt} prompt tokens, but the model read {read}" if read and prompt != read else None
