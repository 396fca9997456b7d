"""A page as data. A job says what stands on it; `html`, `markdown` and `text` say how each part looks."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from evalkit.pages.marks import Marked


class Piece(NamedTuple):
    """Text, which stays text in every form of the page. With a verdict it is a badge."""

    text: str
    href: str = ""
    verdict: str = ""
    style: Literal["", "strong", "note", "code", "command", "jump"] = ""  # a jump says nothing without its link


Line: TypeAlias = Sequence[Piece | Marked | str]


class Text(NamedTuple):
    line: Line
    style: str = ""  # here and below, a class of the style sheet


class Facts(NamedTuple):
    lines: dict[str, Line]  # by label
    style: str = ""


class Grid(NamedTuple):
    heading: Sequence[str]
    rows: Sequence[Sequence[Line]]  # one with a single cell heads those below it
    style: str = "plain"


class Picture(NamedTuple):
    name: str
    title: str
    png: bytes
    svg: bytes
    width: int  # in CSS pixels


class Section(NamedTuple):
    title: Line
    blocks: Sequence["Block"]
    id: str = ""
    style: str = ""
    link: str = ""  # its name in the list of sections at the top


class Fold(NamedTuple):
    summary: Line
    blocks: Sequence["Block"]


class Diff(NamedTuple):
    text: str


class Beside(NamedTuple):
    """Columns of equal width."""

    columns: Sequence[Sequence["Block"]]


class Widget(NamedTuple):
    """A part that the page's script brings to life."""

    template: str
    values: dict[str, Any]
    still: Sequence["Block"] = ()  # what stands for it in Markdown and text


Block: TypeAlias = Text | Facts | Grid | Picture | Section | Fold | Diff | Beside | Widget


class Page(NamedTuple):
    kind: str
    title: str
    opening: Sequence[Block]
    sections: Sequence[Section]
    scripts: Sequence[str] = ()
    data: Any = None  # for the scripts


def note(*line: Piece | str) -> Text:
    return Text(line, "note")


def code(text: str) -> Piece:
    return Piece(text, style="code")


def commands(lines: dict[str, str]) -> Facts:
    return Facts({label: [Piece(line, style="command")] for label, line in lines.items()})


def words(piece: Piece | Marked | str) -> str:
    return piece.text if isinstance(piece, Piece) else "".join(piece)
