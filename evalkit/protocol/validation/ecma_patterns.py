"""Matches a schema's patterns by the rules of ECMA-262, as JSON Schema prescribes."""

import contextlib
import functools
import re

import regress

from evalkit.protocol.validation.judge import UnjudgedError

_PIECE = re.compile(
    r"""
    (?P<syntax>  \(\?: | \(\?<\w+> | \((?!\?) | [)|*+?^$] | \{\d+,?\d*\} )
    | (?P<context>  \(\? | \\[bBk\d] )  # looks at more than one character
    | \[ (?:\\.|[^\]\\])* \]
    | \\[pPu]\{[^}]*\} | \\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w | \\u\w{4} | \\x\w\w | \\c[A-Za-z] | \\?.
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
# Outside Unicode mode ECMA takes these for plain text, which their author did not mean: \Z, [[:alpha:]], a{,3}.
_OTHER_DIALECT = re.compile(r"\\(?![bBdDsSwWfnrtv]|x\w\w|u\w{4})[A-Za-z]|\[:\^?\w+:\]|\{,\d*\}")


def _escaped_by_code(escape: re.Match[str]) -> str:
    """Unicode mode refuses a needless escape such as `\\_`, which every other dialect reads as the character."""
    character = escape[1]
    return f"\\x{ord(character):02x}" if character.isascii() and not character.isalnum() else escape[0]


@functools.lru_cache(maxsize=1024)
def _compiled(pattern: str) -> regress.Regex:
    respelled = _ESCAPE.sub(_escaped_by_code, pattern)
    for flags in ["u"] if _OTHER_DIALECT.search(respelled) else ["u", ""]:
        with contextlib.suppress(regress.RegressError, UnicodeEncodeError):
            return regress.Regex(respelled, flags)
    raise UnjudgedError(f"the pattern {pattern!r} is not a regular expression of ECMA-262")


def matches(pattern: str, text: str) -> bool:
    try:
        return _compiled(pattern).find(text) is not None
    except UnicodeEncodeError:
        raise UnjudgedError("a pattern cannot be matched against text with a lone surrogate") from None


def may_match(pattern: str, start: str) -> bool:
    """False only if no text that begins with `start` matches."""
    _compiled(pattern)  # what is not ECMA's cannot be taken apart by its rules
    pieces = list(_PIECE.finditer(pattern))
    if any(piece["context"] for piece in pieces):
        return True
    # The text may end wherever the pattern wants another character.
    return matches("".join(piece["syntax"] or f"(?:{piece[0]}|$)" for piece in pieces), start)
