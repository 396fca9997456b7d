"""From the effects on the replayed cases to one outcome for each request, and to causes with their requests."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import get_args

from evalkit.jobs.audit.effects import Effect
from evalkit.jobs.audit.result import OUTCOMES, Candidate, Cause, Example, Lists, Name, RequestRow, Section
from evalkit.jobs.replaying import Side

_IF_NOT_LOGGED: dict[str, Section] = {"worse": "at_risk", "changed": "at_risk", "broken": "fragile"}
_Key = tuple[Section, str]
BugOf = Callable[["Observed", int], str]  # the known bug, if any, that it is for this request


@dataclass(frozen=True)
class Observed:
    """An effect of one build on one case."""

    side: Side
    case: str
    effect: Effect
    number: int | None = None  # of the request that was replayed; None for a reply that evalkit made up

    @property
    def section(self) -> Section:
        kind = self.effect.kind
        assert kind != "aside"
        return _IF_NOT_LOGGED.get(kind, kind) if self.effect.condition else kind


def signature(findings: Iterable[Observed]) -> Hashable:
    return frozenset((each.side, each.section, each.effect.what, each.effect.stream) for each in findings)


class Tally:
    def __init__(self, sides: list[Side], names: list[Name], streamed: list[bool | None]) -> None:
        self._sides, self._names, self._streamed = sides, names, streamed
        self._seen: dict[Side, dict[_Key, dict[int, Observed]]] = {side: defaultdict(dict) for side in sides}
        self._conditions: dict[_Key, dict[str, None]] = defaultdict(dict)
        self._outcomes: dict[Side, dict[int, Section]] = {}

    def add(self, found: Observed, members: Iterable[int], in_any_mode: bool = False) -> None:
        """A request is charged only with what happens in its own mode. If the log does not say, the other is a risk."""
        effect, seen = found.effect, self._seen[found.side]
        mode = "streamed" if effect.stream else "not streamed"
        for member in members:
            section, condition, streamed = found.section, effect.condition, self._streamed[member]
            if not in_any_mode and section != "error" and bool(streamed) != effect.stream:
                if effect.kind != "worse" or not effect.modes:
                    continue
                section, condition = "at_risk" if streamed is None else "other_mode", condition or f"it is {mode}"
            seen[section, effect.what].setdefault(member, found)
            if condition:
                self._conditions[section, effect.what][condition] = None

    def settle(self) -> None:
        """Gives each request its outcome, and takes it out of the causes of any other."""
        for side, seen in self._seen.items():
            outcomes = self._outcomes[side] = dict[int, Section]()
            for section, what in sorted(
                (key for key in seen if key[0] in OUTCOMES), key=lambda k: OUTCOMES.index(k[0])
            ):
                for member, found in seen[section, what].items():
                    is_of_another_reply = section == "unjudged" and found.effect.condition
                    if not (is_of_another_reply and self._is_broken(side, member)):
                        outcomes.setdefault(member, section)
            for (section, what), members in list(seen.items()):
                logged = [seen.get((each, what), {}) for each in ("worse", "changed", "broken")]
                for member in list(members):
                    if section in OUTCOMES:
                        is_kept = outcomes[member] == section
                    elif section == "contradicted":
                        is_kept = outcomes.get(member) in ("worse", "broken", "better")
                    else:  # what the log already shows for a request is not also a risk to it
                        is_kept = not any(member in each for each in logged)
                    if not is_kept:
                        del members[member]

    def _is_broken(self, side: Side, member: int) -> bool:
        return any(member in members for (section, _), members in self._seen[side].items() if section == "broken")

    def named(self, members: Iterable[int]) -> list[Name]:
        return [self._names[member] for member in sorted(set(members))]

    def causes(self, bug_of: BugOf, best: Side) -> list[Cause]:
        gathered: dict[tuple[Section, str, str], dict[Side, dict[int, Observed]]] = defaultdict(dict)
        for side, seen in self._seen.items():
            for key, members in seen.items():
                for member, found in members.items():
                    gathered[*key, bug_of(found, member)].setdefault(side, {})[member] = found
        causes = []
        for (section, what, bug), sides in gathered.items():
            first = next(iter(sides.values()))
            member = min(first, key=lambda each: (first[each].number != each, each))
            found, all_modes = first[member], {each.effect.modes for own in sides.values() for each in own.values()}
            example = Example(request=self._names[member], case=found.case, build=found.side.label, **_texts(found))
            causes.append(
                Cause(
                    section=section,
                    what=what,
                    fault=str(found.effect.fault or ""),
                    modes=min(all_modes) if len(all_modes) == 1 and section not in ("unjudged", "error") else "",
                    conditions=list(self._conditions[section, what]),
                    builds=[side.label for side in sides],
                    requests=self.named(each for own in sides.values() for each in own),
                    example=example,
                    recomputed_tokens=sum(each.effect.tokens for each in sides.get(best, first).values()),
                    known_bug=bug,
                    trials=list(
                        dict.fromkeys((each.case, each.effect.stream) for each in sides.get(best, {}).values())
                    ),
                )
            )
        return sorted(causes, key=lambda cause: (get_args(Section).index(cause.section), -len(cause.requests)))

    def rows(self, side: Side) -> Iterator[RequestRow]:
        """On one build. Of several causes, a request's own is the one that the fewest share."""
        seen = sorted(self._seen[side].items(), key=lambda each: len(each[1]))
        for member, name in enumerate(self._names):
            outcome = self._outcomes[side].get(member, "same")
            row = RequestRow(request=name, outcome=outcome, streamed=bool(self._streamed[member]))
            found: dict[str, Observed] = {s: members[member] for (s, _), members in reversed(seen) if member in members}
            if own := found.get(outcome):
                row["cause"] = own.effect.what
                if own.number == member:
                    row.update({key: text for key, text in _texts(own).items() if text})  # type: ignore[typeddict-item]
                elif own.number is not None:
                    row["like"] = self._names[own.number]
            if risk := found.get("at_risk"):
                row["at_risk"] = risk.effect.what
            yield row

    def lists(self, sides: list[Side]) -> Lists:
        members: dict[str, set[int]] = {name: set() for name in Lists.model_fields}
        for (section, _), own in (each for side in sides for each in self._seen[side].items()):
            if (name := "unjudged" if section == "error" else section) in members:
                members[name].update(own)
        return Lists(**{name: self.named(found) for name, found in members.items()})

    def candidates(self) -> list[Candidate]:
        """A request that was not judged counts against a build, or one that cannot start would be the best."""

        def harm(each: Candidate) -> tuple[int, int, int]:
            return (
                len({*each.worse, *each.broken, *each.unjudged}),
                len(each.at_risk),
                len({*each.changed, *each.costlier}),
            )

        newest_first = (Candidate(build=side.label, **dict(self.lists([side]))) for side in reversed(self._sides))
        return sorted(newest_first, key=harm)


def _texts(found: Observed) -> dict[str, str]:
    return {key: getattr(found.effect, key) for key in ("detail", "field", "wanted", "before", "after")}
