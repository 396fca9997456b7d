"""From the effects on the replayed cases to causes, each with all the requests that it touches."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from evalkit.jobs.audit.effects import Effect
from evalkit.jobs.audit.replaying import Side
from evalkit.jobs.audit.result import Candidate, Cause, Example, Lists, Name, Section

_IF_NOT_LOGGED: dict[str, Section] = {"worse": "at_risk", "changed": "at_risk", "broken": "fragile"}
_ORDER: tuple[Section, ...] = (
    "error",
    "contradicted",
    "worse",
    "changed",
    "at_risk",
    "broken",
    "better",
    "fragile",
    "unjudged",
)


@dataclass(frozen=True)
class Observed:
    """An effect of one build on one case."""

    side: Side
    case: str
    effect: Effect
    condition: str = ""  # set if evalkit made the reply up

    @property
    def section(self) -> Section:
        assert self.effect.kind != "aside"
        return _IF_NOT_LOGGED.get(self.effect.kind, self.effect.kind) if self.condition else self.effect.kind


def signature(findings: Iterable[Observed]) -> Hashable:
    return frozenset((each.side, each.section, each.effect.what, each.effect.modes) for each in findings)


@dataclass
class _Gathered:
    first: Observed
    example: int
    members: dict[Side, set[int]] = field(default_factory=lambda: defaultdict(set))
    conditions: dict[str, None] = field(default_factory=dict)
    modes: set[str] = field(default_factory=set)


class Tally:
    def __init__(self, sides: list[Side], names: list[Name]) -> None:
        self._sides, self._names = sides, names
        self._causes: dict[tuple[Section, str], _Gathered] = {}

    def add(self, finding: Observed, members: Iterable[int]) -> None:
        """What the log already shows for a request is not also a risk to it, so logged replies are added first."""
        what, touched = finding.effect.what, set(members)
        for seen in ("worse", "changed", "broken") if finding.condition else ():
            if gathered := self._causes.get((seen, what)):
                touched -= gathered.members.get(finding.side, set())
        if touched:
            gathered = self._causes.setdefault((finding.section, what), _Gathered(finding, min(touched)))
            gathered.members[finding.side] |= touched
            gathered.modes.add(finding.effect.modes)
            gathered.conditions |= {finding.condition: None} if finding.condition else {}

    def named(self, members: Iterable[int]) -> list[Name]:
        return [self._names[member] for member in sorted(set(members))]

    def causes(self) -> list[Cause]:
        causes = []
        for (section, what), each in self._causes.items():
            texts = {key: getattr(each.first.effect, key) for key in ("detail", "before", "after")}
            request = self._names[each.example]
            causes.append(
                Cause(
                    section=section,
                    what=what,
                    fault=str(each.first.effect.fault or ""),
                    modes=min(each.modes) if len(each.modes) == 1 and section not in ("unjudged", "error") else "",
                    conditions=list(each.conditions),
                    builds=[side.label for side in self._sides if side in each.members],
                    requests=self.named(set[int]().union(*each.members.values())),
                    example=Example(request=request, case=each.first.case, build=each.first.side.label, **texts),
                )
            )
        return sorted(causes, key=lambda cause: (_ORDER.index(cause.section), -len(cause.requests)))

    def lists(self, sides: list[Side]) -> Lists:
        members: dict[str, set[int]] = {name: set() for name in Lists.model_fields}
        for (section, _), each in self._causes.items():
            if (name := "unjudged" if section == "error" else section) in members:
                members[name].update(*(each.members.get(side, ()) for side in sides))
        return Lists(**{name: self.named(found) for name, found in members.items()})

    def candidates(self) -> list[Candidate]:
        """A request that was not judged counts against a build, or one that cannot start would be the best."""

        def harm(each: Candidate) -> tuple[int, int, int]:
            return len({*each.worse, *each.broken, *each.unjudged}), len(each.at_risk), len(each.changed)

        newest_first = (Candidate(build=side.label, **dict(self.lists([side]))) for side in reversed(self._sides))
        return sorted(newest_first, key=harm)
