"""Reads the address and the body of a curl command. It is never run, and its headers are dropped."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path

from evalkit.core import InputError
from evalkit.formats import read_text
from evalkit.sources.traffic.entries import Format, Found

FORMAT = Format("a curl command")
# `shlex` cannot read $'…', in which browsers copy a request, nor tell where a command ends.
_PIECE = r"""\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|\\[^\s]|[^\s'"\\|;&]"""
_WORD = re.compile(rf"(?:[ \t\xa0]|\\[ \t]*\n|\n\s*(?=-))*((?:{_PIECE})+)", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{1,3}|[\\'\"nrtabfv])")
_BODY_OPTIONS = ("-d", "--json", "--data", "--data-raw", "--data-binary", "--data-ascii")
# The options that take a value, which must not be read as the address.
_SHORT_WITH_VALUE = "AbcCdDeEFHKmoPQrtTuUwxXyYz"
_LONG_WITH_VALUE = re.compile(
    r"--(?:json|data.*|form.*|url.*|request.*|header|user|user-agent|referer|cookie.*|output.*|dump-header|write-out"
    r"|config|max-.*|connect-.*|retry(?:-delay|-max-time)?|(?:pre|no)?proxy|proxy-(?:user|header|cacert|cert|key)|resolve"
    r"|cacert|capath|cert|key|pass|unix-socket|interface|limit-rate|oauth2-bearer|aws-sigv4|trace(?:-ascii)?|stderr"
    r"|upload-file|netrc-file|keepalive-time|expect100-timeout|speed-.*|variable)"
)
_REDIRECTION = re.compile(r"\d?[<>]+-?")


def read_curl(text: str, start: int, folder: Path) -> tuple[Found, int]:
    """The command whose arguments begin at `start`, and where it ends."""
    words, end = [], start
    while found := _WORD.match(text, end):
        words.append("".join(map(_unquoted, re.findall(_PIECE, found[1], re.DOTALL))))
        end = found.end()
    if text[end:].lstrip(" \t")[:1] in ("'", '"'):
        raise ValueError("the curl command leaves a quote open")
    options = list(_options(words))
    bodies = [(name, value) for name, value in options if name in _BODY_OPTIONS]
    urls = [value for name, value in options if name in ("", "--url")]
    url = next((each for each in urls if "/" in each), "")  # a variable alone tells nothing
    methods = [value for name, value in options if name in ("-X", "--request")] or ["POST" if bodies else "GET"]
    command = Found(FORMAT, path=url, method=methods[-1], request="")
    if len(bodies) > 1:
        raise ValueError("the curl command has several bodies")
    for name, body in bodies:
        if body == "@-":
            body, end = _here_document(words, text, end)
        elif body.startswith("@") and name != "--data-raw":
            try:
                body = read_text(folder / Path(body[1:]).expanduser())
            except InputError as error:
                raise ValueError(f"the curl command's body is in {error}") from None
        try:
            command.request = json.loads(body)
        except json.JSONDecodeError as error:
            raise ValueError(f"the curl command's body is not JSON: {error}") from None
    return command, end


def _options(words: list[str]) -> Iterator[tuple[str, str]]:
    """Each option that has a value. A word that belongs to none has an empty name."""
    rest = iter(words)
    for word in rest:
        if redirection := _REDIRECTION.match(word):
            _ = word[redirection.end() :] or next(rest, "")
        elif word.startswith("--"):
            name, has_value, value = word.partition("=")
            if _LONG_WITH_VALUE.fullmatch(name):
                yield name, value if has_value else next(rest, "")
        elif short := re.match(rf"-[^{_SHORT_WITH_VALUE}]*([{_SHORT_WITH_VALUE}])", word):
            yield f"-{short[1]}", word[short.end() :] or next(rest, "")
        elif not word.startswith("-"):
            yield "", word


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
