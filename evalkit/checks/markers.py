import json

from evalkit.checks.check import Evidence, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import parsed_or_text

_KINDS = {"leaked": "{wanted} leaked into {detail}: {got!q}"}


@check(30, "the model's markers leak into the reply", _KINDS, harm="cosmetic")
def markers(evidence: Evidence) -> Finding | None:
    """A marker of the model's is in content, a tool's name, or arguments (unless the case holds it itself)."""
    if evidence.exchange.api.is_raw:
        return None
    reply = evidence.reply
    names = [("calls", "a tool's name", call.name) for call in reply.tool_calls]
    for place, where, text in [("content", "content", reply.content or ""), *names]:
        for marker in evidence.profile.markers:
            if marker in text:
                return Finding("leaked", place, wanted=marker, got=text, detail=where)
    return _marker_in_arguments(evidence)


def _marker_in_arguments(evidence: Evidence) -> Finding | None:
    """An argument may hold any text, so a marker is let pass where the request or the case's `expect` has it too."""
    for call in evidence.reply.tool_calls:
        value = parsed_or_text(call.arguments)
        text = call.arguments if isinstance(value, tuple) else json.dumps(value, ensure_ascii=False)
        for marker in evidence.profile.markers:
            escaped = json.dumps(marker, ensure_ascii=False)[1:-1]
            if marker in text or escaped in text:
                expected = [each.arguments for each in evidence.case.expect.tool_calls or []]
                if escaped not in json.dumps([evidence.case.request, expected], ensure_ascii=False):
                    return Finding("leaked", "arguments", "", marker, call.arguments, f"the arguments of {call.name}")
    return None
