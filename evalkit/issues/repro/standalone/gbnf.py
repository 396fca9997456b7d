"""Decides whether a text belongs to a GBNF grammar's language."""

import re
from typing import Any

from evalkit.validation.judge import UnjudgedError

_GBNF_TOKEN = r'#.*|[\w-]+\s*::=|[\w-]+|"(?:\\.|[^"\\])*"|\[(?:\\.|[^\]\\])*\]|\{[\d, ]+\}|\S'
_GBNF_CHARACTER = r"(?s)\\x..|\\u....|\\U.{8}|\\.|."


def grammar_problem(grammar: str, text: str, cut: bool) -> str | None:
    rules: dict[str, Any] = {}
    tokens = [token for token in re.findall(_GBNF_TOKEN, grammar) if token[0] != "#"][::-1]
    while tokens and tokens[-1].endswith("::="):
        name = tokens.pop()[:-3].strip()
        rules[name] = _alternatives(tokens)
    if tokens or "root" not in rules:
        raise UnjudgedError("this script reads only GBNF grammars")
    known: dict[tuple[str, int], set[int]] = {}

    def ends(node: Any, starts: set[int]) -> set[int]:
        """Where a match can end. In a text that was cut, the end of the text matches anything."""
        if isinstance(node, re.Pattern):
            return {at + 1 for at in starts if node.match(text, at)} | (starts & {len(text)} if cut else set())
        if isinstance(node, list):
            reached: set[int] = set()
            for sequence in node:
                here = starts
                for part in sequence:
                    here = here and ends(part, here)
                reached |= here
            return reached
        if isinstance(node, tuple):
            part, least, most = node
            for _ in range(least):
                starts = ends(part, starts)
            reached = set(starts)
            while starts and least < most:
                starts, least = ends(part, starts) - reached, least + 1
                reached |= starts
            return reached
        for at in starts:
            if (node, at) not in known:
                known[node, at] = {at} if cut and at == len(text) else ends(rules[node], {at})
        return set().union(*(known[node, at] for at in starts))

    try:
        return None if len(text) in ends("root", {0}) else "is not in the grammar's language"
    except (RecursionError, KeyError):
        raise UnjudgedError("the grammar is left-recursive, too deep, or lacks a rule") from None


def _alternatives(tokens: list[str]) -> list[list[Any]]:
    """A list of sequences. A part is a rule's name, a pattern for one character, a list, or (part, least, most)."""
    options: list[list[Any]] = [[]]
    while tokens and not tokens[-1].endswith("::=") and (token := tokens.pop()) != ")":
        if token == "|":
            options.append([])
        elif token == "(":
            options[-1].append(_alternatives(tokens))
        elif token[0] in "*+?{":
            bounds = {"*": "0,", "+": "1,", "?": "0,1"}.get(token, token[1:-1].replace(" ", "")).split(",")
            options[-1].append((options[-1].pop(), int(bounds[0] or 0), float(bounds[-1] or "inf")))
        elif token[0] == '"':
            options[-1].append([[re.compile(_escaped(each)) for each in re.findall(_GBNF_CHARACTER, token[1:-1])]])
        elif token[0] == "[":
            inside = re.findall(_GBNF_CHARACTER, token[1:-1])
            options[-1].append(re.compile(f"[{''.join(c if c in '^-' else _escaped(c) for c in inside)}]"))
        else:
            options[-1].append(re.compile("(?s).") if token == "." else token)
    return options


def _escaped(character: str) -> str:
    return character if len(character) > 1 else re.escape(character)
