"""The one comparison: what a change of server does to a case. Every job asks here, and none decides for itself."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from evalkit.analysis.statistics import CONFIDENCE, fails_less_p
from evalkit.checks.check import HARMS
from evalkit.core import Fault, Obstacle, Verdict, overall
from evalkit.running.wording import harm_of, telling_first

Change = Literal["worse", "unknown", "changed", "better", "same"]
_BY_WEIGHT: tuple[Change, ...] = ("worse", "unknown", "changed", "better", "same")
_OF_A_GRAMMAR = {"constraint", "tool_choice", "arguments", "too_loose"}  # a grammar that holds rules these out


class Judged(Protocol):
    """A trial, be it live, stored or in brief."""

    @property
    def verdict(self) -> Verdict: ...
    @property
    def obstacle(self) -> Obstacle | None: ...
    @property
    def faults(self) -> Sequence[str]: ...
    @property
    def stream(self) -> bool: ...
    @property
    def repeat(self) -> int: ...
    @property
    def scripted(self) -> bool: ...


class Seen(NamedTuple):
    """A trial with nothing but what the comparison reads."""

    verdict: Verdict
    obstacle: Obstacle | None = None
    faults: Sequence[str] = ()
    stream: bool = False
    repeat: int = 0
    scripted: bool = True


class Failure(NamedTuple):
    fault: Fault
    stream: bool


def failures_of(trials: Iterable[Judged]) -> list[Failure]:
    """Of one case on one server, the most telling first. A stream that only differs from a wrong reply may be right."""
    failed = [trial for trial in trials if trial.verdict == "fail"]
    faults = {(trial.repeat, trial.stream): list(map(Fault.parse, trial.faults)) for trial in failed}
    found = [
        Failure(fault, stream)
        for (repeat, stream), own in faults.items()
        for fault in own
        # The plain reply explains the difference only with a fault that the stream lacks.
        if fault.check != "stream_parity" or not set(faults.get((repeat, False), ())) - set(own)
    ]
    return sorted(dict.fromkeys(found), key=lambda failure: (telling_first(failure.fault), failure.stream))


def change_of(before: Iterable[Judged], after: Iterable[Judged]) -> Change:
    """From one case's trials on two servers. `unknown` is never `same`."""
    return min(changes_by_mode(before, after).values(), key=_BY_WEIGHT.index, default="unknown")


def changes_by_mode(before: Iterable[Judged], after: Iterable[Judged]) -> dict[bool | None, Change]:
    """By whether the trials were streamed. Real weights write another reply each time, so there the key is None."""
    sides = list(before), list(after)
    is_exact = all(trial.scripted for side in sides for trial in side)
    changes: dict[bool | None, Change] = {}
    for mode in (False, True) if is_exact else (None,):
        old, new = ([trial for trial in side if mode in (None, trial.stream)] for side in sides)
        if any(trial.verdict != "unsupported" for trial in old + new):  # else neither server has this mode
            changes[mode] = _change(_standing(sides[0], mode), _standing(sides[1], mode), is_exact)
    return changes


def is_sure(before: Sequence[Judged], after: Sequence[Judged]) -> bool:
    """Whether the two fail so unequally often that it is no luck. A script writes the same each time."""
    (fewer, tries), (more, of) = sorted(map(tally, (before, after)), key=lambda each: each[0] / max(each[1], 1))
    is_exact = all(trial.scripted for trial in (*before, *after)) and more == of
    return is_exact or fails_less_p(more, of, fewer, tries) < 1 - CONFIDENCE


def tally(trials: Sequence[Judged]) -> tuple[int, int]:
    """The repeats that failed, and those that were judged."""
    failed = {trial.repeat for trial in trials if trial.verdict == "fail"}
    return len(failed), len(failed | {trial.repeat for trial in trials if trial.verdict == "pass"})


class _Standing(NamedTuple):
    state: Literal["pass", "fail", "blocked", "lacking", "unknown"]  # the third and fourth are the build's own doing
    faults: frozenset[Fault] = frozenset()


def _standing(trials: list[Judged], mode: bool | None) -> _Standing:
    own = [trial for trial in trials if mode in (None, trial.stream)]
    verdict = overall(trial.verdict for trial in own)
    if verdict in ("pass", "fail"):
        faults = frozenset(fault for fault, stream in failures_of(trials) if mode in (None, stream))
        return _Standing("fail" if faults else "pass", faults)
    obstacles = {trial.obstacle for trial in own if trial.verdict == verdict}
    return _Standing("blocked" if obstacles == {"blocked"} else "lacking" if obstacles == {"lacking"} else "unknown")


def _change(old: _Standing, new: _Standing, is_exact: bool) -> Change:
    match old.state, new.state:
        case "pass", "pass":
            return "same"
        case "fail", "fail":
            return _between_failures(old.faults, new.faults, is_exact)
        case ("pass", "fail") | ("pass" | "fail", "lacking"):
            return "worse"
        case "fail" | "lacking", "pass":
            return "better"
        case ("pass", "blocked") | ("blocked", "pass") | ("lacking", "fail"):
            return "changed"
        case "blocked", "fail" if any(f.check in _OF_A_GRAMMAR or harm_of(f) == "crash" for f in new.faults):
            return "worse"
        case "fail", "blocked" if any(fault.check in _OF_A_GRAMMAR for fault in old.faults):
            return "better"
    return "unknown"


def _between_failures(old: frozenset[Fault], new: frozenset[Fault], is_exact: bool) -> Change:
    if not is_exact:  # a model may be wrong in another way by chance, but does not make the server crash
        old, new = (frozenset(fault for fault in own if harm_of(fault) == "crash") for own in (old, new))
    if not all(fault.kind for fault in old | new):  # stored by a release that knew only the checks
        old, new = (frozenset(Fault(fault.check) for fault in own) for own in (old, new))
    before, after = (max(map(_gravity, own), default=0) for own in (old, new))
    if after != before:
        return "worse" if after > before else "better"
    return "same" if old == new else "worse" if old < new else "better" if new < old else "changed"


def _gravity(fault: Fault) -> int:
    """Among crashes, a dead engine is the worst, and a clean refusal the least."""
    harm = harm_of(fault)
    extra = 0 if harm != "crash" or fault.kind == "refused" else 2 if fault.check == "alive" else 1
    return len(HARMS) - HARMS.index(harm) + extra
