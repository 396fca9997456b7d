from evalkit.checks.check import Evidence, check
from evalkit.endpoints import quoted_calls


@check(50, "tool_choice is not obeyed")
def tool_choice(evidence: Evidence) -> str | None:
    """A required or named call is missing, or `none` got a call."""
    demands, calls = evidence.demands, evidence.reply.tool_calls
    if demands.tool_choice == "none" and calls:
        return f"tool_choice is none, but the reply has {quoted_calls(calls)}"
    if demands.tool_choice in ("required", "named") and not calls and not evidence.exchange.was_cut:
        return "tool_choice demands a call, but the reply has none"
    if demands.named_tool and any(call.name != demands.named_tool for call in calls):
        return f"tool_choice names {demands.named_tool}, but the reply has {quoted_calls(calls)}"
    return None
