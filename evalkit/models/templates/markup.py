"""Tells a family's markers from ordinary text by their look."""

import re
from typing import NamedTuple

MARKER = re.compile(r"<[|｜][^\s<>]+>|</?[A-Za-z][\w:|｜▁.-]*>|\[/?[A-Z][A-Z_]{2,}\]")
_CLOSERS = {"[THINK]": "[/THINK]", "<|channel>thought": "<channel|>", "<|START_THINKING|>": "<|END_THINKING|>"}
_OPENER = re.compile("|".join([r"<(?!\|)([\w:|]*(?:think|thought|reasoning)[\w:|]*)>", *map(re.escape, _CLOSERS)]))


class ReasoningBlock(NamedTuple):
    opener: str
    closer: str


def reasoning_blocks(text: str) -> list[ReasoningBlock]:
    """Each kind of reasoning block that `text` opens or closes."""
    for opener, closer in _CLOSERS.items():
        text = text.replace(closer, opener)
    found = _OPENER.finditer(text.replace("</", "<"))
    return list(dict.fromkeys(ReasoningBlock(each[0], _CLOSERS.get(each[0]) or f"</{each[1]}>") for each in found))
