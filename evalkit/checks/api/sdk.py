import traceback
import warnings
from collections.abc import Iterator

from evalkit.checks.api.protocol import rules_for
from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import Reply, parsed_or_text, same_json
from evalkit.protocol.rules.clients import SDK_LOCK
from evalkit.protocol.rules.frames import bytes_for_sdk
from evalkit.protocol.rules.reference import sdk_reads_a_right_stream

_KINDS = {"raises": "the SDK raises {subject}: {error}", "disagrees": "the SDK and the deltas disagree on {subject}"}


@check(92, "the API's own client cannot read the stream", _KINDS, "answer", "broken stream")
def sdk(evidence: Evidence) -> list[Finding] | None:
    """The stream helper of the `openai` or `anthropic` package raises on the recorded bytes, or assembles another reply
    than evalkit does.
    """
    exchange = evidence.exchange
    if not exchange.has_reply or not exchange.request.get("stream"):
        return None
    rules = rules_for(exchange)
    try:
        with SDK_LOCK, warnings.catch_warnings(action="ignore"):  # of wrong types, which `protocol` names
            assembled = rules.sdk_replies(bytes_for_sdk(exchange.raw))
    except ImportError:
        raise  # a fault of this installation's, not of the server's
    except Exception as error:
        with SDK_LOCK:
            if not sdk_reads_a_right_stream(exchange.api.name):
                raise NotApplicableError("the installed SDK cannot read a right stream either") from None
        said = str(error) or traceback.extract_tb(error.__traceback__)[-1].line  # an assertion has no words
        return [Finding("raises", "stream", type(error).__name__, error=str(said)[:180])]
    if len(assembled) != len(exchange.replies):
        return [Finding("disagrees", "stream", "the number of choices")]
    pairs = zip(assembled, exchange.replies, strict=True)
    differences = dict.fromkeys(name for theirs, ours in pairs for name in _sdk_differences(theirs, ours))
    return [Finding("disagrees", "stream", name) for name in differences]


def _sdk_differences(theirs: Reply, ours: Reply) -> Iterator[str]:
    for name in ("content", "reasoning"):
        if (getattr(theirs, name) or "").strip() != (getattr(ours, name) or "").strip():
            yield f"the {name}"
    if theirs.finish_reason not in (None, ours.finish_reason):
        yield "the finish_reason"
    if len(theirs.tool_calls) != len(ours.tool_calls):
        yield "the number of calls"
        return
    for their_call, our_call in zip(theirs.tool_calls, ours.tool_calls, strict=True):
        if their_call.name != our_call.name:
            yield "a call's name"
        if their_call.id != our_call.id:
            yield "a call's id"
        # Anthropic's client completes unfinished JSON. Whether it may be unfinished is for `arguments` to say.
        value = parsed_or_text(our_call.arguments)
        if not isinstance(value, tuple) and not same_json(parsed_or_text(their_call.arguments), value):
            yield "a call's arguments"
