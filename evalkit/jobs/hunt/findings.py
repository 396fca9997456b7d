"""What a hunt leaves in its folder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from evalkit.core import InputError, Verdict, overall
from evalkit.core.paths import write_atomically
from evalkit.core.redaction import redacted_json
from evalkit.core.store.folder import read_json
from evalkit.formats import Case, write_document
from evalkit.jobs.hunt.outcomes import Harm
from evalkit.jobs.report.hunts import SUMMARY_FILE

CORPUS_FILE = "corpus.json"
CASES_FOLDER, JOURNALS_FOLDER, RELEASES_FOLDER = "cases", "journals", "releases"
_FORMAT_VERSION = 1
_KEY_ORDER = ("id", "title", "model", "endpoint", "notes", "spec", "drafts", "deltas", "request", "script", "expect")


@dataclass(frozen=True)
class Finding:
    id: str
    title: str
    twists: list[str]
    reason: str
    first_example: int
    examples: int  # that this cause explains
    confirmed: bool
    harm: Harm
    contrived: bool
    place: str | None
    families: list[str]
    sightings: list[str]  # the ids of all that were taken for this one fault
    has_control: bool
    known: str | None  # the catalog's case
    first_bad: str | None = None


@dataclass(frozen=True)
class Aimed:
    """How much of what differs from the baseline was run."""

    branches: int
    not_reached: list[str]
    unmeasured_files: list[str]


@dataclass(frozen=True)
class Summary:
    cell: dict[str, Any]  # of the first model
    models: list[str]
    against: str | None
    seed: int
    verdicts: dict[Verdict, int]  # of the examples
    not_judged: dict[str, int]  # the reasons for verdicts other than pass and fail
    cases_sent: int  # with those of shrinking
    findings: list[Finding]
    coverage: dict[str, list[int]] = field(default_factory=dict)  # for each file: branches taken, and all
    aimed: Aimed | None = None

    @property
    def confirmed(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.confirmed]

    @property
    def verdict(self) -> Verdict:
        """A confirmed finding stands whatever befell other examples. A change that never ran has not passed."""
        if self.confirmed:
            return "fail"
        verdict = overall(self.verdicts.keys() - {"fail"} or ["inconclusive"])
        is_missed = self.aimed and 0 < self.aimed.branches == len(self.aimed.not_reached)
        return "inconclusive" if verdict == "pass" and (is_missed or self.findings) else verdict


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
    write_atomically(folder / SUMMARY_FILE, redacted_json({"format_version": _FORMAT_VERSION} | asdict(summary), 2))


def read_corpus(folder: Path) -> dict[str, list[Any]]:
    """The examples that reached new branches in an earlier hunt, by model."""
    if not (path := folder / CORPUS_FILE).is_file():
        raise InputError(f"--corpus {folder}: it has no {CORPUS_FILE}; give the --out folder of an earlier hunt")
    try:
        kept = read_json(path)["examples"].items()
        return {model: [[(str(k), v, int(slot)) for k, v, slot in each] for each in own] for model, own in kept}
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{path} was not written by a hunt") from None


def store_corpus(folder: Path, examples: dict[str, list[Any]]) -> None:
    write_atomically(folder / CORPUS_FILE, json.dumps({"format_version": _FORMAT_VERSION, "examples": examples}))
