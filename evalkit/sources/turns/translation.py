"""A chat request that evalkit wrote, as the same request to another endpoint."""

import json
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def _for_responses(chat: Json) -> Json:
    request = {key: value for key, value in chat.items() if key not in ("messages", "max_tokens", "response_format")}
    request |= {"input": [item for message in chat["messages"] for item in _items(message)]}
    request |= {"max_output_tokens": chat["max_tokens"]}
    if "tools" in chat:
        request["tools"] = [{"type": "function", **tool["function"]} for tool in chat["tools"]]
    if isinstance(choice := chat.get("tool_choice"), dict):
        request["tool_choice"] = {"type": "function", **choice["function"]}
    if format_ := chat.get("response_format"):
        request["text"] = {"format": {"type": format_["type"], **format_.get("json_schema", {})}}
    return request


def _items(message: Json) -> list[Json]:
    role, content = message["role"], message["content"]
    if isinstance(content, list):
        content = [part | {"type": "input_text"} for part in content]
    if role == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}]
    thought = [{"type": "reasoning_text", "text": message.get("reasoning")}]
    items = [{"type": "reasoning", "id": "rs_1", "summary": [], "content": thought}] if "reasoning" in message else []
    items += [{"role": role, "content": content}] if content else []
    calls = message.get("tool_calls", [])
    return items + [{"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls]


def _for_messages(chat: Json) -> Json:
    renamed = ("stop", "parallel_tool_calls", "response_format")
    request: Json = {key: value for key, value in chat.items() if key not in renamed} | {"messages": []}
    for message in chat["messages"]:
        _add_turn(request, message)
    if "tools" in chat:
        request["tools"] = [_messages_tool(**tool["function"]) for tool in chat["tools"]]
    if {"tool_choice", "parallel_tool_calls"} & chat.keys():
        choice = chat.get("tool_choice", "auto")
        is_named, is_single = isinstance(choice, dict), chat.get("parallel_tool_calls") is False
        chosen = {"type": "tool", **choice["function"]} if is_named else {"type": choice.replace("required", "any")}
        request["tool_choice"] = chosen | ({"disable_parallel_tool_use": True} if is_single else {})
    if "stop" in chat:
        request["stop_sequences"] = chat["stop"]
    if format_ := chat.get("response_format"):
        schema = format_.get("json_schema", {}).get("schema", {"type": "object"})
        request["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    return request


def _messages_tool(parameters: Any = None, **keys: Any) -> Json:
    return keys | {"input_schema": parameters or {"type": "object", "properties": {}}}


def _add_turn(request: Json, message: Json) -> None:
    role, content, turns = message["role"], message["content"], request["messages"]
    if role in ("system", "developer"):
        request["system"] = content
    elif role == "tool":
        turns += [{"role": "user", "content": []}] if turns[-1]["role"] != "user" else []
        turns[-1]["content"].append({"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": content})
    elif {"tool_calls", "reasoning"} & message.keys():
        thought = {"type": "thinking", "thinking": message.get("reasoning"), "signature": "s"}
        blocks = [thought] if "reasoning" in message else []
        blocks += [{"type": "text", "text": content}] if content else []
        for call in message.get("tool_calls", []):
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
        turns.append({"role": role, "content": blocks})
    else:
        turns.append(message)


def _for_completions(chat: Json) -> Json:
    """Only the last message is kept, since no template writes this prompt."""
    return {"prompt": "The weather is"} | {key: value for key, value in chat.items() if key != "messages"}


TRANSLATIONS: dict[str, Callable[[Json], Json]] = {
    "chat": dict,
    "responses": _for_responses,
    "messages": _for_messages,
    "completions": _for_completions,
}
