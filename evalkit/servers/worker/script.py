"""Follows a script under a grammar mask."""

import bisect
import copy
import itertools
from collections.abc import Iterator
from typing import Any

from .settings import line_key
from .stepping import Choice, Mask, Request
from .vocabulary import Vocabulary

_WINDOW = 256  # bytes; more than any token holds
_GAPS, _MOST_GAPS, _LONGEST_GAP = (b"\n\n", b"\n", b" "), 3, 16
_WITHOUT_SCRIPT = ["This model is scripted, and the request came with no script."]


def script_of(request: Request) -> list[Any]:
    return list(request.instructions.get("script") or _WITHOUT_SCRIPT)


class Line:
    """`rigid` are the stretches of bytes in which white space never bends. If it is None, none of the line does."""

    def __init__(self, tokens: list[int], vocabulary: Vocabulary, rigid: list[list[int]] | None) -> None:
        self.tokens, self.rigid, self._vocabulary = tokens, rigid, vocabulary
        self.data = vocabulary.join(self.tokens)
        sizes = (len(vocabulary.token_bytes[token]) for token in self.tokens)
        self.starts = [0, *itertools.accumulate(sizes)]

    def token_at(self, position: int) -> int:
        """The index of the token that holds this byte; past the end, the number of tokens."""
        return bisect.bisect_right(self.starts, position) - 1

    def is_loose(self, start: int, end: int) -> bool:
        """Whether these bytes may be skipped. With none, whether some may be written here."""
        return self.rigid is not None and not any(first < end and start < last for first, last in self.rigid)

    def bent(self, start: int, end: int, written: list[int]) -> "Line":
        """With other tokens in the place of these bytes."""
        first, last, plainly = self.token_at(start), self.token_at(end), self._vocabulary.spell_plainly
        last += self.starts[last] < end
        head, tail = self.data[self.starts[first] : start], self.data[end : self.starts[last]]
        tokens = [*self.tokens[:first], *plainly(head), *written, *plainly(tail), *self.tokens[last:]]
        shift = len(self._vocabulary.join(written)) - (end - start)
        rigid = [[at + shift * (span[0] >= start) for at in span] for span in self.rigid or []]
        return Line(tokens, self._vocabulary, rigid)


class Follower:
    """Writes the first line that the mask allows and that agrees with what is written so far.

    Lines are compared as bytes, so two that share text agree even where their tokens are cut differently.
    """

    def __init__(self, lines: list[Any], vocabulary: Vocabulary, request: Request) -> None:
        def spelled(line: Any) -> Line:
            parts = [line] if isinstance(line, str) else line
            tokens = [token for part in parts for token in vocabulary.spell_part(part, request.max_tokens)]
            rigid = request.instructions.get("rigid", {}).get(line_key(line)) if isinstance(line, str) else None
            return Line(tokens, vocabulary, rigid)

        self._vocabulary, self._end_token = vocabulary, request.end_token
        self._lines = list(map(spelled, lines))
        self._position, self._gaps = 0, 0  # of white space that was just written for a grammar

    def whole_tokens(self) -> list[int]:
        """The next token of each line that is still followed."""
        return [self._next_token(line, self._position) for line in self._lines]

    def pieces(self) -> Iterator[int]:
        """A grammar may forbid a token and allow its text in smaller pieces.

        They rank last, because the first of them may lead away from a later line that is allowed.
        """
        return (token for line in self._lines for token in self._pieces(line, self._position))

    def bends(self) -> dict[int, tuple[int, int]]:
        """Where no line may go on, a model skips white space that the grammar forbids, or writes what it demands.

        For each token that does so: the number of its line, and the bytes skipped, which are 0 for written white space.
        """
        at, ways = self._position, dict[int, tuple[int, int]]()
        for number, line in enumerate(self._lines):
            ahead = line.data[at : at + _LONGEST_GAP]
            for size in range(1, len(ahead) - len(ahead.lstrip()) + 1):
                if line.is_loose(at, at + size):
                    for token in (self._next_token(line, at + size), *self._pieces(line, at + size)):
                        ways.setdefault(token, (number, size))
            for gap in _GAPS if self._gaps < _MOST_GAPS and line.is_loose(at, at) else ():
                ways.setdefault(next(self._vocabulary.prefixes(gap)), (number, 0))
        return ways

    def is_on_a_line(self, token: int) -> bool:
        return token in self.whole_tokens() or token in self.pieces()

    def after(self, token: int) -> "Follower | None":
        """A follower that is one token on, or None if that token is on no line."""
        further = copy.copy(self)
        return further if further._take(token, self.is_on_a_line(token)) else None

    def choose(self, mask: Mask) -> Choice:
        whole = self.whole_tokens()
        written = next(filter(mask.allows, itertools.chain(whole, self.pieces())), None)
        if is_bent := written is None:
            written = next(filter(mask.allows, self.bends()), None)
        if written is None:
            # Any allowed token would be filler, which looks like a runaway. End the request instead.
            return Choice(whole[0], self._end_token, stuck=True)
        self._take(written, not is_bent)
        return Choice(whole[0], written, is_bent=is_bent)

    def _take(self, token: int, is_on_a_line: bool) -> bool:
        if not is_on_a_line and token not in self.bends():
            return False
        gaps, at = 0, self._position
        if not is_on_a_line:
            number, size = self.bends()[token]
            gaps = 0 if size else self._gaps + 1
            skipped = self._lines[number].data[at : at + size]
            lines = (each for each in self._lines if each.is_loose(at, at + size) and each.data.startswith(skipped, at))
            self._lines = [line.bent(at, at + size, [] if size else [token]) for line in lines]
        self._advance(token)
        self._gaps = gaps
        return True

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

    def _pieces(self, line: Line, position: int) -> list[int]:
        """Other tokens that spell the line from here. A marker is never broken up: that would fake a leak."""
        if self._next_token(line, position) in {self._end_token} | self._vocabulary.markers:
            return []
        return list(self._vocabulary.prefixes(line.data[position : position + _WINDOW]))

    def _advance(self, token: int) -> None:
        piece = self._vocabulary.token_bytes[token]
        agreeing = [line for line in self._lines if line.data.startswith(piece, self._position)]
        if agreeing:
            self._lines = agreeing
            self._position += len(piece)
        else:  # the implied end of sequence, which `ignore_eos` can ask for again
            self._lines = [line for line in self._lines if len(line.data) == self._position]
