"""The further requests of a case."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from evalkit.core import Document
from evalkit.formats.expect import Expect
from evalkit.formats.script import Script
from evalkit.protocol.endpoints import ENDPOINTS, as_mapping

if TYPE_CHECKING:
    EndpointName = str
else:
    EndpointName = Literal[tuple(ENDPOINTS)]

KEY_PLACEHOLDER = "${API_KEY}"
Headers = dict[
    Annotated[str, Field(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")],
    Annotated[str, Field(pattern=r"^([!-~]([ -~]*[!-~])?)?$")] | None,
]


def as_sent(given: Any) -> Any:
    """A case's or step's keys, with `extra_body` and `extra_headers` moved to where the openai client puts them."""
    if not isinstance(given, dict) or not isinstance(given.get("request"), dict):
        return given
    request = dict(given["request"])
    body, headers = (request.pop(key, None) or {} for key in ("extra_body", "extra_headers"))
    if not isinstance(body, dict) or not isinstance(headers, dict):
        raise ValueError("request: extra_body and extra_headers must each hold keys and values")
    sent = {"headers": headers | as_mapping(given.get("headers"))} if headers else {}
    return given | {"request": request | body} | sent


class Step(Document):
    request: dict[str, Any] = {}
    """The whole body; or, in a step that `continues`, the keys to change."""
    endpoint: EndpointName | None = None
    """Left out, the case's."""
    headers: Headers = {}
    """Added to the case's."""
    script: Script | None = None
    expect: Expect = Expect()
    continues: bool | Literal["previous_response_id"] = False
    """Carries on from the reply that the step before really got: as history, or by that reply's id."""
    tool_results: dict[str, str] = {}
    """The result that each tool returns, by name. Each goes back under its call's own id."""
    user: str | None = None
    """What the user says next."""
    together: bool = False
    """Sends it at the same time as the step before."""

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        """Results or a user's words can only carry on a conversation, so they need no `continues`."""
        if not isinstance(given, dict):
            return given
        given = {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}
        return as_sent({"continues": bool(given.get("tool_results") or given.get("user"))} | given)

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        if self.continues and self.together:
            raise ValueError("a step that continues must wait for the reply before it, so it cannot be sent together")
        if not self.continues and (self.tool_results or self.user):
            raise ValueError("tool_results and user go with a step that continues")
        return self
