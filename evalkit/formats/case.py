"""The case format: a request, a script, and what must hold."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, dataclass_transform

from pydantic import Field, PositiveInt, model_validator

from evalkit.core import ID_PATTERN, Document, InputError, Options
from evalkit.formats.build_wide import BuildWide
from evalkit.formats.cost import Cost
from evalkit.formats.expect import Expect
from evalkit.formats.faults import validated
from evalkit.formats.script import Drafts, Script
from evalkit.formats.steps import EndpointName, Headers, Step, as_sent
from evalkit.formats.yaml_dialect import dump_yaml
from evalkit.protocol.endpoints import ENDPOINTS, Endpoint, as_mapping

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(Document)

SET_BY_EVALKIT = ("model", "stream", "stream_options")  # for each trial, so a case's request needs none
FROM_LOG = {"source": "log"}  # the tag of a case whose texts are somebody's own


class LaterTurn(Document):
    script: Script | None = None
    """Left out, the turn before's script repeats."""
    user: str | None = None
    """What the user says first, if the turn before ended with no call."""


class Loop(Document):
    """An agent's loop: answer each call with a result and ask again, until the model stops."""

    tool_results: dict[str, str] = {}
    """The result that each tool returns, by name."""
    turns: list[LaterTurn] = []
    """The second turn, the third, and so on."""
    on_cutoff: Literal["retry", "stop"] = "retry"
    """What the agent does with a turn that hit its token limit."""
    max_turns: int = Field(default=64, ge=1, le=1000)
    token_budget: PositiveInt | None = None
    """Completion tokens in all. A loop that is unfinished when they are spent fails."""


class SchemaTest(Document):
    """The case asks what the grammar does with a schema. A schema that is refused is `unsupported`."""

    valid: bool | None = None
    """Whether the scripted value fits the schema: the grammar must let it through if so, and block it if not."""
    respellings: list[Script] = []
    """The same value with its keys in other orders, each sent in turn while the grammar blocks it."""


@dataclass_transform(kw_only_default=True, field_specifiers=(Field,))
class _CheckedWhenCalled(ModelMetaclass):
    """pydantic would call an `__init__` for a nested case too, and lose the place of the fault."""

    def __call__(cls, /, **keys: Any) -> Any:
        return validated(cls, keys, "Case")  # type: ignore[arg-type]


