"""The rules of /v1/responses."""

from typing import Any

from evalkit.core import Finding
from evalkit.protocol.endpoints.reply import Reply, ToolCall
from evalkit.protocol.rules.api_rules import ApiRules, Problems
from evalkit.protocol.rules.clients import openai_stream
from evalkit.protocol.rules.published import members_by_tag, tagged_problems, type_problems
from evalkit.protocol.rules.response_items import StreamedItems, item_status_problems

_RESPONSE_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
# vLLM's own names for the events around a part of reasoning. They have the fields of the published ones.
_VLLM_PART_EVENTS = {
    "response.reasoning_part.added": "response.content_part.added",
    "response.reasoning_part.done": "response.content_part.done",
}


class ResponsesRules(ApiRules):
    names_events = True

    def body_types(self, body: Any) -> Problems:
        from openai.types.responses import Response

        return type_problems(Response, body, "body")

    def body_rules(self, request: dict[str, Any], body: Any) -> Problems:
        if not request.get("background"):
            yield from _finished_response_problems(body, "body: ")

    def event_types(self, event: Any) -> Problems:
        from openai.types.responses import ResponseStreamEvent

        return tagged_problems(members_by_tag(ResponseStreamEvent), _as_published(event))

    def stream_rules(self, request: dict[str, Any], events: list[Any]) -> Problems:
        yield from _lifecycle_problems(events)
        items = StreamedItems()
        for event in map(_as_published, events):
            if "output_index" in event:
                yield from items.read(event)
        if (kind := events[-1]["type"]) in _RESPONSE_ENDINGS:
            response = events[-1]["response"]
            if kind != f"response.{response.get('status')}":
                yield Finding("wrong_value", f"{kind}: response.status", str(response.get("status")))
            yield from _finished_response_problems(response, f"{kind}: response.")
            yield from items.compare(kind, response)

    def sdk_replies(self, raw: bytes) -> list[Reply]:
        import openai
        from openai.lib.streaming.responses import ResponseStream
        from openai.types.responses import ResponseStreamEvent

        events = openai_stream(raw, ResponseStreamEvent)
        stream: Any = ResponseStream(
            raw_stream=events, text_format=openai.omit, input_tools=openai.omit, starting_after=None
        )
        # `get_final_response` knows only a completed response, and a cut one is no fault.
        endings = [event.response for event in stream if event.type in _RESPONSE_ENDINGS]
        reply = Reply()
        for item in endings[-1].output:
            if item.type == "function_call":
                reply.tool_calls.append(ToolCall(item.name, item.arguments, id=item.call_id or ""))
            elif item.type == "custom_tool_call":
                reply.tool_calls.append(ToolCall(item.name, item.input, id=item.call_id or ""))
            elif item.type in ("message", "reasoning"):
                text = "".join(getattr(part, "text", None) or "" for part in item.content or [])
                reply.add(**{"content" if item.type == "message" else "reasoning": text})
        return [reply]


def _as_published(event: Any) -> Any:
    return event | {"type": _VLLM_PART_EVENTS[event["type"]]} if event["type"] in _VLLM_PART_EVENTS else event


def _lifecycle_problems(events: list[Any]) -> Problems:
    if events[0]["type"] != "response.created":
        yield Finding("too_early", "stream: an event", "response.created")
    if events[-1]["type"] not in _RESPONSE_ENDINGS:
        yield Finding("unfinished", "stream: it", "response.completed, response.incomplete or response.failed")
    first: Any = next((event["response"] for event in events if "response" in event), {})
    for place, event in enumerate(events):
        kind = event["type"]
        if place and event["sequence_number"] != events[place - 1]["sequence_number"] + 1:
            yield Finding("wrong_value", "stream: sequence_number", "not one more than the last")
        if (kind == "response.created" and place) or (kind in _RESPONSE_ENDINGS and place < len(events) - 1):
            yield Finding("misplaced", f"{kind}: it", "the middle of the stream")
        if kind == "response.in_progress" and place and "output_index" in events[place - 1]:
            yield Finding("too_late", f"{kind}: it", "output")
        if "response" in event:
            for key in ("id", "model", "created_at"):
                if event["response"].get(key) != first.get(key):
                    yield Finding("changes", f"{kind}: response.{key}")
            if kind not in _RESPONSE_ENDINGS and event["response"].get("status") not in ("queued", "in_progress"):
                yield Finding("wrong_value", f"{kind}: response.status", str(event["response"].get("status")))


def _finished_response_problems(response: Any, where: str) -> Problems:
    status = response.get("status")
    if response["id"] == "":
        yield Finding("empty", f"{where}id")
    if status not in ("completed", "incomplete", "failed", "cancelled"):
        yield Finding("wrong_value", f"{where}status", str(status))
    if status == "completed" and response.get("incomplete_details"):
        yield Finding("wrong_value", f"{where}incomplete_details", "set, though the status is completed")
    if status == "incomplete" and not response.get("incomplete_details"):
        yield Finding("wrong_value", f"{where}incomplete_details", "missing, though the status is incomplete")
    ids = [item["id"] for item in response["output"] if item.get("id") is not None]
    if len(set(ids)) < len(ids) or "" in ids:
        yield Finding("wrong_value", f"{where}output[].id", "empty or repeated")
    for item in response["output"]:
        yield from item_status_problems(item, f"{where}output[].status", status == "completed")
