"""GitHub's Markdown, in which what a model or a user wrote stays text."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from evalkit.pages.marks import Marked
from evalkit.pages.model import Block, Diff, Facts, Fold, Grid, Line, Page, Picture, Piece, Section, Text, Widget, words
from evalkit.pages.text import clipped, visible

if TYPE_CHECKING:
    import pandas as pd

_PUNCTUATION = re.compile(r"[\\`*\[\]<>&|~$!#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
# GitHub makes mentions and links of these even when they are escaped, but never inside a code span.
_LIVE_WORD = re.compile(r"((?<![^\s(])`[^`]+`(?![^\s).,;:])|\S*(?:@\w|#\d|GH-\d|://|www\.|:\w+:)\S*)")
_JSON_WIDTH = 100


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


def as_markdown(page: Page) -> str:
    return "\n\n".join(filter(None, [f"# {prose(page.title)}", *_parts([*page.opening, *page.sections], 2)])) + "\n"


def _piece(piece: Piece | Marked | str) -> str:
    """An address within the page is the HTML's own."""
    if isinstance(piece, str):
        return prose(piece)
    if isinstance(piece, Marked) or piece.style == "code" or piece.href.startswith("#trial"):
        return code(words(piece))
    if piece.href and not piece.href.startswith("#"):
        return f"[{code(piece.text)}]({piece.href})"
    return f"**{prose(piece.text)}**" if piece.style == "strong" or piece.verdict == "fail" else prose(piece.text)


def _line(line: Line) -> str:
    return " ".join(_piece(each) for each in line if getattr(each, "style", "") != "jump")


def _parts(blocks: Sequence[Block], level: int) -> Iterator[str]:
    for each in blocks:
        match each:
            case Text():
                yield _line(each.line)
            case Facts() if all(getattr(line[0], "style", "") == "command" for line in each.lines.values()):
                yield from [block("\n".join(words(line[0]) for line in each.lines.values()), "sh")] * bool(each.lines)
            case Facts():
                yield "\n".join(f"- **{prose(label)}:** {_line(line)}" for label, line in each.lines.items())
            case Grid():
                yield table(list(map(prose, each.heading)), ([_line(cell) for cell in row] for row in each.rows))
            case Picture():
                yield f"![{prose(each.title)}](figures/{each.name}.png)\n([SVG](figures/{each.name}.svg))"
            case Diff():
                yield block(each.text.rstrip(), "diff")
            case Fold():
                summary = html.escape(visible(" ".join(map(words, each.summary))).replace("\n", " "))
                yield collapsed(summary, "\n\n".join(_parts(each.blocks, level)))
            case Section(title, inner):
                if parts := list(_parts(inner, level + bool(title))):
                    yield from [f"{'#' * level} {_line(title)}"] * bool(title) + parts
            case Widget():
                yield from _parts(each.still, level)
