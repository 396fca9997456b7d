"""Reads each endpoint's reply, whole or streamed, into one shape."""

import json
from dataclasses import dataclass, field
from typing import Any

from evalkit.formats.case import Endpoint

# Every endpoint's way of ending is told in the chat endpoint's words.
_MESSAGES_FINISH = {"end_turn": "stop", "stop_sequence": "stop", "max_tokens": "length", "tool_use": "tool_calls"}


@dataclass
class ToolCall:
    name: str = ""
    arguments: str = ""


@dataclass
class Reply:
    content: str | None = None
    reasoning: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)
    finish_reason: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None  # as /v1/responses counts them
    token_ids: list[int] = field(default_factory=list)
    speculation: dict[str, Any] | None = None
    error: str | None = None  # the server's words, from an error body or an error event

    def add(self, content: str | None = None, reasoning: str | None = None) -> None:
        if content is not None:
            self.content = (self.content or "") + content
        if reasoning is not None:
            self.reasoning = (self.reasoning or "") + reasoning

    def count(self, usage: dict[str, Any] | None) -> None:
        usage = usage or {}
        self.prompt_tokens = usage.get("prompt_tokens", usage.get("input_tokens")) or self.prompt_tokens
        self.completion_tokens = usage.get("completion_tokens", usage.get("output_tokens", self.completion_tokens))
        self.reasoning_tokens = (usage.get("output_tokens_details") or {}).get("reasoning_tokens")


def error_text(body: Any) -> str:
    error = body.get("error") or body if isinstance(body, dict) else body
    return str(error.get("message") or error.get("detail") or error if isinstance(error, dict) else error)


def read_reply(endpoint: Endpoint, events: list[Any]) -> Reply:
    """`events` is the deltas of a stream, or the one body of a plain reply."""
    reply = Reply()
    calls: dict[Any, ToolCall] = {}
    read = {"responses": _read_responses, "messages": _read_messages}.get(endpoint, _read_choices)
    for event in events:
        if event.get("error") or event.get("type") == "error":
            reply.error = error_text(event)
        else:
            read(event, reply, calls)
    reply.tool_calls = list(calls.values())
    if endpoint == "messages":
        for call in reply.tool_calls:
            call.arguments = call.arguments or "{}"  # no deltas leave the block's empty input standing
    return reply


def _read_choices(event: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
    reply.count(event.get("usage"))
    reply.speculation = (event.get("metrics") or {}).get("speculative_decoding") or reply.speculation
    for choice in event["choices"][:1]:
        message = choice.get("delta") or choice.get("message") or {"content": choice.get("text")}
        reply.add(message.get("content"), message.get("reasoning", message.get("reasoning_content")))
        reply.finish_reason = choice.get("finish_reason") or reply.finish_reason
        reply.token_ids += choice.get("token_ids") or []
        for position, part in enumerate(message.get("tool_calls") or []):
            call = calls.setdefault(part.get("index", position) if "delta" in choice else position, ToolCall())
            function = part.get("function") or {}
            call.name += function.get("name") or ""  # clients join names too, so a repeated one is doubled
            call.arguments += function.get("arguments") or ""


def _read_responses(event: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
    index, item = event.get("output_index"), event.get("item") or {}
    match event.get("type"):
        case None:
            for position, item in enumerate(event["output"]):
                text = "".join(part.get("text") or "" for part in item.get("content") or [])
                if item["type"] == "function_call":
                    calls[position] = ToolCall(item["name"], item["arguments"])
                elif item["type"] in ("message", "reasoning"):
                    reply.add(**{"content" if item["type"] == "message" else "reasoning": text})
            _finish_response(event, reply, calls)
        case "response.output_text.delta":
            reply.add(content=event["delta"])
        case "response.reasoning_text.delta":
            reply.add(reasoning=event["delta"])
        case "response.output_item.added" if item.get("type") == "function_call":
            calls[index] = ToolCall(item["name"], item.get("arguments") or "")
        case "response.function_call_arguments.delta":
            calls.setdefault(index, ToolCall()).arguments += event["delta"]
        case "response.output_item.done" if item.get("type") == "function_call":
            call = calls.setdefault(index, ToolCall(item["name"]))
            call.arguments = call.arguments or item["arguments"]
        case "response.completed" | "response.incomplete" | "response.failed":
            _finish_response(event["response"], reply, calls)


def _finish_response(response: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
    reply.count(response.get("usage"))
    endings = {"completed": "tool_calls" if calls else "stop", "incomplete": "length"}
    reply.finish_reason = endings.get(response["status"], response["status"])
    if response.get("error"):
        reply.error = error_text(response)


def _read_messages(event: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
    delta = event.get("delta") or {}
    blocks = dict(enumerate(event["content"])) if event["type"] == "message" else {}
    if event["type"] == "content_block_start":
        blocks[event["index"]] = event["content_block"]
    for index, block in blocks.items():
        if block["type"] == "tool_use":
            arguments = json.dumps(block["input"], ensure_ascii=False) if block.get("input") else ""
            calls[index] = ToolCall(block.get("name") or "", arguments)
        reply.add(block.get("text"), block.get("thinking"))
    reply.add(delta.get("text"), delta.get("thinking"))
    if delta.get("partial_json"):
        calls.setdefault(event["index"], ToolCall()).arguments += delta["partial_json"]
    reply.count(event.get("usage") or (event.get("message") or {}).get("usage"))
    if stop_reason := event.get("stop_reason") or delta.get("stop_reason"):
        reply.finish_reason = _MESSAGES_FINISH.get(stop_reason, stop_reason)
