"""/v1/chat/completions"""

from typing import Any

from evalkit.endpoints.endpoint import Endpoint
from evalkit.endpoints.reply import Reply, ToolCall


class Chat(Endpoint):
    name, path, prompt_key = "chat", "/chat/completions", "messages"
    limit_keys: tuple[str, ...] = ("max_completion_tokens", "max_tokens")
    can_loop = True

    def body(self, request: dict[str, Any], stream: bool) -> dict[str, Any]:
        return super().body(request, stream) | ({"stream_options": {"include_usage": True}} if stream else {})

    def sampling_keys(self, seed: int, is_vllm: bool, wants_tokens: bool) -> dict[str, Any]:
        return {"seed": seed, "return_token_ids": True} if is_vllm and wants_tokens else {"seed": seed}

    def read_event(self, event: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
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

    def history(self, reply: Reply, results: dict[str, str], user: str | None, turn: int) -> list[dict[str, Any]]:
        if not reply.tool_calls:
            return [{"role": "assistant", "content": reply.content or ""}, {"role": "user", "content": user}]
        calls = {f"call{turn:02d}{index:03d}": call for index, call in enumerate(reply.tool_calls)}
        sent = [{"id": id_, "type": "function", "function": vars(call)} for id_, call in calls.items()]
        answers = [
            {"role": "tool", "tool_call_id": id_, "content": results.get(calls[id_].name, "ok")} for id_ in calls
        ]
        return [{"role": "assistant", "content": reply.content, "tool_calls": sent}, *answers]


ENDPOINT = Chat()
