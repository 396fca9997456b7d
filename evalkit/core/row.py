"""A stored trial: a flat row, and the raw detail behind it.

Any value that a server can send becomes one that the row's type allows, so no reply can make results unreadable.
"""

import json
from typing import Annotated, Any, NotRequired, Self

from pydantic import BeforeValidator, ConfigDict, PlainSerializer
from typing_extensions import TypedDict

from evalkit.core.cell import Axes
from evalkit.core.finding import Finding
from evalkit.core.redaction import Redactor
from evalkit.core.verdicts import Obstacle, Verdict

FORMAT_VERSION = 3


def _as_text(value: Any) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value)
    return text.encode(errors="replace").decode()  # half a surrogate pair would stop any strict reader


def as_count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None


def _from_json_text(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_text)]
MaybeText = Annotated[str | None, BeforeValidator(_as_text)]
Count = Annotated[int | None, BeforeValidator(as_count)]
# A mapping is stored as text, so that its column has one type.
TextMapping = Annotated[dict[str, Any], BeforeValidator(_from_json_text), PlainSerializer(json.dumps, str, "json")]


class StoredCall(TypedDict):
    name: Text
    arguments: Text


class Row(Axes):
    """Its axes hold what a reader should see: ids for files, and the version that a deployment reported."""

    model_config = ConfigDict(extra="ignore")

    build: Text
    options: TextMapping
    case: str
    cell: str
    scripted: bool
    tokenizer: MaybeText = None
    tokenizer_revision: MaybeText = None
    tokenizer_sha256: MaybeText = None
    chat_template: MaybeText = None
    chat_template_sha256: MaybeText = None
    engine: TextMapping = {}  # async scheduling and the like, as the server's own engine reported them
    endpoint: str
    constraint: str | None = None
    stream: bool
    repeat: int
    control: bool
    verdict: Verdict
    outcome: str | None = None
    obstacle: Obstacle | None = None  # why it is neither `pass` nor `fail`
    reason: Text = ""
    failed_checks: list[str] = []
    faults: list[Text] = []  # each a `Fault`
    known_faults: list[str] = []
    not_judged: list[Text] = []  # the request's fields that no check looks at, and the checks that did not apply
    status: Count = None
    transport: str | None = None
    finish_reason: MaybeText = None
    content: MaybeText = None
    reasoning: MaybeText = None
    tool_calls: list[StoredCall] = []
    turns: int = 0
    prompt_tokens: Count = None
    completion_tokens: Count = None
    control_tokens: Count = None
    blowup: str | None = None
    seconds: float | None = None
    first_token_seconds: float | None = None
    cpu_seconds: float | None = None  # of vLLM's own processes, in a case with a cost
    twin_cpu_seconds: float | None = None
    cached_share: float | None = None  # of the last prompt, in the turn that keeps the least
    recomputed_tokens: Count = None  # of earlier prompts, over all turns
    draft_accuracy: float | None = None
    drafts: Count = 0
    draft_tokens: Count = 0
    accepted_tokens: Count = 0
    accepted_by_position: list[Count] = []
    tags: TextMapping = {}
    format_version: int = FORMAT_VERSION
    run: str = ""
    fingerprint: str = ""
    case_hash: str = ""
    detail_offset: int = 0
    detail_size: int = 0

    def exported(self) -> dict[str, Any]:
        """As `evalkit export` gives it."""
        return {"case": self.case} | self.model_dump(exclude={"detail_offset", "detail_size"})

    def redacted(self, clean: Redactor) -> Self:
        texts = {name: value for name, value in vars(self).items() if value and isinstance(value, str | dict | list)}
        return self.model_copy(update=clean.value(texts))

    def with_detail(self, detail: "Detail") -> "FullRow":
        findings = {"findings": [Finding(**each) for each in detail["findings"]]}
        return FullRow.model_construct(None, **vars(self) | detail | findings)  # it leaves out what has no field


class Detail(TypedDict):
    findings: list[dict[str, Any]]
    failures: dict[str, str]  # the first finding of each failed check, in words
    traceback: str
    exchanges: list[dict[str, Any]]  # each request, with its reply or deltas, its prompt and its trace
    sent_back: NotRequired[dict[str, Any]]  # the same for the request that sent the reply's calls back


class FullRow(Row):
    findings: list[Finding]
    failures: dict[str, str]
    traceback: str
    exchanges: list[dict[str, Any]]

    def redacted(self, clean: Redactor) -> Self:
        findings = [Finding(**clean.value(each._asdict())) for each in self.findings]
        return Row.redacted(self.model_copy(update={"findings": []}), clean).model_copy(update={"findings": findings})


class Provenance(TypedDict, total=False):
    versions: dict[str, str]
    build_fingerprint: str
    patch_hashes: dict[str, str]
    patched_files: dict[str, dict[str, Any]]  # each file's hash, and whether the server imported it
    serve_command: list[str]
    tokenizer: str
    tokenizer_revision: str | None  # the hub's commit, which the tokenizer's own template shares
    tokenizer_sha256: str | None
    chat_template: str
    chat_template_sha256: str | None
    frontend: str  # the one that served
    packages_of: str  # the day, or the freeze
    dropped_options: list[str]  # flags and variables that this backend does not follow
    changed_options: list[str]  # those that it sets otherwise
    line: dict[str, Any]  # what the build makes of the whole serve line: `deprecated`, `unknown` and `defaults`
    guessed: dict[str, str]
    weights: str
    draft_weights: str
    weights_revision: str | None
    hardware: dict[str, Any]
    devices: list[dict[str, Any]]
    served_model: str
    server_identity: str | None  # of a deployment: it changes when the server is restarted
    worker: str | None  # the backend behind an address, if `evalkit serve` runs there
    engine: dict[str, Any]
    acceptance: dict[str, Any]
    counters: dict[str, int]  # vLLM's own, when the run ended
    not_run: str  # why no server started
    seed: int  # of the sample from a suite
    seeds_requests: bool  # whether real weights got that seed too; before this key existed, they always did
    machine: dict[str, Any]


def request_seed(provenance: Provenance) -> int | None:
    """The seed that was added to the first repeat's requests, if they went to real weights."""
    return provenance.get("seed") if provenance.get("seeds_requests", True) else None
