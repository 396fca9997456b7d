"""/v1/responses"""

from typing import Any

from evalkit.endpoints.demands import as_mapping
from evalkit.endpoints.endpoint import Endpoint
from evalkit.endpoints.reply import Reply, ToolCall, error_text

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class Responses(Endpoint):
    name, path, prompt_key = "responses", "/responses", "input"
    limit_keys = ("max_output_tokens",)

    def own_format(self, request: dict[str, Any]) -> Any:
        return as_mapping(request.get("text")).get("format")

    def sampling_keys(self, seed: int, is_vllm: bool, wants_tokens: bool) -> dict[str, Any]:
        return {"seed": seed} if is_vllm else {}

    def ends_stream(self, event: dict[str, Any]) -> bool:
        return event.get("type") in _LAST_EVENTS or super().ends_stream(event)

    def read_event(self, event: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
        index, item = event.get("output_index"), event.get("item") or {}
        match event.get("type"):
            case None:
                for position, item in enumerate(event["output"]):
                    text = "".join(part.get("text") or "" for part in item.get("content") or [])
                    if item["type"] == "function_call":
                        calls[position] = ToolCall(item["name"], item["arguments"])
                    elif item["type"] in ("message", "reasoning"):
                        reply.add(**{"content" if item["type"] == "message" else "reasoning": text})
                self._finish(event, reply, calls)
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
            case kind if kind in _LAST_EVENTS:
                self._finish(event["response"], reply, calls)

    def _finish(self, response: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
        reply.count(response.get("usage"))
        endings = {"completed": "tool_calls" if calls else "stop", "incomplete": "length"}
        reply.finish_reason = endings.get(response["status"], response["status"])
        if response.get("error"):
            reply.error = error_text(response)


ENDPOINT = Responses()
