"""A round-trip example as a request to each endpoint that parses tool calls."""

import json
from collections.abc import Callable
from typing import Any

from evalkit.models.templates.prompt import function_tool, history_call, with_arguments_as_text
from evalkit.suites.round_trip_turns import TOOL_NAME, Example

_MAX_TOKENS = 1024
_QUESTION = {"role": "user", "content": "What is the weather like?"}
_RESULT = "Sunny, 21 degrees."
_AGAIN = [{"role": "assistant", "content": "It is warm there."}, {"role": "user", "content": "And in Lima?"}]


def _function(example: Example) -> dict[str, Any]:
    """With descriptions throughout, since some templates cannot do without."""
    properties = {name: schema | {"description": f"The {name}."} for name, schema in example.parameters.items()}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return dict(function_tool(TOOL_NAME, parameters, "Looks something up.")["function"])


def _conversation(example: Example, *call_and_result: dict[str, Any]) -> list[dict[str, Any]]:
    return [_QUESTION, *call_and_result, *(_AGAIN if example.asks_again else [])]


def _chat(example: Example, call_id: str) -> dict[str, Any]:
    history = []
    if example.earlier:
        call = history_call(example.earlier, call_id, 0)
        history = [
            with_arguments_as_text({"role": "assistant", "content": "", "tool_calls": [call]}),
            {"role": "tool", "tool_call_id": call["id"], "content": _RESULT},
        ]
    tools = [{"type": "function", "function": _function(example)}]
    return {"messages": _conversation(example, *history), "tools": tools, "max_tokens": _MAX_TOKENS}


def _responses(example: Example, call_id: str) -> dict[str, Any]:
    history = []
    if call := example.earlier:
        id_ = history_call(call, call_id, 0)["id"]
        history = [
            {"type": "function_call", "call_id": id_, "name": call.name, "arguments": json.dumps(call.arguments)},
            {"type": "function_call_output", "call_id": id_, "output": _RESULT},
        ]
    tools = [{"type": "function", **_function(example)}]
    return {"input": _conversation(example, *history), "tools": tools, "max_output_tokens": _MAX_TOKENS}


def _messages(example: Example, call_id: str) -> dict[str, Any]:
    history = []
    if call := example.earlier:
        id_ = history_call(call, call_id, 0)["id"]
        use = {"type": "tool_use", "id": id_, "name": call.name, "input": call.arguments}
        history = [
            {"role": "assistant", "content": [use]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id_, "content": _RESULT}]},
        ]
    tool = _function(example)
    tool["input_schema"] = tool.pop("parameters")
    return {"messages": _conversation(example, *history), "tools": [tool], "max_tokens": _MAX_TOKENS}


REQUESTS: dict[str, Callable[[Example, str], dict[str, Any]]] = {
    "chat": _chat,
    "responses": _responses,
    "messages": _messages,
}
