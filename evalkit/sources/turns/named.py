"""The well-formed turns that every parser must read back, by the names that the round trip gives them."""

from typing import Any, NamedTuple

from evalkit.formats import Call, Turn
from evalkit.models.templates.prompt import function_tool, history_call, with_arguments_as_text
from evalkit.sources.turns.twists import PLAIN_CODE

_MAX_TOKENS = 1024
_QUESTION = {"role": "user", "content": "What is the weather like?"}
_AGAIN = [{"role": "assistant", "content": "It is warm there."}, {"role": "user", "content": "And in Lima?"}]
THOUGHT = "Let me work this out."


class Example(NamedTuple):
    title: str
    turn: Turn
    parameters: dict[str, Any] = {"city": {"type": "string"}}  # of the one tool that is offered
    earlier: Call | None = None  # a call that has had its result
    asks_again: bool = False  # the user spoke after that result and its answer

    def chat_request(self, call_id: str) -> dict[str, Any]:
        """With descriptions throughout, since some templates cannot do without."""
        properties = {name: schema | {"description": f"The {name}."} for name, schema in self.parameters.items()}
        parameters = {"type": "object", "properties": properties, "required": list(properties)}
        history = []
        if self.earlier:
            call = history_call(self.earlier, call_id, 0)
            history = [
                with_arguments_as_text({"role": "assistant", "content": "", "tool_calls": [call]}),
                {"role": "tool", "tool_call_id": call["id"], "content": "Sunny, 21 degrees."},
            ]
        return {
            "messages": [_QUESTION, *history, *(_AGAIN if self.asks_again else [])],
            "tools": [function_tool(TOOL_NAME, parameters, "Looks something up.")],
            "max_tokens": _MAX_TOKENS,
        }


def _call(**arguments: Any) -> Call:
    return Call(name="look_up", arguments=arguments)


def _typed(title: str, **arguments: tuple[Any, dict[str, Any]]) -> Example:
    call = _call(**{name: value for name, (value, _) in arguments.items()})
    return Example(title, Turn(calls=[call]), {name: schema for name, (_, schema) in arguments.items()})


_OSLO, _LIMA = _call(city="Oslo"), _call(city="Lima")
_STRING, _INTEGER, _BOOLEAN = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
_STOP = {"type": "object", "properties": {"city": _STRING, "stay": _BOOLEAN}}
TOOL_NAME = _OSLO.name
EXAMPLES = {
    "answer": Example("An answer, with a tool on offer", Turn(content="It is sunny in Oslo.")),
    "one-call": Example("One call", Turn(calls=[_OSLO])),
    "two-calls": Example("Two calls", Turn(calls=[_OSLO, _LIMA])),
    "prose-and-call": Example("Prose beside a call", Turn(content="I will check that.", calls=[_OSLO])),
    "no-arguments": _typed("A call with no arguments"),
    "strings": _typed("Text with quotes, and text of digits", name=('Café "Nord"', _STRING), code=("75001", _STRING)),
    "numbers": _typed("An integer and a fraction", days=(3, _INTEGER), change=(-2.5, {"type": "number"})),
    "booleans": _typed("True and false", wind=(True, _BOOLEAN), rain=(False, _BOOLEAN)),
    "null": _typed("Null for an optional integer", days=(None, {"type": ["integer", "null"]})),
    "array": _typed("A list of text", cities=(["Oslo", "Lima"], {"type": "array", "items": _STRING})),
    "nested": _typed(
        "Objects in a list in an object",
        trip=(
            {"stops": [{"city": "Oslo", "stay": True}]},
            {"type": "object", "properties": {"stops": {"type": "array", "items": _STOP}}},
        ),
    ),
    "code": _typed("Source code as an argument", source=(PLAIN_CODE, _STRING)),
    "later-turn": Example("A call in a later turn", Turn(calls=[_LIMA]), earlier=_OSLO, asks_again=True),
    "after-result": Example("An answer after a tool's result", Turn(content="It is sunny in Oslo."), earlier=_OSLO),
}
