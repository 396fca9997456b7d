"""The rules of /v1/chat/completions."""

from typing import Any

from evalkit.core import Finding
from evalkit.protocol.endpoints.reply import Reply, ToolCall
from evalkit.protocol.rules.api_rules import Problems
from evalkit.protocol.rules.choices import ChoiceRules, is_vllm_finish
from evalkit.protocol.rules.clients import openai_stream
from evalkit.protocol.rules.published import type_problems


class ChatRules(ChoiceRules):
    def body_types(self, body: Any) -> Problems:
        from openai.types.chat import ChatCompletion

        return type_problems(ChatCompletion, body, "body", is_vllm_finish)

    def event_types(self, event: Any) -> Problems:
        from openai.types.chat import ChatCompletionChunk

        return type_problems(ChatCompletionChunk, event, "chunk", is_vllm_finish)

    def choice_rules(self, pieces: list[Any]) -> Problems:
        deltas = [piece["delta"] for piece in pieces]
        if deltas[0].get("role") != "assistant":
            yield Finding("wrong_value", "chunk: delta.role", "not assistant in a choice's first delta")
        if any(delta.get("role") not in (None, "assistant") for delta in deltas[1:]):
            yield Finding("changes", "chunk: delta.role")
        calls: dict[int, list[Any]] = {}
        for delta in deltas:
            for part in delta.get("tool_calls") or []:
                calls.setdefault(part["index"], []).append(part)
        if list(calls) != list(range(len(calls))):
            yield Finding("misnumbered", "chunk: delta.tool_calls[].index", "calls in order")
        for parts in calls.values():
            if not any(part.get("type") for part in parts):
                yield Finding("missing", "chunk: delta.tool_calls[].type")
            functions = [part.get("function") or {} for part in parts]
            first = next((each for each in functions if each.get("name") or each.get("arguments")), None)
            if first and not first.get("name"):
                yield Finding("too_early", "chunk: delta.tool_calls[].function.arguments", "the call's name")
            if len({part["id"] for part in parts if part.get("id")}) > 1:
                yield Finding("changes", "chunk: delta.tool_calls[].id")

    def sdk_replies(self, raw: bytes) -> list[Reply]:
        import openai
        from openai.lib.streaming.chat import ChatCompletionStream
        from openai.types.chat import ChatCompletionChunk

        stream: Any = ChatCompletionStream(
            raw_stream=openai_stream(raw, ChatCompletionChunk), response_format=openai.omit, input_tools=openai.omit
        )
        try:
            completion = stream.get_final_completion()
        except (openai.LengthFinishReasonError, openai.ContentFilterFinishReasonError):
            completion = stream.current_completion_snapshot
        return [_reply_of_sdk_choice(choice) for choice in completion.choices]


def _reply_of_sdk_choice(choice: Any) -> Reply:
    message = choice.message
    if message.role != "assistant":  # it joins a repeated role, and an agent then sends that back
        raise ValueError(f"the message's role comes out as {str(message.role)[:18]}")
    return Reply(
        content=message.content,
        reasoning=getattr(message, "reasoning", None) or getattr(message, "reasoning_content", None),
        tool_calls=[
            ToolCall(call.function.name or "", call.function.arguments or "", id=call.id or "")
            for call in message.tool_calls or []
        ],
        finish_reason=choice.finish_reason,
    )
