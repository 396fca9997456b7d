from evalkit.checks.check import Evidence, calls_as_data, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import written_name

_KINDS = {
    "unwanted_call": "tool_choice is none, but the reply has {got!c}",
    "no_call": "tool_choice demands a call, but the reply has none",
    "other_tool": "tool_choice names {wanted}, but the reply has {got!c}",
    "several_calls": "the request allows one call, but the reply has {got!c}",
}


@check(50, "tool_choice is not obeyed", _KINDS)
def tool_choice(evidence: Evidence) -> Finding | None:
    """A demanded call is missing, a call names a tool that `tool_choice` rules out, or there are several where the
    request allows one.
    """
    demands, reply, calls = evidence.demands, evidence.reply, evidence.reply.tool_calls
    is_cut = evidence.exchange.was_cut or evidence.exchange.met_stop
    if demands.tool_choice == "none" and calls:
        return Finding("unwanted_call", "calls", got=calls_as_data(calls))
    if demands.tool_choice in ("required", "named") and not (
        calls or is_cut or reply.finish_reason == "content_filter"
    ):
        return Finding("no_call", "calls")
    for call in calls if demands.allowed_tools else []:
        name, allowed = written_name(call.namespace, call.name), demands.allowed_tools or []
        if not any(name == each or (is_cut and call is calls[-1] and each.startswith(name)) for each in allowed):
            return Finding("other_tool", "calls", wanted=", ".join(allowed), got=calls_as_data(calls))
    if demands.single_call and len(calls) > 1:
        return Finding("several_calls", "calls", got=calls_as_data(calls))
    return None