class Case(Document, metaclass=_CheckedWhenCalled):
    id: str = Field(pattern=ID_PATTERN)
    model: str
    request: dict[str, Any]
    title: str = ""
    notes: str = ""
    rust_notes: str = ""
    """The cause on the Rust front end. A draft for that front end gives it in the place of `notes`."""
    upstream: str = ""
    endpoint: EndpointName = "chat"
    headers: Headers = {}
    """Further HTTP headers. `${API_KEY}` stands for the server's key, and null leaves a header out."""
    script: Script | None = None
    bends: bool = False
    """In raw lines too, the white space around the reasoning and around calls gives way to a grammar, as in a turn."""
    after_forced: Script | None = None
    """On the runner backend, what the model writes after a token that the server forced. Under a thinking budget, the
    default is what follows the reasoning in the script."""
    margin: float | None = Field(default=None, ge=0, le=20)
    """On the runner backend, by how much a line's logit leads the next line's. At the default of 20, only a ban or a
    bias changes the order; a small one lets penalties and chance do so."""
    expect: Expect = Expect()
    steps: list[Step] = Field(default=[], max_length=100)
    """Further requests, after the case's own. A case with no `request` takes its first step for it."""
    waive: dict[str, Annotated[str, Field(min_length=1)]] = {}
    """Standing checks that do not apply, each with the reason."""
    controls: "list[str | Case]" = []
    """Cases that must pass on the same server for this one to count."""
    options: Options = {}
    """Server options that the case needs."""
    spec: int = Field(default=0, ge=0, le=64)
    """Draft tokens that the case needs. It runs with them on a scripted cell whose speculation is off."""
    prompt_tokens: int | None = Field(default=None, ge=1, le=4_000_000)
    """Pads the prompt to exactly this many tokens."""
    cut_after: str | None = Field(default=None, min_length=1)
    """Sets the token limit so that it cuts the script just after this text, whatever the tokenizer. If the model does
    not write that text, the cut falls two tokens before its end."""
    drafts: Drafts = Drafts()
    deltas: list[PositiveInt] | Literal["parts"] | None = None
    """Tokens in each streamed delta (the last number repeats), or one delta for each part of the script."""
    loop: Loop | None = None
    cost: Cost | None = None
    """On the scripted backend, measures vLLM's CPU time for the request, and holds it to a twin's."""
    improvise: bool = False
    """With no script, the scripted backend makes one up that does what the request asks."""
    needs_weights: str = ""
    """Why no script can stand in for a model here. The case is `unsupported` on the scripted backend."""
    needs_sampler: str = ""
    """Why the case shows nothing without vLLM's own sampler or scheduler. Elsewhere it is `unsupported`."""
    schema_test: SchemaTest | None = None
    scenario: str | None = None
    """A scenario of tool-eval-bench, which sends its own requests, all of them streamed."""
    kills_engine: bool = False
    """The request is known to kill some builds, so the url backend sends it only when asked to."""
    build_wide: BuildWide | None = None
    """In the catalog's `build-wide` folder: on these versions, this finding fails no case but this one."""
    tags: dict[str, str] = {}
    """Labels to group results by."""

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: Any) -> Any:
        """A key with nothing after it, such as `expect:` above lines that are commented out, counts as left out."""
        if not isinstance(given, dict):
            return given
        given = {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}
        return as_sent(given if "request" in given or not given.get("steps") else _from_first_step(given))

    @model_validator(mode="after")
    def _fits_its_endpoint(self) -> Self:
        for number, (step, part) in enumerate(zip([Step(), *self.steps], self.parts, strict=True), start=1):
            where = f"step {number}: " if self.steps else ""
            if not step.continues and part.prompt_key not in part.request and part.expect.status == 200:
                raise ValueError(f"{where}request: a {part.endpoint} request needs {part.prompt_key!r}")
            if step.continues and (part.api.is_raw or part.endpoint != self.parts[number - 2].endpoint):
                raise ValueError(f"{where}continues: that takes a conversation, on the endpoint of the step before")
            if step.continues == "previous_response_id" and step.continues not in part.api.own_keys:
                raise ValueError(f"{where}continues: the {part.endpoint} endpoint has no previous_response_id")
            is_left_to_chance = part.request.get("temperature") and part.request.get("seed") is None
            if self.margin is not None and is_left_to_chance:
                raise ValueError(f"{where}margin: above temperature 0, the request needs a seed to be repeatable")
        if self.loop and self.api.is_raw:
            raise ValueError(f"loop: the {self.endpoint} endpoint cannot loop")
        if self.cost and (self.steps or self.loop or self.schema_test or self.scenario):
            raise ValueError("cost: it is of one request, so it cannot go with steps, loop, schema_test or scenario")
        if self.steps and (self.loop or self.schema_test or self.scenario):
            raise ValueError("steps: they cannot be combined with loop, schema_test or scenario")
        return self

    @property
    def parts(self) -> "list[Case]":
        """The case's own request and each step, as cases of one request."""
        return [self, *(self.model_copy(update=self._keys_of(step)) for step in self.steps)]

    def _keys_of(self, step: Step) -> dict[str, Any]:
        own = {key: getattr(step, key) for key in ("request", "script", "expect")}
        return own | {"endpoint": step.endpoint or self.endpoint, "headers": self.headers | step.headers, "steps": []}

    @property
    def api(self) -> Endpoint:
        return ENDPOINTS[self.endpoint]

    @property
    def is_from_log(self) -> bool:
        return is_from_log(self.tags)

    @property
    def prompt_key(self) -> str:
        return self.api.prompt_key

    @property
    def control_cases(self) -> "list[Case]":
        """The controls, which loading has turned from names into cases."""
        return [control for control in self.controls if isinstance(control, Case)]

    def replace(self, **changes: Any) -> "Case":
        """A validated copy with some keys changed."""
        return validated(Case, self.model_dump() | changes, f"case {self.id}")

    def at_prompt_tokens(self, tokens: int) -> "Case":
        """This case as one point on a context axis. The tag `base_case` ties the points together."""
        tags = self.tags | {"base_case": self.id}
        return self.replace(id=f"{self.id}@{tokens}", prompt_tokens=tokens, tags=tags)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook shows it as its file."""
        printer.text(dump_yaml(self.as_document()).rstrip())

    def as_document(self) -> dict[str, Any]:
        """The case as a file would hold it, with its controls inside."""
        controls = [each if isinstance(each, str) else each.as_document() for each in self.controls]
        whole = _with_expect(self) | {"controls": controls, "steps": [_with_expect(step) for step in self.steps]}
        return {key: value for key, value in whole.items() if value or key not in ("controls", "steps")}


def is_from_log(tags: dict[str, str]) -> bool:
    return FROM_LOG.items() <= tags.items()


def _with_expect(document: Case | Step) -> dict[str, Any]:
    """Its keys without their defaults, but for those of `expect`, where a default that is stated counts."""
    expect = document.expect.model_dump(mode="json")
    return document.model_dump(mode="json", exclude_defaults=True) | ({"expect": expect} if expect else {})


class _Steps(Document):
    steps: list[Step]


def _from_first_step(given: dict[str, Any]) -> dict[str, Any]:
    first, *rest = _Steps(steps=given["steps"]).steps
    if first.continues or first.together:
        raise ValueError("steps[0]: the first step has none before it to continue or to be sent with")
    for key in given.keys() & {"script", "expect"}:
        raise ValueError(f"{key}: it belongs to a request, so move it into a step")
    endpoint, headers = given.get("endpoint", "chat"), as_mapping(given.get("headers"))
    # The later steps take the case's endpoint and headers, and not the first step's.
    left_out = dict.fromkeys(first.headers) | headers
    rest = [s.model_copy(update={"endpoint": s.endpoint or endpoint, "headers": left_out | s.headers}) for s in rest]
    own = {"request": first.request, "script": first.script, "expect": first.expect, "steps": rest}
    return given | own | {"endpoint": first.endpoint or endpoint, "headers": headers | first.headers}


def with_controls(cases: Iterable[Case]) -> list[Case]:
    """The cases and their controls, each once, with every control ahead of the cases that need it."""
    ordered: dict[str, Case] = {}
    for case in cases:
        for each in [*with_controls(case.control_cases), case]:
            if ordered.setdefault(each.id, each) != each:
                raise InputError(f"two different cases have the id {each.id!r}")
    return list(ordered.values())
