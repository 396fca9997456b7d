"""What a scripted model tries to write, and how its drafts and deltas fall."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from evalkit.core import Document, listed


class Plain(Document):
    plain: str
    """Text spelled with ordinary tokens, even where it looks like a marker."""


class Repeat(Document):
    repeat: str = Field(min_length=1)
    times: int | None = Field(default=None, ge=1, le=1_000_000)
    """Left out, the text repeats until the token limit."""


class Tokens(Document):
    tokens: list[NonNegativeInt]
    """Token ids, which mean something with one tokenizer only."""


class Call(Document):
    name: str
    arguments: dict[str, Any] = {}


class Turn(Document):
    """A line by its meaning. The model profile spells it, so it suits every family."""

    reasoning: str | None = None
    content: str | None = None
    calls: list[Call] = []
    layout: Literal["usual", "answer-only", "calls-in-reasoning"] = "usual"
    """`answer-only` leaves out the reasoning and its end, as a grammar that is on from the first token demands.
    `calls-in-reasoning` writes the calls before the reasoning ends."""


def _is_no_bare_part(line: Any) -> Any:
    if isinstance(line, dict) and line.keys() & {"plain", "repeat", "tokens"}:
        raise ValueError(f"a part with {listed(list(line))} must stand in a list of parts: put [ ] around it")
    return line


Part = str | Plain | Repeat | Tokens
Line = Annotated[str | Annotated[list[Part], Field(min_length=1)] | Turn, BeforeValidator(_is_no_bare_part)]


def _as_lines(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


Script = Annotated[
    list[Line], Field(min_length=1), BeforeValidator(_as_lines, json_schema_input_type=list[Line] | str | Turn)
]


class Placement(Document):
    token: Literal["reasoning_end", "forbidden", "eos"]
    slot: PositiveInt
    """The first draft token is slot 1."""


class Drafts(Document):
    accuracy: float = Field(default=1.0, ge=0, le=1)
    """The chance that each draft token is the one that the script wants."""
    seed: int = 0
    place: Placement | None = None
