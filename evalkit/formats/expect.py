"""What a case says must hold, beyond the standing checks."""

import json
from typing import Any

import regex
from pydantic import ConfigDict, Field, field_validator, model_serializer

from evalkit.core import Document


class Sparse(Document):
    """A record in which a key that is left out differs from one that is null, also once stored."""

    model_config = ConfigDict(serialize_by_alias=True)

    def states(self, key: str) -> bool:
        return key in self.model_fields_set

    @model_serializer(mode="wrap")
    def _only_stated(self, serialize: Any) -> dict[str, Any]:
        stated = {type(self).model_fields[name].alias or name for name in self.model_fields_set}
        return {key: value for key, value in serialize(self).items() if key in stated}


class TextMatch(Sparse):
    contains: str | None = None
    excludes: str | None = None
    matches: str | None = None
    """A regular expression, searched for."""
    json_value: Any = Field(default=None, alias="json")

    @field_validator("matches")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            regex.compile(pattern or "")
        except regex.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern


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
