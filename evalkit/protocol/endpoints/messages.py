"""/v1/messages, Anthropic's API."""

import json
from typing import Any

from evalkit.protocol.endpoints.demands import as_list, as_mapping
from evalkit.protocol.endpoints.endpoint import Endpoint, joined
from evalkit.protocol.endpoints.reply import Reply, ToolCall, parsed_or_text
from evalkit.protocol.endpoints.said import Said, reasoned, said_by, said_in_call

_FINISH_REASONS = {
    **dict.fromkeys(("end_turn", "stop_sequence", "pause_turn"), "stop"),
    **dict.fromkeys(("max_tokens", "model_context_window_exceeded"), "length"),
    "tool_use": "tool_calls",
    "refusal": "content_filter",
}
_BILLING = "x-anthropic-billing-header"  # a client's note to Anthropic, which vLLM drops on purpose


class Messages(Endpoint):
    name, path, prompt_key = "messages", "/messages", "messages"
    own_keys = ("system", "output_config")
    stop_key, must_name_stop = "stop_sequences", True

    def turns_thinking_off(self, request: dict[str, Any]) -> bool:
        return as_mapping(request.get("thinking")).get("type") == "disabled"

    def own_format(self, request: dict[str, Any], unread: list[str]) -> Any:
        unread += [f"output_config.{key}" for key in as_mapping(request.get("output_config")) if key != "format"]
        return as_mapping(request.get("output_config")).get("format")

    def said(self, request: dict[str, Any], choice: int = 0) -> list[Said]:
        said = said_by("system", request.get("system"))
        for message in map(as_mapping, as_list(request.get("messages"))):
            blocks = list(map(as_mapping, as_list(message.get("content"))))
            calls = [block for block in blocks if block.get("type") == "tool_use"]
            said += reasoned([block.get("thinking") for block in blocks])
            said += [s for b in blocks if b.get("type") == "tool_result" for s in said_by("tool", b.get("content"))]
            said += said_by(message.get("role"), message.get("content"), bool(calls))
            said += [each for call in calls for each in said_in_call(as_mapping(call.get("input")))]
        return [each for each in said if not each.text.startswith(_BILLING)]

    def ends_stream(self, event: dict[str, Any]) -> bool:
        return event.get("type") == "message_stop" or super().ends_stream(event)

    def read(self, events: list[Any], choice: int = 0) -> Reply:
        reply = super().read(events, choice)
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
                calls[index] = ToolCall(block.get("name") or "", arguments, block.get("id") or "")
        for part in [*blocks.values(), delta]:
            reply.add(part.get("text"), part.get("thinking"))
            reply.signature = part.get("signature") or reply.signature
        if delta.get("partial_json"):
            calls.setdefault(event["index"], ToolCall()).arguments += delta["partial_json"]
        reply.count(event.get("usage") or (event.get("message") or {}).get("usage"))
        if stop_reason := (ending := event | delta).get("stop_reason"):
            reply.finish_reason = _FINISH_REASONS.get(stop_reason, f"the unknown {stop_reason}")
            reply.stop_text = (ending.get("stop_sequence") or "?") if stop_reason == "stop_sequence" else ""

    def _blocks(self, reply: Reply) -> list[dict[str, Any]]:
        thinking = {"type": "thinking", "thinking": reply.reasoning, "signature": reply.signature}
        blocks: list[dict[str, Any]] = [thinking] if reply.reasoning else []
        blocks += [{"type": "text", "text": reply.content}] if reply.content else []
        for call in reply.tool_calls:
            arguments = as_mapping(parsed_or_text(call.arguments))
            blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments})
        return blocks

    def assembled(self, deltas: list[Any]) -> Any:
        whole: dict[str, Any] = {}
        for event in deltas:
            if event.get("type") in ("message_start", "message_delta"):
                fields = as_mapping(event.get("message") or event.get("delta"))
                whole = joined(whole, fields | {"usage": event.get("usage") or fields.get("usage")})
        return whole | {"content": self._blocks(self.read(deltas))}

    def history(self, reply: Reply, results: dict[str, str]) -> list[dict[str, Any]]:
        answers = [{"type": "tool_result", "tool_use_id": c.id, "content": c.result(results)} for c in reply.tool_calls]
        turn = {"role": "assistant", "content": self._blocks(reply)}
        return [turn, {"role": "user", "content": answers}] if answers else [turn]


ENDPOINT = Messages()
