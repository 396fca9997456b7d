"""Reads the address and the body of a curl command. It is never run, and its headers are dropped."""

import codecs
import itertools
import json
import re
from pathlib import Path
from typing import Any

from evalkit.core import InputError
from evalkit.formats import read_text

# `shlex` cannot read $'…', in which browsers copy a request, nor tell where a command ends.
_PIECE = r"""\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|\\[^\s]|[^\s'"\\|;&]"""
_WORD = re.compile(rf"(?:[ \t\xa0]|\\[ \t]*\n|\n\s*(?=-))*((?:{_PIECE})+)", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{1,3}|[\\'\"nrtabfv])")
_BODY_OPTION = re.compile(r"-[A-Za-z]*d|--json|--data(?:-raw|-binary|-ascii)?")
_JOINED_BODY = re.compile(r"(?:-d|--json=|--data[\w-]*=)([{@].*)", re.DOTALL)


def read_curl(text: str, start: int, folder: Path) -> tuple[dict[str, Any], int]:
    """The command whose arguments begin at `start`, as a record, and where it ends."""
    words, end = [], start
    while found := _WORD.match(text, end):
        words.append("".join(map(_unquoted, re.findall(_PIECE, found[1], re.DOTALL))))
        end = found.end()
    if text[end:].lstrip(" \t")[:1] in ("'", '"'):
        raise ValueError("the curl command leaves a quote open")
    bodies = [word for option, word in itertools.pairwise(words) if _BODY_OPTION.fullmatch(option)]
    bodies += [found[1] for found in map(_JOINED_BODY.fullmatch, words) if found]
    url = next((word for word in words if re.fullmatch(r"[^\s{@-]\S*/\S+", word) and ":application" not in word), "")
    if not bodies:
        return {"method": "GET", "url": url}, end
    body = bodies[0]
    if body == "@-":
        body, end = _here_document(words, text, end)
    elif body.startswith("@"):
        try:
            body = read_text(folder / Path(body[1:]).expanduser())
        except InputError as error:
            raise ValueError(f"the curl command's body is in {error}") from None
    try:
        return {"url": url, "body": json.loads(body)}, end
    except json.JSONDecodeError as error:
        raise ValueError(f"the curl command's body is not JSON: {error}") from None


def _unquoted(piece: str) -> str:
    if piece.startswith("$'"):
        return _ESCAPE.sub(lambda found: codecs.decode(found[0], "unicode_escape"), piece[2:-1])
    if piece.startswith('"'):
        return re.sub(r'\\([$`"\\])|\\\n', lambda found: found[1] or "", piece[1:-1])
    return piece[1:-1] if piece.startswith("'") else piece[-1]


def _here_document(words: list[str], text: str, end: int) -> tuple[str, int]:
    mark = re.search(r"<<-? ?(\w+)", " ".join(words))
    found = mark and re.compile(rf"[^\n]*\n(.*?)^[ \t]*{mark[1]}[ \t]*$", re.DOTALL | re.MULTILINE).match(text, end)
    if not found:
        raise ValueError("the curl command reads its body from standard input, and no here-document holds it")
    return found[1], found.end()
