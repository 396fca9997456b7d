"""Follows a script under a grammar mask."""

import bisect
import copy
import itertools
from collections.abc import Iterator
from typing import Any

from .stepping import Choice, Mask, Request
from .vocabulary import Vocabulary

_WINDOW = 256  # bytes; more than any token holds
_WITHOUT_SCRIPT = ["This model is scripted, and the request came with no script."]


def script_of(request: Request) -> list[Any]:
    return list(request.instructions.get("script") or _WITHOUT_SCRIPT)


class Line:
    def __init__(self, parts: Any, vocabulary: Vocabulary, limit: int) -> None:
        parts = [parts] if isinstance(parts, str) else parts
        self.tokens = [token for part in parts for token in vocabulary.spell_part(part, limit)]
        self.data = vocabulary.join(self.tokens)
        sizes = (len(vocabulary.token_bytes[token]) for token in self.tokens)
        self.starts = [0, *itertools.accumulate(sizes)]

    def token_at(self, position: int) -> int:
        """The index of the token that holds this byte; past the end, the number of tokens."""
        return bisect.bisect_right(self.starts, position) - 1


class Follower:
    """Writes the first line that the mask allows and that agrees with what is written so far.

    Lines are compared as bytes, so two that share text agree even where their tokens are cut differently.
    """

    def __init__(self, lines: list[Any], vocabulary: Vocabulary, end_token: int, limit: int) -> None:
        self._vocabulary = vocabulary
        self._end_token = end_token
        self._lines = [Line(line, vocabulary, limit) for line in lines]
        self._position = 0

    def whole_tokens(self) -> list[int]:
        """The next token of each line that is still followed."""
        return [self._next_token(line, self._position) for line in self._lines]

    def pieces(self) -> Iterator[int]:
        """A grammar may forbid a token and allow its text in smaller pieces.

        They rank last, because the first of them may lead away from a later line that is allowed.
        """
        return (token for line in self._lines for token in self._pieces(line))

    def after(self, token: int) -> "Follower | None":
        """A follower that is one token on, or None if that token is on no line."""
        if token not in self.whole_tokens() and token not in self.pieces():
            return None
        further = copy.copy(self)
        further._advance(token)
        return further

    def choose(self, mask: Mask) -> Choice:
        whole = self.whole_tokens()
        wanted = whole[0]
        written = next(filter(mask.allows, itertools.chain(whole, self.pieces())), None)
        if written is None:
            # Any allowed token would be filler, which looks like a runaway. End the request instead.
            return Choice(wanted, self._end_token, stuck=True)
        self._advance(written)
        return Choice(wanted, written)

    def upcoming(self, count: int) -> list[int]:
        """The next tokens of the most wanted line, with the end of sequence repeating after it."""
        line, position, tokens = self._lines[0], self._position, []
        for _ in range(count):
            tokens.append(self._next_token(line, position))
            position += len(self._vocabulary.token_bytes[tokens[-1]])
        return tokens

    def tokens_before(self, text: str | None) -> int | None:
        """How many tokens come before the one that completes `text`, or before the end of sequence."""
        line = self._lines[0]
        if text is None:
            return len(line.tokens) - line.token_at(self._position)
        found = line.data.find(text.encode())
        last_byte = found + len(text.encode()) - 1
        if found < 0 or last_byte < self._position:
            return None
        return line.token_at(last_byte) - line.token_at(self._position)

    def _next_token(self, line: Line, position: int) -> int:
        if position >= len(line.data):
            return self._end_token
        index = line.token_at(position)
        if line.starts[index] == position:
            return line.tokens[index]
        return next(self._vocabulary.prefixes(line.data[position : line.starts[index + 1]]))

    def _pieces(self, line: Line) -> list[int]:
        """Other tokens that spell the line from here. A marker is never broken up: that would fake a leak."""
        if self._next_token(line, self._position) in {self._end_token} | self._vocabulary.markers:
            return []
        return list(self._vocabulary.prefixes(line.data[self._position : self._position + _WINDOW]))

    def _advance(self, token: int) -> None:
        piece = self._vocabulary.token_bytes[token]
        agreeing = [line for line in self._lines if line.data.startswith(piece, self._position)]
        if agreeing:
            self._lines = agreeing
            self._position += len(piece)
        else:  # the implied end of sequence, which `ignore_eos` can ask for again
            self._lines = [line for line in self._lines if len(line.data) == self._position]
