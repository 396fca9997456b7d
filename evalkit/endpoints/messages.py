"""/v1/messages, Anthropic's API."""

import json
from typing import Any

from evalkit.endpoints.demands import as_mapping
from evalkit.endpoints.endpoint import Endpoint
from evalkit.endpoints.reply import Reply, ToolCall

_FINISH_REASONS = {"end_turn": "stop", "stop_sequence": "stop", "max_tokens": "length", "tool_use": "tool_calls"}


class Messages(Endpoint):
    name, path, prompt_key = "messages", "/messages", "messages"
    stop_key = "stop_sequences"

    def own_format(self, request: dict[str, Any]) -> Any:
        return as_mapping(request.get("output_config")).get("format")

    def ends_stream(self, event: dict[str, Any]) -> bool:
        return event.get("type") == "message_stop" or super().ends_stream(event)

    def read(self, events: list[Any]) -> Reply:
        reply = super().read(events)
        for call in reply.tool_calls:
            call.arguments = call.arguments or "{}"  # with no deltas, the block's empty input stands
        return reply

    def read_event(self, event: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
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
            reply.finish_reason = _FINISH_REASONS.get(stop_reason, stop_reason)


ENDPOINT = Messages()
