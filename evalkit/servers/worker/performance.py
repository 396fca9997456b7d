"""A script as logits, for vLLM's own sampler to choose from, and the record of what it chose."""

import traceback
from typing import Any

import numpy as np

from .drafting import Drafter
from .script import Follower, script_of
from .stepping import Choice, Mask, Request, Step, trace_step
from .vocabulary import Vocabulary

MARGIN = 20.0  # between two ranks. At temperature 2, chance swaps them once in 20,000 forks.
_TOP = 10.0  # not 0, which a repetition penalty would leave as it is
_BELOW_THE_LAST = 60.0  # for every token that is on no line; a `logit_bias` of 100 still lifts one to the top
_SCORED = ("logit_bias", "presence_penalty", "frequency_penalty")

Ranking = tuple[dict[int, float], float]  # the logits of a few tokens, and that of all others


class Performance:
    """One request's script. The model's side goes by what the runner fed it, and the trace by what was sampled."""

    def __init__(self, request: Request, vocabulary: Vocabulary, end_of_thinking: list[int]) -> None:
        self.request, self._vocabulary = request, vocabulary
        sampling, asked = request.sampling, request.instructions
        self._margin = float(asked.get("margin", MARGIN))
        # Without a grammar nothing calls for pieces, and with them the model would spell its way around a bad word.
        self._offers_pieces = bool(getattr(sampling, "structured_outputs", None)) and not sampling.bad_words
        self._forcible: set[int] = {token for token, bias in (sampling.logit_bias or {}).items() if bias > 0}
        if getattr(sampling, "thinking_token_budget", None) is not None:
            self._forcible.update(end_of_thinking)
        self._is_scored = (
            sampling.logprobs is not None
            or sampling.repetition_penalty != 1
            or any(getattr(sampling, name) for name in _SCORED)
        )
        self._silent = self._follower([""])
        try:
            self._start = self._follower(script_of(request))
            self._resumed = self._follower(asked["after_forced"]) if asked.get("after_forced") else None
        except Exception:  # a script that cannot be spelled costs its own request, not the engine
            request.trace({"fault": traceback.format_exc()})
            self._start, self._resumed = self._silent, None
        self._drafter = Drafter(request, vocabulary)
        self._prompt = np.array(request.prompt)
        self._fed: list[int] = []
        self._followers = [self._start]  # before each token that was fed, and after the last
        self._sampled = [self._start]  # the same for the tokens that were sampled
        self._is_stuck = self._broke_the_grammar = False

    def _follower(self, lines: list[Any]) -> Follower:
        return Follower(lines, self._vocabulary, self.request)

    def _after(self, follower: Follower, token: int) -> Follower:
        return follower.after(token) or (token in self._forcible and self._resumed) or self._silent

    def rankings(self, context: Any, count: int) -> list[Ranking]:
        """For the last `count` positions of the context, which is the request's tokens as the cache holds them."""
        known = len(self._prompt)
        if not np.array_equal(context[:known], self._prompt[: len(context)]):
            return [self._ranking(self._silent)] * count
        fed = context[known:].tolist()
        same = min(len(fed), len(self._fed))
        if fed[:same] != self._fed[:same]:
            same = next(at for at in range(same) if fed[at] != self._fed[at])
        del self._followers[same + 1 :]
        for token in fed[same:]:
            self._followers.append(self._after(self._followers[-1], token))
        self._fed = fed
        return [
            self._ranking(self._followers[size - known])
            if size >= known
            else ({int(self._prompt[size]): 0.0}, -_BELOW_THE_LAST)  # the model expects its prompt
            for size in range(len(context) - count + 1, len(context) + 1)
        ]

    def _ranking(self, follower: Follower) -> Ranking:
        logits = {
            token: _TOP - self._margin * rank for rank, token in enumerate(dict.fromkeys(follower.whole_tokens()))
        }
        for token in (*follower.pieces(), *follower.bends()) if self._offers_pieces else ():
            logits.setdefault(token, min(logits.values()) - MARGIN)
        return logits, min(logits.values()) - _BELOW_THE_LAST

    def witness(self, step: Step, sampled: list[int], **notes: Any) -> int | None:
        """Traces a step. Returns the slot at which the sampler left the script, if it did."""
        request, choices, scores = self.request, list[Choice](), []
        if self._is_stuck:
            return 0
        for token, mask in zip(sampled, step.masks, strict=False):
            if request.finished:  # async scheduling runs a step past the end
                break
            logits, floor = self._ranking(self._sampled[-1])
            is_forced = token not in logits and token in self._forcible
            # Every token that the grammar allows has a finite logit, so any model would have met a forbidden one too.
            self._broke_the_grammar |= not is_forced and not mask.allows(token)
            self._is_stuck = token not in logits and not (self._broke_the_grammar or (is_forced and self._resumed))
            if self._is_stuck:
                notes["astray"] = self._why_astray(token, logits, mask, is_forced)
            is_bent = token in logits and not self._sampled[-1].is_on_a_line(token)
            written = request.end_token if self._is_stuck else token
            choices.append(Choice(next(iter(logits)), written, self._is_stuck, is_bent))
            if self._is_scored:
                rivals = filter(mask.allows, {*logits, *(request.sampling.logit_bias or ()), token})
                scores.append([[each, logits.get(each, floor), each in request.prompt] for each in rivals])
            request.output.append(choices[-1].written)
            self._sampled.append(self._after(self._sampled[-1], token))
            self._drafter.grammar_active = mask.active
            if self._is_stuck:
                break
        if choices:
            trace_step(step, choices, self._vocabulary, scores=scores, **notes)
        return len(choices) - 1 if self._is_stuck else None

    def _why_astray(self, token: int, logits: dict[int, float], mask: Mask, is_forced: bool) -> str:
        """Nothing, if the grammar forbade all that the script offered."""
        text, sampling = self._vocabulary.text(token), self.request.sampling
        if is_forced:
            return f"the server forced {text!r}, and the case has no `after_forced` to go on with"
        if not any(map(mask.allows, logits)):
            return ""
        limits = ("bad_words", "min_tokens", "logit_bias", "allowed_token_ids")
        if asked := [name for name in limits if getattr(sampling, name)]:
            return f"the request's {' or '.join(asked)} left the script no way on"
        return f"the sampler wrote {text!r}, which is on no line of the script"

    def resume(self, kept: int) -> None:
        """After preemption. The scheduler may have dropped the tokens of a step that was still in flight."""
        del self.request.output[kept:], self._sampled[kept + 1 :]
        self.request.trace({"preempted": kept})

    def draft(self, length: int) -> list[int]:
        if self.request.finished:
            return [self.request.end_token] * length
        return self._drafter.full_draft(self._sampled[-1], length)
