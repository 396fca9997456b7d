"""Traces each failing example to its causes: known ones by taking them away, a new one by shrinking."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from evalkit.formats import Case
from evalkit.hunt.examples import case_of
from evalkit.hunt.sending import Outcome, Symptom
from evalkit.hunt.twists import ARGUMENT_GROUPS, Example, Repertoire, Twist, kinds_of, without

_OF_ARGUMENT = set(ARGUMENT_GROUPS) - {"count"}
_UNSPELLABLE = Outcome("inconclusive", "the family cannot spell it")


@dataclass
class Cause:
    example: Example  # shrunk: it stops failing this way if any twist is taken out
    outcome: Outcome
    first_example: int
    forms: list[frozenset[str]] = field(default_factory=list)  # sets of kinds that have shrunk to this one
    examples: int = 0


class Search:
    def __init__(self, repertoire: Repertoire, model: str, send: Callable[[list[Case]], list[Outcome]]) -> None:
        self._repertoire, self._model, self._send = repertoire, model, send
        self.causes: list[Cause] = []

    def outcomes(self, examples: list[Example]) -> list[Outcome]:
        cases = [case_of(example, self._repertoire, self._model) for example in examples]
        sent = iter(self._send([case for case in cases if case]))
        return [next(sent) if case else _UNSPELLABLE for case in cases]

    def explain(self, example: Example, number: int) -> Iterator[Cause]:
        """Yields the new causes behind an example. One cause can hide another, so each is taken out in turn."""
        while (outcome := self.outcomes([example])[0]).verdict == "fail":
            symptom = outcome.symptoms[0]
            known = self._known(kinds_of(example), symptom)
            cause, form = known or self._shrink_to_cause(example, symptom, number)
            cause.examples += 1
            if cause not in self.causes:
                self.causes.append(cause)
                yield cause
            if not form:
                return
            telling = self._repertoire.in_order(form)[-1]
            example = tuple(twist for twist in example if twist.kind != telling)

    def _known(self, kinds: frozenset[str], symptom: Symptom) -> tuple[Cause, frozenset[str]] | None:
        alike = (cause for cause in self.causes if symptom in cause.outcome.symptoms)
        return next(((cause, form) for cause in alike for form in cause.forms if form <= kinds), None)

    def _shrink_to_cause(self, example: Example, symptom: Symptom, number: int) -> tuple[Cause, frozenset[str]]:
        example = self._fewest_twists(example, symptom)
        form = kinds_of(example)
        while (plainer := self._first_failing(self._plainer(example), symptom)) is not None:
            example = self._fewest_twists(plainer, symptom)
        known = self._known(kinds_of(example), symptom)
        cause = known[0] if known else Cause(example, self.outcomes([example])[0], number, [kinds_of(example)])
        cause.forms.append(form)
        return cause, form

    def _first_failing(self, candidates: list[Example], symptom: Symptom, at_once: int = 1) -> Example | None:
        for start in range(0, len(candidates), at_once):
            batch = candidates[start : start + at_once]
            for candidate, outcome in zip(batch, self.outcomes(batch), strict=True):
                if symptom in outcome.symptoms:
                    return candidate
        return None

    def _fewest_twists(self, example: Example, symptom: Symptom) -> Example:
        while True:
            before = example
            for slot in sorted({twist.slot for twist in example}, reverse=True):  # a whole argument in one try
                rest = tuple(t for t in example if t.slot != slot or self._repertoire.group_of(t) not in _OF_ARGUMENT)
                example = rest if self._first_failing([rest], symptom) is not None else example
            for index in reversed(range(len(example))):
                if self._first_failing([without(example, index)], symptom) is not None:
                    example = without(example, index)
            if example == before:
                example = self._first_failing(self._retimed(example), symptom, at_once=8) or example
            if example == before:
                return example

    def _retimed(self, example: Example) -> list[Example]:
        """A twist may matter only because it moves a token to where a limit or a delta falls. Try other timings."""
        group = self._repertoire.group_of
        timing = next((twist for twist in example if group(twist) == "timing"), None)
        others = [twist for twist in example if group(twist) not in ("timing", "shape")]
        if timing is None or not others:
            return []
        shape = tuple(twist for twist in example if group(twist) == "shape")
        values = self._repertoire.kinds[timing.kind].values
        near = values if timing.kind != "limit" else values[max(timing.value - 7, 0) : timing.value]
        fewer = [(*shape, *without(tuple(others), index)) for index in range(len(others))]
        return [(*shape, Twist(timing.kind, value)) for value in values] + [
            (*rest, Twist(timing.kind, value)) for rest in fewer for value in near
        ]

    def _plainer(self, example: Example) -> list[Example]:
        return [
            (*example[:index], plainer, *example[index + 1 :])
            for index, twist in enumerate(example)
            for plainer in self._repertoire.plainer_than(twist)
        ]

    def control_for(self, example: Example) -> Case | None:
        """The nearest example that passes. It runs on the finding's server, so it keeps the finding's drafts on."""
        drafting = "drafts" in kinds_of(example)
        rejected = (Twist("drafts", {"accuracy": 0.0}),) if drafting else ()
        telling_first = sorted(example, key=lambda twist: -list(self._repertoire.kinds).index(twist.kind))
        for rest in [*(without(example, example.index(twist)) for twist in telling_first), ()]:
            control = rest if "drafts" in kinds_of(rest) else rest + rejected
            if self.outcomes([control])[0].verdict == "pass":
                return case_of(control, self._repertoire, self._model)
        return None
