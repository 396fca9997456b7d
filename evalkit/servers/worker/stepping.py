"""What a source of tokens sees of vLLM's engine, in terms that no release changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from .settings import add_to_trace
from .vocabulary import Vocabulary

_STUCK = (
    "evalkit: the script of request {} has no way on, so evalkit ends it. "
    "A grammar error for this request is evalkit's doing, and no fault of vLLM or of your schema."
)


class Mask:
    """One row of vLLM's grammar bitmask."""

    def __init__(self, row: Any = None) -> None:
        # A row of all ones is how vLLM says that the grammar is off at this step.
        self.row = None if row is None or (row == -1).all() else row
        self.active = self.row is not None

    def allows(self, token: int) -> bool:
        if self.row is None:
            return True
        return token // 32 < len(self.row) and bool(int(self.row[token // 32]) >> (token % 32) & 1)


@dataclass
class Request:
    id: str
    prompt: list[int]
    sampling: Any  # vLLM's SamplingParams
    end_token: int
    stop_tokens: set[int]  # those that end this request: none under `ignore_eos`
    max_tokens: int
    instructions: dict[str, Any]
    choice: tuple[int, int] = (0, 0)  # which of the HTTP request's prompts, and which of its `n`
    output: list[int] = field(default_factory=list)

    @property
    def has_ended(self) -> bool:
        return bool(self.output) and self.output[-1] in self.stop_tokens

    @property
    def finished(self) -> bool:
        return len(self.output) >= self.max_tokens or self.has_ended

    def trace(self, record: dict[str, Any]) -> None:
        """Written before vLLM sees the tokens, so a trace is whole by the time of the reply."""
        add_to_trace(self.instructions.get("trace"), record | {"choice": self.choice} if any(self.choice) else record)


@dataclass(frozen=True)
class Step:
    request: Request
    drafts: Sequence[int]  # as vLLM scheduled them, after its own grammar check
    masks: Sequence[Mask]  # one for each draft, and one more


class Choice(NamedTuple):
    wanted: int
    written: int
    stuck: bool = False
    is_bent: bool = False  # white space was skipped or written for the grammar


def verify(step: Step, choose: Callable[[int, Mask], Choice], vocabulary: Vocabulary) -> list[int]:
    """Writes tokens for as long as they match the drafts, and one more. Returns and traces them."""
    request, choices = step.request, []
    for slot, mask in enumerate(step.masks):
        choices.append(choice := choose(slot, mask))
        request.output.append(choice.written)
        if choice.stuck or request.finished or slot == len(step.drafts) or choice.written != step.drafts[slot]:
            break
    trace_step(step, choices, vocabulary)
    return [choice.written for choice in choices]


def trace_step(step: Step, choices: list[Choice], vocabulary: Vocabulary, **notes: Any) -> None:
    """One record for each step, so it is kept short."""
    rows = [
        [vocabulary.text(choice.wanted), mask.active, vocabulary.text(choice.written)]
        for choice, mask in zip(choices, step.masks, strict=False)
    ]
    notes["drafts"] = [vocabulary.text(token) for token in step.drafts if token >= 0]
    notes |= {"stuck": choices[-1].stuck, "ended": step.request.has_ended}
    notes["bent"] = [slot for slot, choice in enumerate(choices) if choice.is_bent]
    if choices[-1].stuck:
        print(_STUCK.format(step.request.id), flush=True)
    record = {"tokens": rows, "ids": [choice.written for choice in choices]}
    step.request.trace(record | {name: value for name, value in notes.items() if value})


class TokenSource(Protocol):
    """Stands where vLLM's model runner would."""

    def step(self, steps: list[Step]) -> list[list[int]]:
        """The tokens written for each request, which are also added to its output."""

    def draft(self, requests: list[Request], length: int) -> list[list[int]]: ...

    def forget(self, request_id: str) -> None: ...
