"""A cause as one family showed it: its case, its control, and the branches that it took."""

from dataclasses import dataclass

from evalkit.analysis.suspects import Spectrum
from evalkit.checks.check import Harm
from evalkit.core import Finding, Verdict, listed
from evalkit.core.paths import digest
from evalkit.formats import Case
from evalkit.jobs.hunt.oracle import Oracle
from evalkit.jobs.hunt.search import Cause, Search
from evalkit.running.wording import harm_of, symptom
from evalkit.sources.turns.twists import kinds_of


@dataclass
class Sighting:
    case: Case
    parsers: list[str]
    twists: list[str]
    finding: Finding
    is_contrived: bool
    spectrum: Spectrum
    first_example: int
    examples: int = 1  # that this cause explains
    on_python: Verdict | None = None  # in a hunt on the Rust front end

    @property
    def harm(self) -> Harm:
        return harm_of(self.finding.fault)


def sighting_of(cause: Cause, search: Search, oracle: Oracle, parsers: list[str]) -> Sighting:
    kinds, (fault, stream) = oracle.repertoire.kinds, cause.symptom
    twists = oracle.repertoire.in_order(kinds_of(cause.example))
    finding = cause.outcome.symptoms[cause.symptom]
    word, sentence = f"{fault.check.removeprefix('expect.')}-{fault.kind}".replace("_", "-"), symptom(finding.fault)
    if fault.check != "stream_parity" and sum(each.fault.check == fault.check for each in cause.outcome.symptoms) == 1:
        mode = "streamed" if stream else "not streamed"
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
        kills_engine=fault.check == "alive",
    )
    neighbours = map(oracle.outcome, search.neighbours(cause.example))
    nearest = [each for each in neighbours if each.branches[stream] and cause.symptom not in each.symptoms]
    return Sighting(
        case=renamed(case, name),
        parsers=parsers,
        twists=twists,
        finding=finding,
        is_contrived=any(kinds[twist].is_contrived for twist in twists),
        spectrum=Spectrum(cause.outcome.branches[stream], [each.branches[stream] for each in nearest]),
        first_example=cause.first_example,
    )


def renamed(case: Case, name: str) -> Case:
    return case.replace(id=name, controls=[control.replace(id=f"{name}-control") for control in case.control_cases])
