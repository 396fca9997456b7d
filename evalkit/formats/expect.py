"""What a case says must hold, beyond the standing checks."""

import json
import math
from typing import Annotated, Any, Self

import regex
from pydantic import ConfigDict, Field, field_validator, model_serializer, model_validator

from evalkit.core import Document


def _not_null(value: Any) -> Any:
    if value is None:
        raise ValueError("it has no value, so it checks nothing; quote text that starts with # or reads as null")
    return value


class Sparse(Document):
    """A record in which a key that is left out differs from one that is null, also once stored."""

    model_config = ConfigDict(serialize_by_alias=True)

    def states(self, key: str) -> bool:
        return key in self.model_fields_set

    @model_serializer(mode="wrap")
    def _only_stated(self, serialize: Any) -> dict[str, Any]:
        stated = {type(self).model_fields[name].alias or name for name in self.model_fields_set}
        return {key: value for key, value in serialize(self).items() if key in stated}


Wanted = Annotated[str, Field(min_length=1)]


class TextMatch(Sparse):
    contains: Wanted | Annotated[list[Wanted], Field(min_length=1)] | None = None
    excludes: Wanted | Annotated[list[Wanted], Field(min_length=1)] | None = None
    matches: Wanted | None = None
    """A regular expression, searched for."""
    json_value: Any = Field(default=None, alias="json")

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("this checks nothing; give contains, excludes, matches or json")
        return self

    _has_a_value = field_validator("contains", "excludes", "matches", mode="before")(_not_null)

    @field_validator("matches")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            regex.compile(pattern or "")
        except regex.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern


class Bounds(Sparse):
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("this checks nothing; give at_least or at_most")
        return self

    def holds(self, value: Any) -> bool:
        low, high = (
            default if own is None else own for own, default in [(self.at_least, -math.inf), (self.at_most, math.inf)]
        )
        return type(value) in (int, float) and bool(low <= value <= high)


class ExpectedCall(Sparse):
    name: str
    arguments: Any = None
    """Compared as JSON values. Left out, any arguments will do."""

    @field_validator("arguments")
    @classmethod
    def _parsed(cls, arguments: Any) -> Any:
        return json.loads(arguments) if isinstance(arguments, str) else arguments


class AcceptedCall(Sparse):
    name: str
    arguments: dict[str, list[Any]] = {}
    """Each argument's accepted values. An empty string among them lets it be left out."""


class Expect(Sparse):
    status: int = Field(default=200, ge=100, le=599)
    finish_reason: str | None = None
    content: str | TextMatch | None = None
    reasoning: str | TextMatch | None = None
    tool_calls: list[ExpectedCall] | None = None
    accepted_calls: list[AcceptedCall] | None = None
    """The calls in any order, with text compared as BFCL does: without case, spaces and some punctuation."""
    prompt: TextMatch | None = None
    """The prompt as the model gets it, with the template's own text and markers."""
    cached: float | None = Field(default=None, gt=0, le=1)
    """In a step: the least share of the last step's prompt that its own must start with, in tokens."""
    fields: (
        Annotated[dict[Wanted, TextMatch | Bounds | str | bool | int | float | None], Field(min_length=1)] | None
    ) = None
    """Raw fields of the reply, by paths such as `choices.0.message.role`. Null stands for missing or null."""

    _has_a_value = field_validator("finish_reason", "accepted_calls", "prompt", "cached", "fields", mode="before")(
        _not_null
    )
