"""Gathers the sightings of all families into one fault for each place in vLLM's code."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from evalkit.jobs.hunt.known import Signature, known_as
from evalkit.jobs.hunt.outcomes import HARMS, Harm
from evalkit.jobs.hunt.sightings import Sighting
from evalkit.servers.coverage.branch_map import PARSER_FOLDERS, functions_in, numbers_in
from evalkit.servers.worker.branches import Branch

_LIKELIEST = 3
# Twists that reach a parser in the same way. Drafts and stop texts change only where its deltas split.
_ALIKE = dict.fromkeys(("drafts", "stop", "unmet-stop"), "deltas") | {
    "late-limit": "limit",
    "huge-string": "long-string",
}


@dataclass
class Fault:
    sightings: list[Sighting]  # the first stands for them all
    place: Branch | None
    known: str | None  # the catalog's case

    @property
    def harm(self) -> Harm:
        return self.sightings[0].harm

    @property
    def is_contrived(self) -> bool:
        return self.sightings[0].is_contrived


class _Placed(NamedTuple):
    sighting: Sighting
    places: list[Branch]  # the likeliest first
    is_exception: bool  # the first of them
    known: str | None


def faults_of(
    sightings: list[Sighting], branches: list[Branch], passes: Counter[int], signatures: list[Signature], aim: int = 0
) -> list[Fault]:
    """New before known, plausible before contrived, and then by harm."""
    suspected = Counter(number for each in sightings for number in numbers_in(each.suspects))

    def is_exception(number: int) -> bool:
        return branches[number].kind in ("raise", "except") and not passes[number]

    changed = functions_in(aim, branches)

    def rank(number: int) -> tuple[bool, bool, bool, int, int]:
        """A changed function, an exception that no passing example met, parser code, and then what the fewest took."""
        is_parser = branches[number].file.startswith(PARSER_FOLDERS)
        return (
            branches[number][:2] not in changed,
            not is_exception(number),
            not is_parser,
            passes[number],
            suspected[number],
        )

    groups: list[list[_Placed]] = []
    # A group takes its name from its first sighting, so the known ones come first.
    named = [(each, known_as(each, signatures)) for each in sightings]
    for sighting, known in sorted(named, key=lambda each: (not each[1], *_telling_first(each[0]))):
        best = sorted(numbers_in(sighting.suspects), key=rank)[:_LIKELIEST]
        places = [branches[number] for number in best]
        own = _Placed(sighting, places, any(map(is_exception, best[:1])), known)
        if group := next((group for group in groups if any(_are_one(own, other) for other in group)), None):
            group.append(own)
        else:
            groups.append([own])
    faults = [Fault([each.sighting for each in g], next(iter(g[0].places), None), g[0].known) for g in groups]
    return sorted(faults, key=lambda fault: (fault.known is not None, fault.is_contrived, HARMS.index(fault.harm)))


def _telling_first(sighting: Sighting) -> tuple[bool, bool, int, int]:
    return not sighting.case.controls, sighting.is_contrived, HARMS.index(sighting.harm), len(sighting.twists)


def _are_one(first: _Placed, second: _Placed) -> bool:
    """In doubt they are two, since one finding too many is cheaper than one that is hidden in another."""
    if (first.known and second.known) or not (first.places and second.places):
        return first.known == second.known is not None
    own, other = _causes(first.sighting), _causes(second.sighting)
    in_one_family = first.sighting.case.model == second.sighting.case.model
    if in_one_family and first.places[0] == second.places[0] and own == other != set():
        return True  # whatever the symptom
    if first.known or second.known:
        return False
    if first.sighting.symptom.check != second.sighting.symptom.check:
        return False
    in_one_function = first.places[0][:2] == second.places[0][:2]
    if first.is_exception or second.is_exception:
        return in_one_function and first.is_exception == second.is_exception
    if first.sighting.symptom.gist != second.sighting.symptom.gist:
        return False
    shared = [place for place in first.places if place in second.places and place.file.startswith(PARSER_FOLDERS)]
    return (in_one_function and bool(own & other or own == other)) or (own == other and bool(shared))


def _causes(sighting: Sighting) -> set[str]:
    """Its twists, without the one that nearly all have."""
    return {_ALIKE.get(twist, twist) for twist in sighting.twists} - {"call"}
