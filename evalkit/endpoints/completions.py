"""/v1/completions, whose replies have the chat endpoint's choices, with text in place of a message."""

from evalkit.endpoints.chat import Chat


class Completions(Chat):
    name, path, prompt_key = "completions", "/completions", "prompt"
    limit_keys = ("max_tokens",)
    is_raw, can_loop = True, False


ENDPOINT = Completions()
