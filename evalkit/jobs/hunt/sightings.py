"""A cause as one family showed it: its case, its control, and the branches that only it took."""

import functools
import operator
from dataclasses import dataclass

from evalkit.core import listed
from evalkit.core.paths import digest
from evalkit.formats import Case
from evalkit.jobs.hunt.oracle import Oracle
from evalkit.jobs.hunt.outcomes import Harm, Symptom
from evalkit.jobs.hunt.search import Cause, Search
from evalkit.sources.turns.twists import kinds_of


@dataclass
class Sighting:
    case: Case
    parsers: list[str]
    twists: list[str]
    symptom: Symptom
    reason: str
    harm: Harm
    is_contrived: bool
    suspects: int  # branches
    first_example: int
    examples: int = 1  # that this cause explains


def sighting_of(cause: Cause, search: Search, oracle: Oracle, parsers: list[str], steady: int) -> Sighting:
    """`steady` has the branches that do not depend on timing."""
    kinds, symptom = oracle.repertoire.kinds, cause.symptom
    twists = oracle.repertoire.in_order(kinds_of(cause.example))
    word, sentence, harm, _ = symptom.sign
    if symptom.check != "stream_parity" and sum(each.check == symptom.check for each in cause.outcome.symptoms) == 1:
        mode = "streamed" if symptom.stream else "not streamed"
        word, sentence = f"{word}-{mode.replace(' ', '-')}", f"{sentence} when {mode}"
    name = "-".join([oracle.repertoire.abilities.profile.id, *(twists or ["answer"]), word])
    name = name if len(name) <= 100 else f"{name[:87]}-{digest(name)}"
    phrases = [kinds[twist].phrase for twist in twists] or ["a plain answer"]
    if twists[:1] == ["call"] and any("call" in phrase for phrase in phrases[1:]):
        del phrases[0]
    control = search.control_for(cause.example)
    case = cause.case.replace(
        title=f"With {listed(phrases, most=len(phrases))}, {sentence}",
        controls=[control.replace(title="The nearest turn that passes")] if control else [],
        kills_engine=symptom.check == "alive",
    )
    return Sighting(
        case=renamed(case, name),
        parsers=parsers,
        twists=twists,
        symptom=symptom,
        reason=cause.outcome.symptoms[symptom],
        harm=harm,
        is_contrived=any(kinds[twist].is_contrived for twist in twists),
        suspects=_suspects(cause, search, oracle, steady),
        first_example=cause.first_example,
    )


def renamed(case: Case, name: str) -> Case:
    return case.replace(id=name, controls=[control.replace(id=f"{name}-control") for control in case.control_cases])


def _suspects(cause: Cause, search: Search, oracle: Oracle, steady: int) -> int:
    """The branches that the failing trial took and its neighbours did not. If there are none, all that it took."""
    mode = cause.symptom.stream
    own = cause.outcome.branches[mode] & steady
    others = [taken for each in search.neighbours(cause.example) if (taken := oracle.outcome(each).branches[mode])]
    return own & ~functools.reduce(operator.or_, others, 0) or own & ~next(iter(others), 0) or own
