"""/v1/chat/completions"""

import functools
from typing import Any

from evalkit.core import as_count
from evalkit.protocol.endpoints.demands import as_list, as_mapping
from evalkit.protocol.endpoints.endpoint import Endpoint, joined
from evalkit.protocol.endpoints.reply import Logprob, Reply, ToolCall
from evalkit.protocol.endpoints.said import Said, reasoned, said_by, said_in_call


class Chat(Endpoint):
    name, path, prompt_key = "chat", "/chat/completions", "messages"
    own_keys: tuple[str, ...] = (
        "n", "seed", "logprobs", "top_logprobs", "bad_words", "min_tokens", "stop_token_ids", "thinking_token_budget",
        "logit_bias", "presence_penalty", "frequency_penalty", "repetition_penalty",
    )  # fmt: skip
    limit_keys: tuple[str, ...] = ("max_completion_tokens", "max_tokens")
    stops_after_named_call = True  # as OpenAI's own server does

    def turns_thinking_off(self, request: dict[str, Any]) -> bool:
        return request.get("reasoning_effort") == "none"

    def choice_count(self, request: dict[str, Any]) -> int:
        return as_count(request.get("n")) or 1

    def said(self, request: dict[str, Any], choice: int = 0) -> list[Said]:
        said = []
        for message in map(as_mapping, as_list(request.get("messages"))):
            calls = [as_mapping(as_mapping(call).get("function")) for call in as_list(message.get("tool_calls"))]
            said += reasoned(message.get("reasoning") or message.get("reasoning_content"))
            said += said_by(message.get("role"), message.get("content"), bool(calls))
            said += [each for call in calls for each in said_in_call(call.get("arguments"))]
        return said

    def body(self, request: dict[str, Any], stream: bool) -> dict[str, Any]:
        options = as_mapping(request.get("stream_options")) | {"include_usage": True}
        return super().body(request, stream) | ({"stream_options": options} if stream else {})

    def seed_keys(self, seed: int, is_vllm: bool) -> dict[str, Any]:
        return {"seed": seed}

    @property
    def token_id_keys(self) -> dict[str, Any]:
        return {"return_token_ids": True}

    def read_event(self, event: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
        reply.count(event.get("usage"))
        reply.speculation = (event.get("metrics") or {}).get("speculative_decoding") or reply.speculation
        for choice in event["choices"]:
            if choice.get("index", 0) != reply.index:
                continue
            message = choice.get("delta") or choice.get("message") or {"content": choice.get("text")}
            older = message.get("reasoning_content")
            reply.add(message.get("content"), older if message.get("reasoning") is None else message["reasoning"])
            reply.refused |= bool(message.get("refusal"))
            reply.logprobs += _logprobs(choice["logprobs"]) if choice.get("logprobs") else []
            reply.token_ids += choice.get("token_ids") or []
            reply.prompt_token_ids = reply.prompt_token_ids or (choice | event).get("prompt_token_ids") or []
            if choice.get("finish_reason"):
                reply.finish_reason = choice["finish_reason"]
                if "stop_reason" in choice:  # vLLM's own field: the stop text, a stop token, or null
                    reply.stop_text = choice["stop_reason"] if isinstance(choice["stop_reason"], str) else ""
            for position, part in enumerate(message.get("tool_calls") or []):
                call = calls.setdefault(part.get("index", position) if "delta" in choice else position, ToolCall())
                function = part.get("function") or part.get("custom") or {}
                call.id = call.id or part.get("id") or ""
                call.name += function.get("name") or ""  # clients join names too, so a repeated one is doubled
                call.arguments += function.get("arguments") or function.get("input") or ""

    def assembled(self, deltas: list[Any]) -> Any:
        whole: Any = functools.reduce(joined, deltas, {"choices": []})
        choices = sorted(whole["choices"], key=lambda choice: choice.get("index", 0))
        return whole | {"choices": [choice | {"message": choice.get("delta")} for choice in choices]}

    def history(self, reply: Reply, results: dict[str, str]) -> list[dict[str, Any]]:
        turn: dict[str, Any] = {"role": "assistant", "content": reply.content or (None if reply.tool_calls else "")}
        if reply.reasoning:
            turn["reasoning"] = reply.reasoning
        if reply.tool_calls:
            turn["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call in reply.tool_calls
            ]
        return [turn, *({"role": "tool", "tool_call_id": c.id, "content": c.result(results)} for c in reply.tool_calls)]


def _logprobs(given: dict[str, Any]) -> list[Logprob]:
    """Chat gives one object for each token, and completions one list for each field."""
    if "tokens" not in given:
        entries = [(each["token"], each["logprob"], each.get("top_logprobs")) for each in given.get("content") or []]
    else:
        tops = given.get("top_logprobs") or [None] * len(given["tokens"])
        entries = list(zip(given["tokens"], given["token_logprobs"], tops, strict=False))
    return [Logprob(str(token), value, len(top or [])) for token, value, top in entries]


ENDPOINT = Chat()
