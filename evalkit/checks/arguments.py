from evalkit.checks.check import Evidence, check
from evalkit.endpoints import quoted


@check(40, "a tool call does not fit the tools offered")
def arguments(evidence: Evidence) -> str | None:
    """A call names no offered tool, or its arguments do not parse or fit, unless the limit cut them."""
    calls, tools = evidence.reply.tool_calls, evidence.demands.tools
    for call in calls[:-1] if evidence.exchange.was_cut else calls:
        if call.name not in tools:
            return f"the call names {quoted(call.name)}, which is not one of the tools"
        schema = tools[call.name] or {"type": "object"}
        if problem := evidence.judge.problem("json", schema, call.arguments):
            return f"the arguments {quoted(call.arguments, 100)} of {call.name} do not fit: {problem}"
    return None
