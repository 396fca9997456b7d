"""Moves between text, bytes and tokens."""

import functools
from collections.abc import Iterator
from typing import Any


class Vocabulary:
    def __init__(self, tokenizer: Any, token_bytes: list[bytes]) -> None:
        self._tokenizer = tokenizer
        self.token_bytes = token_bytes
        self.end_of_sequence: int | None = tokenizer.eos_token_id
        self.markers = set(tokenizer.get_added_vocab().values())

    @classmethod
    @functools.cache
    def load(cls, path: str) -> "Vocabulary":
        import xgrammar
        from transformers import AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(path)
        # xgrammar undoes every tokenizer's way of escaping bytes.
        info = xgrammar.TokenizerInfo.from_huggingface(tokenizer, stop_token_ids=[tokenizer.eos_token_id])
        return cls(tokenizer, list(info.decoded_vocab))

    @functools.cached_property
    def _ordinary(self) -> dict[bytes, int]:
        return {piece: token for token, piece in enumerate(self.token_bytes) if token not in self.markers}

    @functools.cached_property
    def _longest(self) -> int:
        return max(map(len, self._ordinary))

    def text(self, token: int) -> str:
        piece = self.token_bytes[token] if token < len(self.token_bytes) else b""
        return piece.decode(errors="backslashreplace")

    def decode(self, tokens: list[int]) -> str:
        return self.join([token for token in tokens if token < len(self.token_bytes)]).decode(errors="replace")

    def join(self, tokens: list[int]) -> bytes:
        return b"".join(self.token_bytes[token] for token in tokens)

    def prefixes(self, data: bytes) -> Iterator[int]:
        """The ordinary tokens that `data` starts with, longest first."""
        for size in range(min(len(data), self._longest), 0, -1):
            if (token := self._ordinary.get(data[:size])) is not None:
                yield token

    def spell(self, text: str) -> list[int]:
        """The tokenizer's own spelling, unless it would change the text (by normalising, or adding a space)."""
        tokens: list[int] = self._tokenizer.encode(text, add_special_tokens=False)
        if self.join(tokens) == text.encode():
            return tokens
        spelled, rest = [], text.encode()
        for marker in (token for token in tokens if token in self.markers):
            before, found, after = rest.partition(self.token_bytes[marker])
            if found:
                spelled += [*self.spell_plainly(before), marker]
                rest = after
        return spelled + self.spell_plainly(rest)

    def spell_plainly(self, data: bytes) -> list[int]:
        tokens, position = [], 0
        while position < len(data):
            token = next(self.prefixes(data[position : position + self._longest]), None)
            if token is None:
                raise ValueError(f"the tokenizer has no token for the byte {data[position]:#04x}")
            tokens.append(token)
            position += len(self.token_bytes[token])
        return tokens

    def spell_part(self, part: Any, limit: int) -> list[int]:
        """One part of a script's line. An endless repeat is spelled to just past `limit` tokens."""
        if isinstance(part, str):
            return self.spell(part)
        if "plain" in part:
            return self.spell_plainly(part["plain"].encode())
        if "repeat" in part:
            unit = self.spell(part["repeat"])
            enough = limit // len(unit) + 1
            return unit * min(part.get("times") or enough, enough)
        tokens: list[int] = part["tokens"]
        if not all(0 <= token < len(self.token_bytes) for token in tokens):
            raise ValueError(f"a token id is outside the vocabulary of {len(self.token_bytes)}")
        return tokens
