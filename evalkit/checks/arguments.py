from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import written_name

_KINDS = {
    "unknown_tool": "the call names {got!q}, which is not one of the tools",
    "misfit": "the arguments {got!q:100} of {wanted} do not fit: {detail}",
}


@check(40, "a tool call does not fit the tools offered", _KINDS)
def arguments(evidence: Evidence) -> Finding | None:
    """A call names no offered tool, or its arguments do not parse or fit. One that was cut need only start well."""
    calls, tools, exchange = evidence.reply.tool_calls, evidence.demands.tools, evidence.exchange
    for call in calls:
        is_cut = call is calls[-1] and (exchange.was_cut or bool(exchange.met_stop))
        name = written_name(call.namespace, call.name)
        tool = tools.get(name)
        if is_cut and not tool and call.arguments in ("", "{}") and any(each.startswith(name) for each in tools):
            continue
        if not tool or tool.namespace != call.namespace:
            return Finding("unknown_tool", "calls", got=name)
        if not tool.input or (is_cut and not call.arguments):
            continue
        # A parser may close the JSON of a call that was cut, which then lacks whatever was still to come.
        wanted = {"type": "object"} if is_cut and not tool.is_custom else tool.input.value
        if problem := evidence.judge.problem(tool.input.kind, wanted, call.arguments, is_cut):
            return Finding("misfit", "calls", wanted=call.name, got=call.arguments, detail=problem)
        if is_cut:
            raise NotApplicableError("the last call was cut, so it was not held to its schema")
    return None
