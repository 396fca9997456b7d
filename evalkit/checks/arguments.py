from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.protocol.endpoints import quoted, written_name


@check(40, "a tool call does not fit the tools offered")
def arguments(evidence: Evidence) -> str | None:
    """A call names no offered tool, or its arguments do not parse or fit. One that was cut need only start well."""
    calls, tools, exchange = evidence.reply.tool_calls, evidence.demands.tools, evidence.exchange
    for call in calls:
        is_cut = call is calls[-1] and (exchange.was_cut or bool(exchange.met_stop))
        name = written_name(call.namespace, call.name)
        tool = tools.get(name)
        if is_cut and not tool and call.arguments in ("", "{}") and any(each.startswith(name) for each in tools):
            continue
        if not tool or tool.namespace != call.namespace:
            return f"the call names {quoted(name)}, which is not one of the tools"
        if not tool.input or (is_cut and not call.arguments):
            continue
        # A parser may close the JSON of a call that was cut, which then lacks whatever was still to come.
        wanted = {"type": "object"} if is_cut and not tool.is_custom else tool.input.value
        if problem := evidence.judge.problem(tool.input.kind, wanted, call.arguments, is_cut):
            return f"the arguments {quoted(call.arguments, 100)} of {call.name} do not fit: {problem}"
        if is_cut:
            raise NotApplicableError("the last call was cut, so it was not held to its schema")
    return None
