"""/v1/completions, whose replies have the chat endpoint's choices, with text in place of a message."""

from typing import Any

from evalkit.protocol.endpoints.chat import Chat
from evalkit.protocol.endpoints.demands import as_list
from evalkit.protocol.endpoints.said import Said


class Completions(Chat):
    name, path, prompt_key = "completions", "/completions", "prompt"
    limit_keys = ("max_tokens",)
    is_raw = True

    def prompts(self, request: dict[str, Any]) -> list[Any]:
        given = as_list(request.get("prompt"))
        return given if given and not isinstance(given[0], int) else [given]  # a list of token ids is one prompt

    def choice_count(self, request: dict[str, Any]) -> int:
        return super().choice_count(request) * len(self.prompts(request))

    def said(self, request: dict[str, Any], choice: int = 0) -> list[Said]:
        prompt = self.prompts(request)[choice // super().choice_count(request)]
        return [Said("the prompt", prompt)] if isinstance(prompt, str) else []


ENDPOINT = Completions()
