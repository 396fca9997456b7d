"""Blocks as plain text for a terminal, which model output must not steer."""

import json
from collections.abc import Iterator, Sequence

from evalkit.pages.model import Beside, Block, Facts, Fold, Grid, Line, Section, Text, Widget, words


def visible(text: str) -> str:
    """Characters that would hide or reorder text, or that no file can hold, are spelled out."""
    return "".join(c if c.isprintable() or c in "\n\t" else json.dumps(c)[1:-1] for c in text)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]} … {text[-(limit // 3) :]}"


def as_text(blocks: Sequence[Block]) -> str:
    return "\n".join(line.rstrip() for line in _lines(blocks)).strip("\n")


def printable(text: str) -> str:
    """On one line."""
    return visible(text).replace("\n", "\\n").replace("\t", "\\t")


def _flat(line: Line) -> str:
    return printable(" ".join(map(words, line)))


def _lines(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Text():
                yield _flat(block.line)
            case Facts():
                yield from (f"{label}: {_flat(line)}" for label, line in block.lines.items())
            case Grid():
                rows = [list(block.heading), *([_flat(cell) for cell in row] for row in block.rows)]
                widths = [max(len(row[at]) for row in rows if len(row) > at) for at in range(len(block.heading))]
                yield from ("  ".join(map(str.ljust, row, widths)) for row in rows)
            case Section(title, inner) | Fold(title, inner):
                yield from ("", _flat(title), *(f"  {line}" for line in _lines(inner) if line))
            case Beside():
                yield from (line for column in block.columns for line in _lines(column))
            case Widget():
                yield from _lines(block.still)
