from typing import Any

from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.protocol.endpoints import as_mapping, quoted

_STEERING = ("logit_bias", "presence_penalty", "frequency_penalty", "repetition_penalty")
_OVERRULING = ("bad_words", "min_tokens", "allowed_token_ids", "thinking_token_budget")
_ROUNDING = 1e-3


@check(26, "a penalty or bias is not applied as asked")
def penalties(evidence: Evidence) -> str | None:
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
            return (
                f"token {at} is {quoted(trace.written[at])}, whose score is {scores[written]:.2f}; "
                f"the token with id {best} scores {scores[best]:.2f}"
            )
    return None


def _score(request: dict[str, Any], token: int, logit: float, in_prompt: bool, before: list[int]) -> float:
    logit += min(max(float(as_mapping(request.get("logit_bias")).get(str(token), 0)), -100), 100)
    if (times := before.count(token)) or in_prompt:
        repetition = request.get("repetition_penalty") or 1
        logit = logit / repetition if logit > 0 else logit * repetition
    presence, frequency = (float(request.get(key) or 0) for key in ("presence_penalty", "frequency_penalty"))
    return logit - frequency * times - (presence if times else 0)
