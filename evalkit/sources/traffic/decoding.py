"""Decodes the token ids in vLLM's log, if the model's tokenizer is the one that the server had."""

import contextlib
import functools

import llguidance

from evalkit.core import UnsupportedError
from evalkit.formats import Turn
from evalkit.models.folder import load_tokenizer, special_tokens
from evalkit.models.profile import load_model
from evalkit.sources.traffic.entries import Tokens


class Decoder:
    def __init__(self, model: str) -> None:
        self._model = model

    @functools.cached_property
    def _tokenizer(self) -> llguidance.LLTokenizer:
        return load_tokenizer(load_model(self._model))

    @functools.cached_property
    def _stop_tokens(self) -> list[str]:
        return load_model(self._model).stop_tokens()

    @functools.cached_property
    def answers_with_special_tokens(self) -> bool:
        """As gpt-oss does. Without them, its text is not what a parser read."""
        profile = load_model(self._model)
        with contextlib.suppress(UnsupportedError):
            answer = profile.spell(Turn(reasoning="_", content="_"))
            return any(token in answer for token in special_tokens(profile))
        return False

    def text(self, tokens: Tokens | None) -> str | None:
        if not (tokens and tokens.ids and tokens.prompt_ids):
            return None
        if max(*tokens.ids, *tokens.prompt_ids) >= self._tokenizer.vocab_size:
            return None
        start = self._tokenizer.decode_str(tokens.prompt_ids).rstrip("\ufffd")
        if not start or not tokens.prompt.startswith(start):
            return None
        text = self._tokenizer.decode_str(tokens.ids)
        return next((text.removesuffix(stop) for stop in self._stop_tokens if text.endswith(stop)), text)
