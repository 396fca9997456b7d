from evalkit.checks.check import Evidence, check
from evalkit.endpoints import quoted


@check(70, "usage disagrees with the reply")
def usage(evidence: Evidence) -> str | None:
    """A count is not a whole number, or the reply has reasoning but counts no reasoning tokens."""
    reply = evidence.reply
    if reply.bad_counts:
        return f"usage has a {reply.bad_counts[0]} that is not a count"
    if reply.reasoning_tokens == 0 and (reply.reasoning or "").strip():
        return f"usage counts no reasoning tokens, but the reasoning is {quoted(reply.reasoning, 100)}"
    return None
