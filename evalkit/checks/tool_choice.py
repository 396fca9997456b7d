from evalkit.checks.check import Evidence, check
from evalkit.protocol.endpoints import quoted_calls, written_name


@check(50, "tool_choice is not obeyed")
def tool_choice(evidence: Evidence) -> str | None:
    """A demanded call is missing, a call names a tool that `tool_choice` rules out, or there are several where the
    request allows one.
    """
    demands, reply, calls = evidence.demands, evidence.reply, evidence.reply.tool_calls
    is_cut = evidence.exchange.was_cut or evidence.exchange.met_stop
    if demands.tool_choice == "none" and calls:
        return f"tool_choice is none, but the reply has {quoted_calls(calls)}"
    if demands.tool_choice in ("required", "named") and not (
        calls or is_cut or reply.finish_reason == "content_filter"
    ):
        return "tool_choice demands a call, but the reply has none"
    for call in calls if demands.allowed_tools else []:
        name, allowed = written_name(call.namespace, call.name), demands.allowed_tools or []
        if not any(name == each or (is_cut and call is calls[-1] and each.startswith(name)) for each in allowed):
            return f"tool_choice names {', '.join(allowed)}, but the reply has {quoted_calls(calls)}"
    if demands.single_call and len(calls) > 1:
        return f"the request allows one call, but the reply has {quoted_calls(calls)}"
    return None
