"""Names the way in which a trial spent tokens without finishing."""

from collections import Counter

from evalkit.models.profile import ModelProfile
from evalkit.protocol.endpoints import Exchange, parsed_or_text

_WHITESPACE_RUN = 64  # characters; no layout needs as many
_REPEATS = 3


def blowup_kind(exchanges: list[Exchange], profile: ModelProfile) -> str:
    """`whitespace`, `repeated_calls`, `unclosed_call` or `other`."""
    last = exchanges[-1]
    reply = last.reply
    # Without a trace, only what the parsers let through can be seen.
    parsed = [reply.reasoning or "", reply.content or "", *(call.arguments for call in reply.tool_calls)]
    text = "".join(last.trace.written if last.trace else parsed)
    if len(text) - len(text.rstrip()) >= _WHITESPACE_RUN:
        return "whitespace"
    whole_calls = Counter(
        (call.name, call.arguments)
        for exchange in exchanges
        for call in exchange.reply.tool_calls[: None if _ended(exchange) else -1]
    )
    if max(whole_calls.values(), default=0) >= _REPEATS:
        return "repeated_calls"
    start, end = profile.call_start, profile.call_end
    left_open = bool(start and end and text.rfind(start) > text.rfind(end))
    broken = bool(reply.tool_calls) and isinstance(parsed_or_text(reply.tool_calls[-1].arguments), tuple)
    return "unclosed_call" if left_open or broken else "other"


def _ended(exchange: Exchange) -> bool:
    return exchange.trace.ended if exchange.trace else exchange.reply.finish_reason != "length"
