"""Which script answers a client's request."""

import itertools
from typing import Any, NamedTuple

from evalkit.core import InputError
from evalkit.formats import Case
from evalkit.protocol.endpoints import Endpoint, as_list
from evalkit.sources.traffic.reading import NO_HISTORY


class Moment(NamedTuple):
    """Where a conversation stands. It is the same in every API, and whatever the tools returned."""

    asked: str  # the user's last words
    rounds: int = 0  # of tools' results since then

    def then(self, user: str | None) -> "Moment":
        return Moment(user.strip()) if user else Moment(self.asked, self.rounds + 1)


def moment_of(api: Endpoint, request: dict[str, Any], earlier: Moment = Moment("")) -> Moment:  # noqa: B008
    moment, follows_result = earlier, False
    for turn in as_list(request.get(api.prompt_key)):
        said = api.said({api.prompt_key: [turn]})
        is_result = any(each.kind == "result" for each in said)
        user = "\n".join(each.text for each in said if api.is_raw or each.what == "a user message")
        if is_result and not follows_result:
            moment = moment.then(None)
        elif user and not is_result:
            moment = moment.then(user)
        follows_result = is_result
    return moment


class Playlist:
    def __init__(self, cases: list[Case]) -> None:
        self._parts: dict[Moment, Case] = {}
        moment = Moment("")
        for case in cases:
            own = moment_of(case.api, case.request)
            moment = moment.then(None) if case.notes == NO_HISTORY and own.rounds else own
            moment = self._add(case, moment)
        if not self._parts:
            raise InputError("there is nothing to play: no case has a script, and no request a logged reply")
        self._openings = itertools.cycle([each.asked for each in self._parts if not each.rounds] or [""])
        self._stands_for = {each.asked: each.asked for each in self._parts}
        self._latest = Moment("")

    def _add(self, case: Case, moment: Moment) -> Moment:
        turns = [(moment, case)]
        for step, part in zip(case.steps, case.parts[1:], strict=True):
            moment = moment.then(step.user) if step.continues else moment_of(part.api, part.request)
            turns.append((moment, part))
        for turn in case.loop.turns if case.loop else []:
            moment = moment.then(turn.user)
            turns.append((moment, case.model_copy(update={"script": turn.script or turns[-1][1].script})))
        for when, part in turns:
            if part.script or part.improvise:
                self._parts.setdefault(when, part)
        return moment

    def part_for(self, api: Endpoint, request: dict[str, Any]) -> Case | None:
        """Words that no case holds get the next conversation in turn. Past a conversation's end, there is none."""
        is_continued = request.get("previous_response_id")
        self._latest = moment = moment_of(api, request, self._latest if is_continued else Moment(""))
        if moment.asked not in self._stands_for:
            self._stands_for[moment.asked] = next(self._openings)
        return self._parts.get(Moment(self._stands_for[moment.asked], moment.rounds))
