"""What a hunt leaves in its folder."""

import contextlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from evalkit.checks.check import Harm
from evalkit.core import InputError, Verdict
from evalkit.core.paths import digest, write_atomically
from evalkit.core.redaction import redacted_json
from evalkit.formats import Case, read_document, write_document
from evalkit.jobs.hunt.summary import SUMMARY_FILE, stored_hunt

CASES_FOLDER, JOURNALS_FOLDER, RELEASES_FOLDER = "cases", "journals", "releases"
_FORMAT_VERSION = 1
_KEY_ORDER = ("id", "title", "model", "endpoint", "notes", "spec", "drafts", "deltas", "request", "script", "expect")


@dataclass(frozen=True)
class Found:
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
    on_python: Verdict | None = None


@dataclass(frozen=True)
class Aimed:
    """How much of what differs from the baseline was run."""

    branches: int
    not_reached: list[str]
    unmeasured_files: list[str]
    files: int = 0  # that differ


@dataclass(frozen=True)
class Summary:
    cell: dict[str, Any]  # of the first model
    models: list[str]
    against: str | None
    seed: int
    verdicts: dict[Verdict, int]  # of the examples
    not_judged: dict[str, int]  # the reasons for verdicts other than pass and fail
    cases_sent: int  # with those of shrinking
    findings: list[Found]
    coverage: dict[str, list[int]] = field(default_factory=dict)  # for each file: branches taken, and all
    aimed: Aimed | None = None
    compared: int = 0  # examples that were judged, if only as no worse than on the baseline
    no_longer_served: int = 0  # examples that only the baseline serves
    differences: list[dict[str, Any]] = field(default_factory=list)  # between the front ends

    @property
    def confirmed(self) -> list[Found]:
        return [finding for finding in self.findings if finding.confirmed]

    @property
    def verdict(self) -> Verdict:
        """A confirmed finding stands whatever befell other examples. A change that never ran has not passed."""
        if self.confirmed:
            return "fail"
        if self.verdicts.get("error"):
            return "error"
        is_missed = self.aimed and self.aimed.files and self.aimed.branches == len(self.aimed.not_reached)
        is_thin = not self.verdicts.get("pass") or 2 * self.compared < sum(self.verdicts.values())
        is_open = any(not each["right"] for each in self.differences)
        return "inconclusive" if is_missed or is_thin or is_open or self.findings or self.no_longer_served else "pass"


def earlier_cases(folder: Path) -> dict[str, Path]:
    """The case files that are there already, by id. Raises if the folder's summary is not a hunt's."""
    stored_hunt(folder)
    return {file.stem: file for file in (folder / CASES_FOLDER).glob("*.yaml")}


def holds(file: Path, case: Case) -> bool:
    """Whether the file is this very finding. A longer hunt may guess its place better."""
    with contextlib.suppress(InputError):
        stored = read_document(file)
        return isinstance(stored, dict) and stored | {"notes": ""} == case.as_document() | {"notes": ""}
    return False


def store(folder: Path, summary: Summary, cases: list[Case]) -> None:
    """An earlier hunt's cases stay, and so does its summary if it names any that this one lacks."""
    (folder / CASES_FOLDER).mkdir(exist_ok=True)
    for case in cases:
        document = case.as_document()
        ordered = {key: document[key] for key in _KEY_ORDER if key in document} | document
        write_document(folder / CASES_FOLDER / f"{case.id}.yaml", ordered)
    earlier = stored_hunt(folder)
    if earlier and {each["id"] for each in earlier["findings"]} - {each.id for each in summary.findings}:
        (folder / SUMMARY_FILE).rename(folder / f"hunt-{digest(earlier)}.json")
    write_atomically(folder / SUMMARY_FILE, redacted_json({"format_version": _FORMAT_VERSION} | asdict(summary), 2))
