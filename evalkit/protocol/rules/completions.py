"""The rules of /v1/completions."""

from typing import Any

from evalkit.core import Finding
from evalkit.protocol.endpoints.reply import Reply
from evalkit.protocol.rules.api_rules import Problems
from evalkit.protocol.rules.choices import ChoiceRules, is_vllm_finish
from evalkit.protocol.rules.clients import openai_stream
from evalkit.protocol.rules.published import type_problems

_FINISH = "chunk: choices[].finish_reason"
_UNFINISHED_CHOICE = (Finding("wrong_type", _FINISH, "null"), Finding("missing", _FINISH))


class CompletionsRules(ChoiceRules):
    def choices_asked(self, request: dict[str, Any]) -> int:
        prompt = request.get("prompt")
        is_batch = isinstance(prompt, list) and any(not isinstance(each, int) for each in prompt)
        return super().choices_asked(request) * (len(request["prompt"]) if is_batch else 1)

    def body_types(self, body: Any) -> Problems:
        from openai.types import Completion

        return type_problems(Completion, body, "body", _allowed_in_completion)

    def event_types(self, event: Any) -> Problems:
        from openai.types import Completion

        # One published type serves for bodies and chunks, though a chunk's choice is mostly unfinished.
        problems = type_problems(Completion, event, "chunk", _allowed_in_completion)
        return (problem for problem in problems if problem not in _UNFINISHED_CHOICE)

    def sdk_replies(self, raw: bytes) -> list[Reply]:
        """The client has no helper for this API, so its chunks are joined as its users join them."""
        from openai.types import Completion

        replies: dict[int, Reply] = {}
        for chunk in openai_stream(raw, Completion):
            for choice in chunk.choices:
                reply = replies.setdefault(choice.index, Reply())
                reply.add(choice.text)
                reply.finish_reason = choice.finish_reason or reply.finish_reason
        return [replies[index] for index in sorted(replies)]


def _allowed_in_completion(field: str, value: Any) -> bool:
    # An echoed prompt's first token has no probability, at OpenAI too.
    unscored = value is None and field in ("choices[].logprobs.token_logprobs[]", "choices[].logprobs.top_logprobs[]")
    return unscored or is_vllm_finish(field, value)
