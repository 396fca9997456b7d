from evalkit.checks.check import Evidence, check
from evalkit.core import Finding

_KINDS = {"missing": "the call of {got!q} has no id", "repeated": "two calls have the id {got!q}"}


@check(52, "tool calls cannot be told apart by their ids", _KINDS)
def call_ids(evidence: Evidence) -> Finding | None:
    """A call has no id, or two calls of one reply share one."""
    seen = set()
    for call in evidence.reply.tool_calls:
        if not call.id:
            return Finding("missing", "calls", got=call.name)
        if call.id in seen:
            return Finding("repeated", "calls", got=call.id)
        seen.add(call.id)
    return None
