import json

from evalkit.checks.check import Evidence, check
from evalkit.protocol.endpoints import parsed_or_text, quoted


@check(30, "the model's markers leak into the reply")
def markers(evidence: Evidence) -> str | None:
    """A marker of the model's is in content, a tool's name, or arguments (unless the case holds it itself)."""
    if evidence.exchange.api.is_raw:
        return None
    reply = evidence.reply
    for place, text in [("content", reply.content or ""), *(("a tool's name", call.name) for call in reply.tool_calls)]:
        for marker in evidence.profile.markers:
            if marker in text:
                return f"{marker} leaked into {place}: {quoted(text)}"
    return _marker_in_arguments(evidence)


def _marker_in_arguments(evidence: Evidence) -> str | None:
    """An argument may hold any text, so a marker is let pass where the request or the case's `expect` has it too."""
    for call in evidence.reply.tool_calls:
        value = parsed_or_text(call.arguments)
        text = call.arguments if isinstance(value, tuple) else json.dumps(value, ensure_ascii=False)
        for marker in evidence.profile.markers:
            escaped = json.dumps(marker, ensure_ascii=False)[1:-1]
            if marker in text or escaped in text:
                expected = [each.arguments for each in evidence.case.expect.tool_calls or []]
                if escaped not in json.dumps([evidence.case.request, expected], ensure_ascii=False):
                    return f"{marker} leaked into the arguments of {call.name}: {quoted(call.arguments)}"
    return None
