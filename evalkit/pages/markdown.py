"""GitHub's Markdown, in which what a model or a user wrote stays text."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_PUNCTUATION = re.compile(r"[\\`*\[\]<>&|~$!#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
# GitHub makes mentions and links of these even when they are escaped, but never inside a code span.
_LIVE_WORD = re.compile(r"((?<![^\s(])`[^`]+`(?![^\s).,;:])|\S*(?:@\w|#\d|GH-\d|://|www\.|:\w+:)\S*)")
_JSON_WIDTH = 100


def visible(text: str) -> str:
    """Characters that would hide or reorder text, or that no file can hold, are spelled out."""
    return "".join(c if c.isprintable() or c in "\n\t" else json.dumps(c)[1:-1] for c in text)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]} … {text[-(limit // 3) :]}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str, limit: int = 300) -> str:
    text = visible(clipped(text, limit)).replace("\n", "⏎")
    padding = " " if text[:1] in "` " or text[-1:] in "` " else ""
    return f"{_ticks(text, 1)}{padding}{text}{padding}{_ticks(text, 1)}"


def prose(text: str, limit: int = 2000) -> str:
    """On one line. Of the text's own Markdown, only code spans are kept."""
    parts = _LIVE_WORD.split(" ".join(clipped(text, limit).split()))
    line = "".join(
        code(re.sub(r"^`([^`]+)`$", r"\1", part)) if odd % 2 else _PUNCTUATION.sub(r"\\\g<0>", visible(part))
        for odd, part in enumerate(parts)
    )
    return re.sub(r"^(\d*)([-+=.)])(?=\s|$|[-=])", r"\1\\\2", line)  # else a list or a rule


def block(text: str, language: str = "text") -> str:
    return f"{_ticks(text, 3)}{language}\n{visible(text).rstrip(chr(10))}\n{_ticks(text, 3)}"


def collapsed(summary: str, body: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def table(heading: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """Cells are Markdown already. A pipe ends a cell even inside a code span, unless it is escaped."""

    def cell(text: str) -> str:
        pieces = re.split(r"(\\\\|\\\||(?P<ticks>`+).*?(?<!`)(?P=ticks)(?!`)|\\.)", text)
        del pieces[2::3]
        return "".join(piece if piece == "\\|" else piece.replace("|", "\\|") for piece in pieces)

    rows = [heading, ["---"] * len(heading), *lines]
    return "\n".join(f"| {' | '.join(map(cell, row))} |" for row in rows)


def frame_table(frame: "pd.DataFrame") -> str:
    """A frame of texts, with its index as the first column."""
    flat = frame.reset_index()
    return table(list(flat.columns), flat.to_numpy().tolist())


def json_text(value: Any, indent: int = 0) -> str:
    """Indented, but with each part on one line where it fits."""
    line = json.dumps(value, ensure_ascii=False)
    if indent + len(line) <= _JSON_WIDTH or not isinstance(value, dict | list) or not value:
        return line
    if isinstance(value, dict):
        items = [f"{json_text(key)}: {json_text(item, indent + 2)}" for key, item in value.items()]
    else:
        items = [json_text(item, indent + 2) for item in value]
    inside = ",\n".join(" " * (indent + 2) + item for item in items)
    return f"{line[0]}\n{inside}\n{' ' * indent}{line[-1]}"
