"""Gathers the sightings of all families into one group for each place in vLLM's code."""

from dataclasses import dataclass
from typing import NamedTuple

from evalkit.analysis.suspects import Passing, suspects
from evalkit.checks.check import HARMS, Harm
from evalkit.jobs.hunt.known import Signature, known_as
from evalkit.jobs.hunt.sightings import Sighting
from evalkit.servers.coverage.branch_map import PARSER_FOLDERS, BranchMap, functions_in
from evalkit.servers.worker.branches import Branch

# Twists that reach a parser in the same way. Drafts and stop texts change only where its deltas split.
_ALIKE = dict.fromkeys(("drafts", "stop", "unmet-stop"), "deltas") | {
    "late-limit": "limit",
    "reasoning-limit": "limit",
    "huge-string": "long-string",
}


@dataclass
class Group:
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


def grouped(
    sightings: list[Sighting], map_: BranchMap | None, passing: Passing, signatures: list[Signature], aim: int = 0
) -> list[Group]:
    """New before known, plausible before contrived, and then by harm. `aim` has the branches that were changed.

    There is no map of the Rust front end.
    """
    changed = functions_in(aim, map_.branches) if map_ else set()
    groups: list[list[_Placed]] = []
    # A group takes its name from its first sighting, so the known ones come first.
    named = [(each, known_as(each, signatures)) for each in sightings]
    for sighting, known in sorted(named, key=lambda each: (not each[1], *_telling_first(each[0]))):
        best = suspects(sighting.spectrum, passing, map_, changed) if map_ else []
        own = _Placed(sighting, [each.branch for each in best], any(each.is_exception for each in best[:1]), known)
        if group := next((group for group in groups if any(_are_one(own, other) for other in group)), None):
            group.append(own)
        else:
            groups.append([own])
    found = [Group([each.sighting for each in g], next(iter(g[0].places), None), g[0].known) for g in groups]
    return sorted(found, key=lambda group: (group.known is not None, group.is_contrived, HARMS.index(group.harm)))


def _telling_first(sighting: Sighting) -> tuple[bool, bool, int, int]:
    return not sighting.case.controls, sighting.is_contrived, HARMS.index(sighting.harm), len(sighting.twists)


def _are_one(first: _Placed, second: _Placed) -> bool:
    """In doubt they are two, since one finding too many is cheaper than one that is hidden in another."""
    own, other = _causes(first.sighting), _causes(second.sighting)
    if not (first.known or second.known or first.places or second.places):
        are_alike = own == other and first.sighting.finding.fault == second.sighting.finding.fault
        return are_alike and not set(first.sighting.parsers).isdisjoint(second.sighting.parsers)
    if (first.known and second.known) or not (first.places and second.places):
        return first.known == second.known is not None
    in_one_family = first.sighting.case.model == second.sighting.case.model
    if in_one_family and first.places[0] == second.places[0] and own == other != set():
        return True  # whatever the symptom
    if first.known or second.known:
        return False
    if first.sighting.finding.check != second.sighting.finding.check:
        return False
    in_one_function = first.places[0][:2] == second.places[0][:2]
    if first.is_exception or second.is_exception:
        return in_one_function and first.is_exception == second.is_exception
    if first.sighting.finding.fault != second.sighting.finding.fault:
        return False
    shared = [place for place in first.places if place in second.places and place.file.startswith(PARSER_FOLDERS)]
    return (in_one_function and bool(own & other or own == other)) or (own == other and bool(shared))


def _causes(sighting: Sighting) -> set[str]:
    """Its twists, without the one that nearly all have."""
    return {_ALIKE.get(twist, twist) for twist in sighting.twists} - {"call"}
