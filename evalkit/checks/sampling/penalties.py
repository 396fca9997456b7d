from typing import Any

from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import as_mapping

_STEERING = ("logit_bias", "presence_penalty", "frequency_penalty", "repetition_penalty")
_OVERRULING = ("bad_words", "min_tokens", "allowed_token_ids", "thinking_token_budget")
_ROUNDING = 1e-3
_KINDS = {
    "not_best": "token {detail[at]} is {got!q}, whose score is {detail[score]:.2f}; "
    "the token with id {wanted} scores {detail[best]:.2f}"
}


@check(26, "a penalty or bias is not applied as asked", _KINDS)
def penalties(evidence: Evidence) -> Finding | None:
    """At temperature 0, a token is written that is not the best once `logit_bias` and the penalties are applied."""
    request, trace = evidence.exchange.request, evidence.exchange.trace
    if not any(map(evidence.asked_of_sampler, _STEERING)):
        return None
    if not trace:
        raise NotApplicableError("the server does not show the logits")
    if request.get("temperature") != 0 or any(request.get(key) is not None for key in _OVERRULING):
        raise NotApplicableError("chance or another field has a say in each token")
    for at, (written, offered) in enumerate(zip(trace.token_ids, trace.scores, strict=False)):
        before = trace.token_ids[:at]
        scores = {token: _score(request, token, logit, in_prompt, before) for token, logit, in_prompt in offered}
        best = max(scores, key=scores.__getitem__, default=written)
        if written in scores and scores[best] > scores[written] + _ROUNDING:
            detail = {"at": at, "score": scores[written], "best": scores[best]}
            return Finding("not_best", wanted=best, got=trace.written[at], detail=detail)
    return None


def _score(request: dict[str, Any], token: int, logit: float, in_prompt: bool, before: list[int]) -> float:
    logit += min(max(float(as_mapping(request.get("logit_bias")).get(str(token), 0)), -100), 100)
    if (times := before.count(token)) or in_prompt:
        repetition = request.get("repetition_penalty") or 1
        logit = logit / repetition if logit > 0 else logit * repetition
    presence, frequency = (float(request.get(key) or 0) for key in ("presence_penalty", "frequency_penalty"))
    return logit - frequency * times - (presence if times else 0)
