"""Reads the address and the body of a curl command. It is never run, and its headers are dropped."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from evalkit.core import InputError
from evalkit.formats import read_text
from evalkit.formats.shell import commands_in, line_end
from evalkit.sources.traffic.entries import Format, Found

FORMAT = Format("a curl command")
_BODY_OPTIONS = ("-d", "--json", "--data", "--data-raw", "--data-binary", "--data-ascii")
# The options that take a value, which must not be read as the address.
_SHORT_WITH_VALUE = "AbcCdDeEFHKmoPQrtTuUwxXyYz"
_LONG_WITH_VALUE = re.compile(
    r"--(?:json|data.*|form.*|url.*|request.*|header|user|user-agent|referer|cookie.*|output.*|dump-header|write-out"
    r"|config|max-.*|connect-.*|retry(?:-delay|-max-time)?|(?:pre|no)?proxy|proxy-(?:user|header|cacert|cert|key)|resolve"
    r"|cacert|capath|cert|key|pass|unix-socket|interface|limit-rate|oauth2-bearer|aws-sigv4|trace(?:-ascii)?|stderr"
    r"|upload-file|netrc-file|keepalive-time|expect100-timeout|speed-.*|variable)"
)


def read_curl(text: str, start: int, folder: Path) -> tuple[Found, int]:
    """The command whose arguments begin at `start`, and where it ends."""
    end = line_end(text, start)
    try:
        curl = commands_in(f"curl {text[start:end]}")[0]
    except ValueError:
        raise ValueError("the curl command leaves a quote open, or is not valid shell") from None
    words = curl.words[1:]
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
            if (body := curl.here_document or "") == "":
                raise ValueError("the curl command reads its body from standard input, and no here-document holds it")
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
        if word.startswith("--"):
            name, has_value, value = word.partition("=")
            if _LONG_WITH_VALUE.fullmatch(name):
                yield name, value if has_value else next(rest, "")
        elif short := re.match(rf"-[^{_SHORT_WITH_VALUE}]*([{_SHORT_WITH_VALUE}])", word):
            yield f"-{short[1]}", word[short.end() :] or next(rest, "")
        elif not word.startswith("-"):
            yield "", word
