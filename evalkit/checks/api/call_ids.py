from evalkit.checks.check import Evidence, check
from evalkit.protocol.endpoints import quoted


@check(52, "tool calls cannot be told apart by their ids")
def call_ids(evidence: Evidence) -> str | None:
    """A call has no id, or two calls of one reply share one."""
    seen = set()
    for call in evidence.reply.tool_calls:
        if not call.id:
            return f"the call of {quoted(call.name)} has no id"
        if call.id in seen:
            return f"two calls have the id {quoted(call.id)}"
        seen.add(call.id)
    return None
