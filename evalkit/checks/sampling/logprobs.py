import math
import re

from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding, as_count
from evalkit.protocol.endpoints import Logprob, Trace

_TOLERANCE = 0.01
_KINDS = {
    "missing": "the log probabilities are for {got!q}, and the content is {wanted!q}",
    "many_alternatives": "{detail!q} has {got} alternatives, and at most {wanted} were asked for",
    "too_many": "there are {got} log probabilities for {wanted} tokens",
    "other_token": "log probability {detail} is for {got!q}, and the token written is {wanted!q}",
    "other_value": "the log probability of {detail!q} is {got!q}, and the logits give {wanted:.3f}",
}


@check(64, "log probabilities do not match the tokens", _KINDS)
def logprobs(evidence: Evidence) -> Finding | None:
    """They are missing for a part of the content, name other tokens than were written, or have other values than the
    logits give.
    """
    exchange, entries, trace = evidence.exchange, evidence.reply.logprobs, evidence.exchange.trace
    asked = evidence.asked_of_sampler("logprobs") if "logprobs" in exchange.api.own_keys else None
    if asked is None or asked is False:
        return None
    if exchange.request.get("echo") or any(entry.token.startswith("token_id:") for entry in entries):
        raise NotApplicableError("the entries hold the prompt, or ids in the place of text")
    listed = iter(_ascii_letters("".join(entry.token for entry in entries)))
    if not all(letter in listed for letter in _ascii_letters(exchange.content)):
        return Finding("missing", "logprobs", wanted=exchange.content, got=[entry.token for entry in entries])
    # On completions, the sampled token comes on top of those asked for.
    most = (as_count(asked) or 0) + 1 if exchange.api.is_raw else exchange.request.get("top_logprobs") or 0
    for entry in entries:
        if 0 <= most < entry.alternatives:
            return Finding("many_alternatives", "logprobs", wanted=most, got=entry.alternatives, detail=entry.token)
    if len(entries) > (written := len(trace.written) if trace else evidence.reply.completion_tokens or math.inf):
        return Finding("too_many", "logprobs", wanted=written, got=len(entries))
    if not trace or len(entries) < written:
        raise NotApplicableError("their values, since the server does not show the logits of each")
    return _unlike_the_logits(entries, trace)


def _unlike_the_logits(entries: list[Logprob], trace: Trace) -> Finding | None:
    for at, (entry, text, offered) in enumerate(zip(entries, trace.written, trace.scores, strict=False)):
        if entry.token.isascii() and entry.token and "\\x" not in text and entry.token.strip() != text.strip():
            return Finding("other_token", "logprobs", wanted=text, got=entry.token, detail=at)
        logits = {token: logit for token, logit, _ in offered}
        # Whether a grammar's mask counts as part of the raw logits is vLLM's choice.
        if trace.engine.get("logprobs_mode") == "raw_logprobs" and not trace.grammar[at]:
            right = logits[trace.token_ids[at]] - math.log(sum(map(math.exp, logits.values())))
            if not isinstance(entry.value, int | float) or not abs(entry.value - right) <= _TOLERANCE:
                return Finding("other_value", "logprobs", wanted=right, got=entry.value, detail=text)
    return None


def _ascii_letters(text: str) -> str:
    """A token may hold half a character, and parsers trim white space."""
    return re.sub(r"[^A-Za-z0-9]", "", text)
