"""Which script answers a client's request. No conversation gets a turn of another."""

import itertools
from typing import Any, NamedTuple

from evalkit.core import InputError
from evalkit.formats import Case
from evalkit.protocol.endpoints import Endpoint, as_list


class Moment(NamedTuple):
    """Where a conversation stands. It is the same in every API."""

    asked: tuple[str, ...] = ()  # the user's words, turn by turn
    rounds: int = 0  # of tools' results since the last of them
    opening: int = 0  # how many of them came before the first reply; 0 if none has come
    texts: frozenset[str] = frozenset()  # all that was said, to tell apart conversations with the same words

    def answered(self) -> "Moment":
        return self._replace(opening=self.opening or len(self.asked))

    def then(self, user: str | None) -> "Moment":
        if user:
            return self._replace(asked=(*self.asked, user.strip()), rounds=0)
        return self._replace(rounds=self.rounds + 1)


def moment_of(api: Endpoint, request: dict[str, Any], earlier: Moment = Moment()) -> Moment:  # noqa: B008
    moment, follows_result = earlier.answered(), False
    for turn in as_list(request.get(api.prompt_key)):
        said = api.said({api.prompt_key: [turn]})
        is_result = any(each.kind == "result" for each in said)
        user = "\n".join(each.text for each in said if api.is_raw or each.what == "a user message")
        if is_result and not follows_result:
            moment = moment.answered().then(None)
        elif user and not is_result:
            moment = moment.then(user)
        elif any("assistant" in each.what for each in said):
            moment = moment.answered()
        follows_result = is_result
    return moment._replace(texts=moment.texts | {each.text.strip() for each in api.said(request)})


class Playlist:
    def __init__(self, cases: list[Case]) -> None:
        self._turns: dict[str, list[tuple[Moment, Case]]] = {}  # under each of the user's words that lead to them
        self._openings: list[tuple[str, ...]] = []
        self._reached: set[tuple[str, ...]] = set()
        for case in cases:
            self._add(case)
        if not self._turns:
            raise InputError("there is nothing to play: no case has a script, and no request a logged reply")
        self._next_opening = itertools.cycle(self._openings)
        self._stands_for: dict[tuple[str, ...], tuple[str, ...]] = {}

    def _add(self, case: Case) -> None:
        moment = moment_of(case.api, case.request)
        turns = [(moment, case)]
        for step, part in zip(case.steps, case.parts[1:], strict=True):
            moment = moment.then(step.user) if step.continues else moment_of(part.api, part.request)
            turns.append((moment, part))
        for turn in case.loop.turns if case.loop else []:
            moment = moment.then(turn.user)
            turns.append((moment, case.model_copy(update={"script": turn.script or turns[-1][1].script})))
        for when, part in turns:
            asked = when.asked or ("",)
            if part.script or part.improvise:
                if self._reached.isdisjoint(asked[:end] for end in range(1, len(asked) + 1)):
                    self._openings.append(asked)
                self._reached.add(asked)
                for words in dict.fromkeys(asked):
                    self._turns.setdefault(words, []).append((when._replace(asked=asked), part))

    def part_at(self, moment: Moment) -> Case | None:
        """Words that no case holds get the next conversation in turn. Past a conversation's end, there is none."""
        asked = moment.asked
        if self._turns.keys().isdisjoint(asked):
            opening = asked[: moment.opening or None]
            if opening not in self._stands_for:
                self._stands_for[opening] = next(self._next_opening)
            asked = self._stands_for[opening] + asked[len(opening) :]
        # A client may add words of its own, or leave early ones out. Those that the cases hold must be one talk's.
        known = [words for words in asked if words in self._turns]
        back = asked[::-1].index(known[-1]) + 1

        def fits(when: Moment) -> bool:
            stored = iter(when.asked)
            is_in_step = (
                when.rounds == moment.rounds and when.asked[-back:][:1] == (known[-1],) and len(when.asked) >= back
            )
            return is_in_step and all(words in stored for words in known)

        def distance(turn: tuple[Moment, Case]) -> tuple[int, int]:
            return abs(len(turn[0].asked) - len(asked)), -len(turn[0].texts & moment.texts)

        fitting = [turn for turn in self._turns[known[-1]] if fits(turn[0])]
        return min(fitting, key=distance)[1] if fitting else None
