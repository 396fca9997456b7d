"""What an audit found. `audit.json` is this record."""

from typing import Any, Literal, Required

from pydantic import BaseModel, Field, computed_field
from typing_extensions import TypedDict

from evalkit.core import FORMAT_VERSION, Verdict

AUDIT_FILE, AUDIT_PAGE = "audit.json", "audit.html"
Name = str | int  # a logged request's own id, or its line number
# In the page's order. `at_risk` and `fragile` are `worse` and `broken` for a reply that is not in the log.
Section = Literal[
    "error",
    "contradicted",
    "worse",
    "changed",
    "at_risk",
    "costlier",
    "broken",
    "uncached",
    "better",
    "unjudged",
    "other_mode",
    "fragile",
]
# A request has the first of these that holds, or else stays the same.
OUTCOMES: tuple[Section, ...] = ("error", "worse", "changed", "unjudged", "broken", "better")


class RequestRow(TypedDict, total=False):
    request: Required[Name]
    outcome: Required[str]
    streamed: Required[bool]
    cause: str
    at_risk: str
    like: Name  # the replayed request that stands for it
    detail: str
    field: str
    wanted: str
    before: str
    after: str


class Lists(BaseModel):
    worse: list[Name] = []
    changed: list[Name] = []
    better: list[Name] = []
    broken: list[Name] = []
    contradicted: list[Name] = []
    at_risk: list[Name] = []
    costlier: list[Name] = []
    uncached: list[Name] = []
    unjudged: list[Name] = []


class Example(BaseModel):
    request: Name
    case: str = ""
    build: str = ""
    detail: str = ""
    field: str = ""  # of the reply, which the next three show
    wanted: str = ""
    before: str = ""
    after: str = ""


class Tested(BaseModel):
    label: str
    build: str
    frontend: str
    packages: dict[str, str]
    packages_of: str  # the day, or the freeze
    model: str
    template: str
    tokenizer: str
    dropped: list[str]  # flags and variables
    changed: list[str]
    defaults: dict[str, Any] = Field(exclude=True)
    did_not_start: str
    notes: list[str]


class Remedy(BaseModel):
    kind: str  # patch, flag, parser, release or client
    what: str
    patch: str = ""
    files: list[str] = []  # in the results folder


class Cause(BaseModel):
    section: Section
    what: str
    fault: str = ""
    modes: str = ""
    conditions: list[str] = []  # each completes "if …"
    builds: list[str]  # those that have it; of a regression, the first is the first bad one
    requests: list[Name]
    example: Example
    recomputed_tokens: int = 0  # over its requests; one that was not replayed counts as its sample
    known_bug: str = ""
    remedies: list[Remedy] | None = None  # those that were shown to work; None if none was tried
    trials: list[tuple[str, bool]] = Field(default=[], exclude=True)  # that show it on the best of the candidates


class Candidate(Lists):
    build: str


class KnownBug(BaseModel):
    case: str
    other_cases: list[str]
    title: str
    upstream: str
    what: str
    fault: str
    gets_worse_on: list[str]
    verdicts: dict[str, Verdict]
    shape: list[str]
    requests: list[Name]  # those that were seen to meet it, with their own reply or another
    could_be_met: bool  # some request has its endpoint and shape
    mended_by: list[str]  # the patches that mend it for your requests


class Findings(Lists):
    """The lists hold a request if any of the candidates does."""

    format_version: int = FORMAT_VERSION
    model: str
    baseline: str
    tested: dict[str, Tested]  # `from`, and `to` for the best of the candidates
    changed_defaults: list[str]
    candidates: list[Candidate]  # the best for this traffic first
    backends: dict[str, str]  # what each can show
    requests: int  # judged or not
    other: dict[str, int]  # the log's further records, by what they are
    formats: list[str]  # as which the log was read
    shows_text: bool  # whether the examples quote the log; if not, their words are made up
    unread: int  # requests that could not be made a case
    replayed: int
    groups: int
    without_reply: int
    probes: int
    probes_unjudged: int
    causes: list[Cause]
    known_bugs: list[KnownBug] | None  # None if they were not run
    known_bugs_unjudged: list[str]
    not_judged: dict[str, int]  # fields and checks, each with the count of replayed requests that it concerns
    notes: list[str]
    outcomes: list[RequestRow]  # on the best of the candidates

    @computed_field  # type: ignore[prop-decorator]
    @property
    def records(self) -> dict[str, int]:
        """These add up to all that the log holds. A request and its reply are one record."""
        unjudged = len(self.unjudged)
        return {"judged": self.requests - unjudged, "unjudged": unjudged, "other": sum(self.other.values())}

    @property
    def verdict(self) -> Verdict:
        if any(cause.section == "error" for cause in self.causes):
            return "error"
        if self.worse or self.changed or self.at_risk or self.costlier:
            return "fail"
        return "inconclusive" if self.unjudged or self.contradicted else "pass"
