"""Names a cause, and keeps it as a case file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from evalkit.core import InputError, Verdict, listed, overall
from evalkit.formats import Case, write_document
from evalkit.hunt.examples import case_of
from evalkit.hunt.search import Cause
from evalkit.hunt.sending import SYMPTOMS
from evalkit.hunt.twists import Repertoire, kinds_of
from evalkit.paths import digest, write_atomically
from evalkit.store.folder import read_json

SUMMARY_FILE, CASES_FOLDER = "hunt.json", "cases"
_FORMAT_VERSION = 1
_KEY_ORDER = ("id", "title", "model", "notes", "spec", "drafts", "deltas", "request", "script", "expect")


@dataclass(frozen=True)
class Finding:
    id: str
    title: str
    twists: list[str]
    reason: str
    first_example: int
    examples: int  # that this cause explains
    confirmed: bool


@dataclass(frozen=True)
class Summary:
    cell: dict[str, Any]
    against: str | None
    seed: int
    verdicts: dict[Verdict, int]  # of the examples
    not_judged: dict[str, int]  # the reasons for verdicts other than pass and fail
    cases_sent: int  # with those of shrinking
    findings: list[Finding]

    @property
    def confirmed(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.confirmed]

    @property
    def verdict(self) -> Verdict:
        """A confirmed finding stands whatever befell other examples."""
        return "fail" if self.confirmed else overall(self.verdicts.keys() - {"fail"} or ["inconclusive"])


def finding_case(cause: Cause, control: Case | None, repertoire: Repertoire, model: str) -> Case:
    case = case_of(cause.example, repertoire, model)
    assert case
    kinds, symptoms = repertoire.in_order(kinds_of(cause.example)), cause.outcome.symptoms
    check = symptoms[0].check
    word, sentence = SYMPTOMS.get(check, (check, f"the check {check} fails"))
    if check != "stream_parity" and sum(symptom.check == check for symptom in symptoms) == 1:
        mode = "streamed" if symptoms[0].stream else "not streamed"
        word, sentence = f"{word}-{mode.replace(' ', '-')}", f"{sentence} when {mode}"
    name = "-".join([repertoire.abilities.profile.id, *(kinds or ["answer"]), word])
    name = name if len(name) <= 100 else f"{name[:87]}-{digest(name)}"
    phrases = [repertoire.kinds[kind].phrase for kind in kinds] or ["a plain answer"]
    controls = [control.replace(id=f"{name}-control", title="The nearest turn that passes")] if control else []
    kills = {"kills_engine": True} if check == "alive" else {}
    title = f"With {listed(phrases, most=len(phrases))}, {sentence}"
    return case.replace(id=name, title=title, controls=controls, **kills)


def earlier_files(folder: Path) -> set[str]:
    """The names of the case files that an earlier hunt left in this folder."""
    path = folder / SUMMARY_FILE
    try:
        return {f"{finding['id']}.yaml" for finding in read_json(path)["findings"]} if path.exists() else set()
    except (KeyError, TypeError):
        raise InputError(f"{path} was not written by a hunt; choose another --out") from None


def store(folder: Path, summary: Summary, cases: list[Case], stale: set[str]) -> None:
    (folder / CASES_FOLDER).mkdir(exist_ok=True)
    for file in (folder / CASES_FOLDER).iterdir():
        if file.name in stale:
            file.unlink()
    for case in cases:
        document = case.as_document()
        ordered = {key: document[key] for key in _KEY_ORDER if key in document} | document
        write_document(folder / CASES_FOLDER / f"{case.id}.yaml", ordered)
    write_atomically(folder / SUMMARY_FILE, json.dumps({"format_version": _FORMAT_VERSION} | asdict(summary), indent=2))
