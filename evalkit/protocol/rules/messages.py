"""The rules of /v1/messages."""

import json
from typing import Any

from evalkit.core import Finding
from evalkit.protocol.endpoints.reply import Reply, ToolCall
from evalkit.protocol.rules.api_rules import ApiRules, Problems
from evalkit.protocol.rules.clients import anthropic_stream
from evalkit.protocol.rules.published import members_by_tag, tagged_problems, type_problems

_BLOCKS_OF_DELTA = {
    "text_delta": ("text",),
    "citations_delta": ("text",),
    "thinking_delta": ("thinking",),
    "signature_delta": ("thinking",),
    "input_json_delta": ("tool_use", "server_tool_use"),
}
_MESSAGE_EVENTS_AFTER = {
    "the start of the stream": ("message_start",),
    "message_start": ("content_block_start", "message_delta"),
    "content_block_start": ("content_block_delta", "content_block_stop"),
    "content_block_delta": ("content_block_delta", "content_block_stop"),
    "content_block_stop": ("content_block_start", "message_delta"),
    "message_delta": ("message_delta", "message_stop"),
}


class MessagesRules(ApiRules):
    names_events = True

    def body_types(self, body: Any) -> Problems:
        from anthropic.types import Message

        return type_problems(Message, body, "body")

    def body_rules(self, request: dict[str, Any], body: Any) -> Problems:
        if body["id"] == "":
            yield Finding("empty", "body: id")
        if body.get("stop_reason") is None:
            yield Finding("missing", "body: stop_reason")

    def event_types(self, event: Any) -> Problems:
        from anthropic.types import RawMessageStreamEvent

        if event["type"] != "ping":
            yield from tagged_problems(members_by_tag(RawMessageStreamEvent), event)

    def stream_rules(self, request: dict[str, Any], events: list[Any]) -> Problems:
        last, stop_reason = "the start of the stream", None
        blocks: list[str] = []  # the type of each so far
        for event in (event for event in events if event["type"] != "ping"):
            kind = event["type"]
            if kind not in _MESSAGE_EVENTS_AFTER.get(last, ()):
                yield Finding("too_late", f"{kind}: it", last)
            last = kind
            if kind == "message_start":
                yield from _message_start_problems(event["message"])
            elif kind == "message_delta":
                stop_reason = event["delta"].get("stop_reason")
            elif kind.startswith("content_block_"):
                yield from _block_problems(event, blocks)
        yield from _signature_problems(events)
        if last != "message_stop":
            yield Finding("unfinished", "stream: it", "message_stop")
        if stop_reason is None:
            yield Finding("missing", "message_delta: delta.stop_reason")

    def sdk_replies(self, raw: bytes) -> list[Reply]:
        import anthropic
        from anthropic.lib.streaming import MessageStream
        from anthropic.types import RawMessageStreamEvent

        stream: Any = MessageStream(anthropic_stream(raw, RawMessageStreamEvent), anthropic.not_given)
        reply = Reply()
        for block in stream.get_final_message().content:
            if block.type == "tool_use":
                reply.tool_calls.append(ToolCall(block.name, json.dumps(block.input), id=block.id or ""))
            elif block.type == "text":
                reply.add(content=block.text)
            elif block.type == "thinking":
                reply.add(reasoning=block.thinking)
        return [reply]


def _message_start_problems(message: Any) -> Problems:
    if message["id"] == "":
        yield Finding("empty", "message_start: message.id")
    if message["content"]:
        yield Finding("wrong_value", "message_start: message.content", "not empty")
    if message.get("stop_reason") is not None:
        yield Finding("wrong_value", "message_start: message.stop_reason", "set already")


def _block_problems(event: Any, blocks: list[str]) -> Problems:
    """Adds the block that the event starts, if it does."""
    kind = event["type"]
    if kind == "content_block_start":
        blocks.append(event["content_block"]["type"])
        if event["index"] != len(blocks) - 1:
            yield Finding("misnumbered", f"{kind}: index", "blocks in order")
    elif not blocks or event["index"] != len(blocks) - 1:
        yield Finding("mismatched", f"{kind}: index", "the open block")
    elif kind == "content_block_delta" and blocks[-1] not in _BLOCKS_OF_DELTA.get(event["delta"]["type"], ()):
        yield Finding("misplaced", f"{kind}: a {event['delta']['type']}", f"a {blocks[-1]} block")


def _signature_problems(events: list[Any]) -> Problems:
    """Thinking can be sent back only with its signature, which is the block's last delta."""
    unsigned = set()
    for event in events:
        piece = event.get("content_block") or event.get("delta") or {}
        if piece.get("signature"):
            unsigned.discard(event["index"])
        elif piece.get("type") in ("thinking", "thinking_delta"):
            unsigned.add(event["index"])
    if unsigned:
        yield Finding("unfinished", "content_block_stop: a thinking block", "a signature")
