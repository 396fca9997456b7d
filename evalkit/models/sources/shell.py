"""Splits pasted shell text into commands. Nothing is run, and evalkit's own environment is never read."""

import re
import shlex

_PASTED = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "\xa0": " ", "\u200b": None, "\ufeff": None})
_LONG_DASH = re.compile(r"(?<=\s)(?:[–—]-?|-[–—])(?=[a-z])")  # what an editor makes of `--`
_PROMPT = re.compile(r"^[ \t]*(?:\(\S+\) )?(?:\S+@\S+[$#]|[$%>❯!])[ \t]+|^[ \t]*!(?=\w)", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*```.*$", re.MULTILINE)
# Quoted text comes first in each pattern, so that what it holds is left alone.
_QUOTED = r"""('[^']*'|"(?:\\.|[^"\\])*")"""
_COMMENT = re.compile(rf"{_QUOTED}|`#[^`]*`|\n[ \t]*#.*|(?<!\S)#.*", re.MULTILINE)
_CONTINUATION = re.compile(rf"{_QUOTED}|\\[ \t]*(?:\n|$)|\n\s*(?=-)|(?<=\s)\\(?=\s)")
_COMMAND = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|\\.|[^\n;|&])+""", re.DOTALL)
_SUBSTITUTION = re.compile(rf"{_QUOTED}|\$\([^()]*\)")
_REDIRECTION = re.compile(r"\d?>.*|<")
_VARIABLE = re.compile(r"\$\{(\w+)(?::?[-=]([^}]*))?\}|\$(\w+)")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


def commands_in(text: str) -> list[str]:
    text = _LONG_DASH.sub("--", text.replace("\r\n", "\n").translate(_PASTED))
    text = _PROMPT.sub("", _FENCE.sub("", text))
    text = _COMMENT.sub(lambda found: found[1] or "", text)
    text = _CONTINUATION.sub(lambda found: found[1] or " ", text)
    return [command for command in _COMMAND.findall(text) if command.strip()]


def words_of(command: str) -> list[str]:
    """Up to any redirection. Raises ValueError if a quote is left open."""
    words = shlex.split(_SUBSTITUTION.sub(lambda found: found[1] or shlex.quote(found[0]), command))
    end = next((index for index, word in enumerate(words) if _REDIRECTION.fullmatch(word)), len(words))
    return words[:end]


def expanded(word: str, variables: dict[str, str]) -> str:
    """With the variables that the text itself sets, and the defaults that it gives. Others stay as they are."""
    return _VARIABLE.sub(lambda found: variables.get(found[1] or found[3]) or found[2] or found[0], word)
