"""Traces each failing example to its causes: known ones by taking them away, a new one by shrinking."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from evalkit.analysis.compare.change import Failure
from evalkit.analysis.shrinking import shrink
from evalkit.formats import Case
from evalkit.jobs.hunt.oracle import Oracle
from evalkit.jobs.hunt.outcomes import Outcome
from evalkit.sources.turns.twists import ARGUMENT_GROUPS, Example, Twist, kinds_of, without

_OF_ARGUMENT = set(ARGUMENT_GROUPS) - {"count"}
_BESIDE_THE_REPLY = {"usage", "prompt", "protocol", "sdk", "call_ids", "log", "prefix"}  # checks that can be waived
_OFTEN_ENOUGH = 2


@dataclass
class Cause:
    example: Example  # shrunk: it stops failing this way if any twist is taken out
    symptom: Failure
    case: Case
    outcome: Outcome
    first_example: int
    forms: list[frozenset[str]] = field(default_factory=list)  # sets of kinds that have shrunk to this one
    examples: int = 0

    @property
    def symptoms(self) -> set[Failure]:
        """A wrong reply may be wrong in another way when streamed. Wrong usage, say, is a fault by itself."""
        own = self.symptom.fault.check
        return {
            each
            for each in self.outcome.symptoms
            if each.fault.check == own or not {each.fault.check, own} & _BESIDE_THE_REPLY
        }


class Search:
    def __init__(self, oracle: Oracle) -> None:
        self._oracle, self._repertoire = oracle, oracle.repertoire
        self.causes: list[Cause] = []

    def explain(self, example: Example, number: int) -> Iterator[Cause]:
        """Yields the new causes behind an example. One cause can hide another, so each is taken out in turn."""
        while (outcome := self._oracle.outcome(example)).verdict == "fail":
            explained, kinds = set[Failure](), set[str]()
            for symptom in (each for each in outcome.symptoms if each not in explained):
                cause, form = self._known(kinds_of(example), symptom) or self._shrink(example, symptom, number)
                explained, kinds = explained | cause.symptoms, kinds | form
                cause.examples += 1
                if cause not in self.causes:
                    self._add(cause)
                    yield cause
            if not (telling := self._telling(kinds)):
                return
            example = tuple(twist for twist in example if twist.kind != telling)

    def stepping_around(self, example: Example) -> Example:
        """Without the twists that would only meet a well-known cause again."""
        for form in (form for cause in self.causes if cause.examples >= _OFTEN_ENOUGH for form in cause.forms):
            if form <= kinds_of(example):
                example = tuple(twist for twist in example if twist.kind != self._telling(form))
        return example

    def _telling(self, kinds: Iterable[str]) -> str | None:
        """The one to take out. A shape stays, since little is left without it."""
        twists = self._repertoire.in_order(frozenset(kinds))
        return twists[-1] if twists and self._repertoire.kinds[twists[-1]].group != "shape" else None

    def _add(self, cause: Cause) -> None:
        self.causes.append(cause)
        is_plain = all(self._repertoire.group_of(twist) in ("shape", "endpoint") for twist in cause.example)
        if is_plain and cause.symptom.fault.check in _BESIDE_THE_REPLY:
            self._oracle.waive(cause.symptom.fault.check, kinds_of(cause.example))

    def _known(self, kinds: frozenset[str], symptom: Failure) -> tuple[Cause, frozenset[str]] | None:
        alike = (cause for cause in self.causes if symptom in cause.symptoms)
        return next(((cause, form) for cause in alike for form in cause.forms if form <= kinds), None)

    def _shrink(self, example: Example, symptom: Failure, number: int) -> tuple[Cause, frozenset[str]]:
        def least(start: Example, *ways: Callable[[Example], Iterable[Example]]) -> Example:
            def smaller(own: Example) -> Iterator[tuple[str, Example]]:
                return ((repr(each), each) for way in ways for each in way(own) if each != own)

            return shrink(start, smaller, lambda each: symptom in self._oracle.outcome(each).symptoms).value

        form = kinds_of(example := least(example, self._fewer, self._retimed))
        example = least(example, self._fewer, self._retimed, self._plainer)
        known, case = self._known(kinds_of(example), symptom), self._oracle.case(example)
        assert case
        outcome = self._oracle.outcome(example)
        cause = known[0] if known else Cause(example, symptom, case, outcome, number, [kinds_of(example)])
        cause.forms.append(form)
        return cause, form

    def _fewer(self, example: Example) -> Iterator[Example]:
        """Most causes need few twists, so many go at once first: all of the arguments, then each, then halves."""
        group = self._repertoire.group_of
        for slots in [range(4), *([slot] for slot in sorted({twist.slot for twist in example}, reverse=True))]:
            yield tuple(twist for twist in example if twist.slot not in slots or group(twist) not in _OF_ARGUMENT)
        if len(example) > 4:
            yield from (example[: len(example) // 2], example[:1] + example[len(example) // 2 :])
        yield from (without(example, index) for index in reversed(range(len(example))))

    def _retimed(self, example: Example) -> list[Example]:
        """A twist may matter only because it moves a token to where a limit or a delta falls. Try other timings."""
        group = self._repertoire.group_of
        timing = next((twist for twist in example if group(twist) == "timing"), None)
        others = [twist for twist in example if group(twist) not in ("timing", "shape", "endpoint")]
        if timing is None or not others:
            return []
        shape = tuple(twist for twist in example if group(twist) in ("shape", "endpoint"))
        values = self._repertoire.kinds[timing.kind].values
        near = values[:8] if timing.kind != "limit" else values[max(timing.value - 5, 0) : timing.value]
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

    def neighbours(self, example: Example) -> list[Example]:
        """Those with one twist less, the most telling first."""
        telling_first = sorted(example, key=lambda twist: -list(self._repertoire.kinds).index(twist.kind))
        return [without(example, example.index(twist)) for twist in telling_first]

    def control_for(self, example: Example) -> Case | None:
        """The nearest example that passes. It runs on the finding's server, so it keeps that server's settings."""
        case = self._oracle.written(example)
        assert case
        rejected = (Twist("drafts", {"accuracy": 0.0}),) if case.spec else ()
        raw = (Twist("completions"),) if "completions" in self._repertoire.kinds else ()
        for rest in [*self.neighbours(example), (), raw]:
            nearest = rest if "drafts" in kinds_of(rest) else rest + rejected
            control = self._oracle.case(nearest)
            if control and self._oracle.is_a_control(nearest):
                return control.replace(options=case.options)
        return None
