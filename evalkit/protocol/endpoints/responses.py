"""/v1/responses"""

from typing import Any

from evalkit.protocol.endpoints.demands import as_list, as_mapping
from evalkit.protocol.endpoints.endpoint import Endpoint
from evalkit.protocol.endpoints.reply import NO_RESULT, Reply, ToolCall
from evalkit.protocol.endpoints.said import Said, reasoned, said_by, said_in_call

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_CALL_ITEMS = ("function_call", "custom_tool_call")


class Responses(Endpoint):
    name, path, prompt_key = "responses", "/responses", "input"
    own_keys = ("instructions", "text", "previous_response_id")
    limit_keys = ("max_output_tokens",)

    def turns_thinking_off(self, request: dict[str, Any]) -> bool:
        return as_mapping(request.get("reasoning")).get("effort") == "none"

    def own_format(self, request: dict[str, Any], unread: list[str]) -> Any:
        unread += [f"text.{key}" for key in as_mapping(request.get("text")) if key != "format"]
        return as_mapping(request.get("text")).get("format")

    def said(self, request: dict[str, Any], choice: int = 0) -> list[Said]:
        given = as_list(request.get("input"))
        items = [{"role": "user", "content": item} if isinstance(item, str) else as_mapping(item) for item in given]
        said = said_by("system", request.get("instructions"))
        for before, item, following in zip([{}, *items], items, [*items[1:], {}], strict=False):
            kind = str(item.get("type", "message"))
            if kind == "message":
                by_calls = before.get("type") in _CALL_ITEMS or following.get("type") in (*_CALL_ITEMS, "reasoning")
                said += said_by(item.get("role"), item.get("content"), item.get("role") == "assistant" and by_calls)
            elif kind == "reasoning":
                said += reasoned(item.get("content"))
            elif kind in _CALL_ITEMS:
                said += said_in_call(item.get("arguments") or [item.get("input")])
            elif kind.removesuffix("_output") in _CALL_ITEMS:
                said += said_by("tool", item.get("output"))
        return said

    def seed_keys(self, seed: int, is_vllm: bool) -> dict[str, Any]:
        return {"seed": seed} if is_vllm else {}

    def ends_stream(self, event: dict[str, Any]) -> bool:
        return event.get("type") in _LAST_EVENTS or super().ends_stream(event)

    def read_event(self, event: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
        index, item = event.get("output_index"), event.get("item") or {}
        match event.get("type"):
            case None:
                for position, item in enumerate(event["output"]):
                    parts = item.get("content") or []
                    text = "".join(part.get("text") or "" for part in parts)
                    reply.refused |= any(part.get("refusal") for part in parts)
                    if item["type"] in _CALL_ITEMS:
                        calls[position] = self._call(item)
                    elif item["type"] in ("message", "reasoning"):
                        reply.add(**{"content" if item["type"] == "message" else "reasoning": text})
                self._finish(event, reply, calls)
            case "response.output_text.delta":
                reply.add(content=event["delta"])
            case "response.reasoning_text.delta":
                reply.add(reasoning=event["delta"])
            case "response.refusal.delta":
                reply.refused = True
            case "response.output_item.added" if item.get("type") in _CALL_ITEMS:
                calls[index] = self._call(item)
            case "response.function_call_arguments.delta" | "response.custom_tool_call_input.delta":
                calls.setdefault(index, ToolCall()).arguments += event["delta"]
            case "response.output_item.done" if item.get("type") in _CALL_ITEMS:
                call = calls.setdefault(index, self._call(item))
                call.arguments = call.arguments or self._call(item).arguments
            case kind if kind in _LAST_EVENTS:
                self._finish(event["response"], reply, calls)

    def _call(self, item: dict[str, Any]) -> ToolCall:
        arguments = item.get("arguments") or item.get("input") or ""
        return ToolCall(item["name"], arguments, item.get("call_id") or "", item.get("namespace") or "")

    def _finish(self, response: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
        reply.count(response.get("usage"))
        reply.id, reply.items = response.get("id"), list(response.get("output") or [])
        is_filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
        early = "content_filter" if is_filtered else "length"
        endings = {"completed": "tool_calls" if calls else "stop", "incomplete": early}
        reply.finish_reason = endings.get(response["status"], response["status"])
        if response.get("error"):
            reply.break_off(response)

    def assembled(self, deltas: list[Any]) -> Any:
        return next((event["response"] for event in deltas if event.get("type") in _LAST_EVENTS), {})

    def history(self, reply: Reply, results: dict[str, str]) -> list[dict[str, Any]]:
        return [*reply.items, *self.results(reply, results)]

    def results(self, reply: Reply, results: dict[str, str]) -> list[dict[str, Any]]:
        calls = [item for item in map(as_mapping, reply.items) if item.get("type") in _CALL_ITEMS]
        outputs = [
            (f"{item['type']}_output", item.get("call_id"), results.get(str(item.get("name")))) for item in calls
        ]
        return [{"type": kind, "call_id": id_, "output": output or NO_RESULT} for kind, id_, output in outputs]


ENDPOINT = Responses()
