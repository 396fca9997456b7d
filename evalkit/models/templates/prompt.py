"""What a model has been shown when it starts a turn, in the form that chat templates take."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, Self

from evalkit.formats import Call
from evalkit.protocol.endpoints import as_mapping, parsed_or_text

DEFAULT_CALL_ID = "call{index:05d}"  # nine characters, as Mistral's templates demand
Message = dict[str, Any]
_QUESTION: Message = {"role": "user", "content": "Go on."}
_RESULT_TYPES = ("function_call_output", "tool_result")


def function_tool(name: str, parameters: Any = None, description: Any = None) -> dict[str, Any]:
    parameters = parameters or {"type": "object", "properties": {}}
    function = {"name": name, "description": description or "A tool.", "parameters": parameters}
    return {"type": "function", "function": function}


def history_call(call: Call, call_id: str, index: int) -> dict[str, Any]:
    id_ = call_id.replace("{name}", call.name).replace("{index}", str(index)).replace("{index:05d}", f"{index:05d}")
    return {"id": id_, "type": "function", "function": call.model_dump()}


def with_arguments_as_text(message: Message) -> Message:
    """As a request holds them, and as some templates want them."""
    calls = []
    for call in message.get("tool_calls", []):
        arguments = call["function"]["arguments"]
        text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        calls.append(call | {"function": call["function"] | {"arguments": text}})
    return message | {"tool_calls": calls} if calls else message


def results_of(calls: list[dict[str, Any]]) -> list[Message]:
    return [{"role": "tool", "tool_call_id": c["id"], "name": c["function"]["name"], "content": "ok"} for c in calls]


@dataclass(frozen=True)
class Prompt:
    messages: list[Message] = field(default_factory=lambda: [_QUESTION])
    tools: list[dict[str, Any]] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # the template's own arguments

    @classmethod
    def of(cls, request: dict[str, Any], is_chat: bool, call_id: str = DEFAULT_CALL_ID) -> Self:
        """Of another endpoint's conversation, only whether it ends in a tool's result is kept."""
        functions = [as_mapping(tool.get("function", tool)) for tool in _mappings(request.get("tools"))]
        tools = [
            function_tool(str(f["name"]), f.get("parameters", f.get("input_schema")), f.get("description"))
            for f in functions
            if "name" in f
        ]
        effort = request.get("reasoning_effort") or as_mapping(request.get("reasoning")).get("effort")
        settings = {"reasoning_effort": effort, "enable_thinking": effort != "none"} if effort else {}
        settings |= as_mapping(request.get("chat_template_kwargs"))
        items = _mappings(request.get("messages", request.get("input")))
        if is_chat and items:
            return cls([_as_vllm_passes_it(message) for message in items], tools, settings)
        messages = [_QUESTION]
        last_parts = [part for last in items[-1:] for part in [last, *_mappings(last.get("content"))]]
        if any(part.get("type") in _RESULT_TYPES for part in last_parts):
            calls = [history_call(Call(name=tools[0]["function"]["name"] if tools else "look"), call_id, 0)]
            messages += [{"role": "assistant", "content": "", "tool_calls": calls}, *results_of(calls)]
        return cls(messages, tools, settings)

    @property
    def call_count(self) -> int:
        return sum(len(message.get("tool_calls", [])) for message in self.messages)

    def then(self, *messages: Message) -> Self:
        return replace(self, messages=[*self.messages, *messages])

    def with_settings(self, settings: dict[str, Any]) -> Self:
        """Its own settings win."""
        return replace(self, settings=settings | self.settings)


def _mappings(value: Any) -> list[dict[str, Any]]:
    return [as_mapping(item) for item in value] if isinstance(value, list) else []


def _as_vllm_passes_it(message: Message) -> Message:
    content = message.get("content")
    text = content if isinstance(content, str) else "\n".join(str(part.get("text", "")) for part in _mappings(content))
    passed: Message = {key: value for key, value in message.items() if key != "tool_calls"} | {"content": text}
    if reasoning := message.get("reasoning") or message.get("reasoning_content"):
        passed |= {"reasoning": reasoning, "reasoning_content": reasoning}
    for call in _mappings(message.get("tool_calls")):
        function = as_mapping(call.get("function"))
        given = function.get("arguments")
        arguments = as_mapping(parsed_or_text(given) if isinstance(given, str) else given)
        passed.setdefault("tool_calls", []).append(call | {"function": function | {"arguments": arguments}})
    return passed
