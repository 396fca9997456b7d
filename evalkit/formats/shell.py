"""Reads shell text with bash's grammar. Nothing is run, and evalkit's own environment is never read."""

import codecs
import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# What a page, an editor or a terminal does to a command. Quoted text comes first in a pattern, and is left alone.
_QUOTED = r"""(\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|\\[^\s])"""
_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "\xa0": " ", "\u200b": None, "\ufeff": None})
_ODD_SIGN = re.compile(rf"""{_QUOTED}|(?<!\S)#.*|[“‘][^”’\n]*[”’]|[“”‘’\xa0\u200b\ufeff]""")
_LONG_DASH = re.compile(r"(?<=\s)(?:[–—]-?|-[–—])(?=[a-z])")
_PROMPT = re.compile(r"^[ \t]*(?:```.*|(?:\(\S+\) )?(?:\S+@\S+[$#]|[$%>❯!])[ \t]+|!(?=\w))", re.MULTILINE)
_COMMENT = re.compile(rf"{_QUOTED}|`#[^`]*`|\n[ \t]*#[^\n]*|(?<!\S)#[^\n]*", re.DOTALL)
_CONTINUATION = re.compile(rf"{_QUOTED}|\\[ \t]*(?:\n|$)|\n\s*(?=-)|(?<=\s)\\(?=\s)", re.DOTALL)
_ONE_LINE = re.compile(rf"(?:(?:{_QUOTED[1:]}|\\[ \t]*\n|\n\s*(?=-)|[^\n])*+", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{1,3}|[\\'\"nrtabfv])")
_BRANCHES = ("if_statement", "case_statement", "for_statement", "while_statement")
_MOST_CHARACTERS, _MOST_FILES = 2**20, 16
UNSET = re.compile(r"\$(?:\{[A-Za-z_][^}]*\}|[A-Z_][A-Z0-9_]*\b|\([^()]*\))")  # as it stays in a word
Variables = dict[str, list[str]]  # an array has several values


class Command(NamedTuple):
    words: list[str]
    variables: dict[str, str]  # those that are set when it starts
    here_document: str | None = None


@functools.cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def line_end(text: str, start: int) -> int:
    """Where the command at `start` ends, in a text that goes on with its output."""
    end = _ONE_LINE.match(text, start).end()  # type: ignore[union-attr]
    marks = [each[2] for each in re.finditer(rf"""{_QUOTED}|<<-? ?['"]?(\w+)""", text[start:end]) if each[2]]
    closing = marks and re.compile(rf"^[ \t]*{marks[0]}[ \t]*$", re.MULTILINE).search(text, end)
    return closing.end() if closing else end


def commands_in(
    text: str, variables: dict[str, str] | None = None, read: Callable[[str], str | None] = lambda name: None
) -> list[Command]:
    """As people paste them. `read` gives a file that is sourced. Raises ValueError if the text is no shell."""
    reader = _Reader({name: [value] for name, value in (variables or {}).items()}, read)
    return list(reader.commands(text))


def _tidied(text: str) -> str:
    text = _PROMPT.sub("", text.replace("\r\n", "\n").removeprefix("\ufeff"))
    text = _LONG_DASH.sub("--", _ODD_SIGN.sub(lambda found: found[1] or found[0].translate(_TYPOGRAPHY), text))
    before, here, after = re.split(r"""(<<-? ?['"]?[A-Za-z_]\w*['"]?[^\n]*\n|\Z)""", text, maxsplit=1)
    before = _COMMENT.sub(lambda found: found[1] or "", before)
    return _CONTINUATION.sub(lambda found: found[1] or " ", before) + here + after + "\n"


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="surrogatepass")


@dataclass
class _Reader:
    variables: Variables
    read: Callable[[str], str | None]
    files: list[str] = field(default_factory=list)

    def commands(self, text: str) -> Iterator[Command]:
        root = _parser().parse(_tidied(text).encode(errors="surrogatepass")).root_node
        if root.has_error:
            raise ValueError("it is not valid shell: a quote is not closed, or a bracket is out of place")
        yield from self._walk(root, is_certain=True)

    def _walk(self, node: "Node", is_certain: bool) -> Iterator[Command]:
        if node.type == "variable_assignment":
            self._assign(node, self.variables, is_certain)
        elif node.type == "command":
            yield from self._command(node)
        elif node.type != "command_substitution":
            for number, child in enumerate(node.named_children):
                is_second_of_a_test = node.type == "list" and number and node.children[0].type == "test_command"
                yield from self._walk(child, is_certain and node.type not in _BRANCHES and not is_second_of_a_test)

    def _assign(self, node: "Node", variables: Variables, is_certain: bool = True) -> None:
        """What is set in one branch only is not known."""
        name, value = _text(node.children[0]), node.child_by_field_name("value")
        values = [self._joined(value) if value else ""]
        if value and value.type == "array":
            values = [word for each in value.named_children for word in self._words(each)]
        if node.children[1].type == "+=":
            earlier = variables.get(name, [])
            values = earlier + values if value and value.type == "array" else ["".join(earlier + values)]
        if sum(map(len, values)) + len(values) > _MOST_CHARACTERS:
            raise ValueError(f"{name} grows past the limit of {_MOST_CHARACTERS:,} characters")
        variables[name] = values if is_certain else [f"${{{name}}}"]

    def _command(self, node: "Node") -> Iterator[Command]:
        own, words, here = dict(self.variables), list[str](), None
        for child in node.named_children:
            if child.type == "variable_assignment":
                self._assign(child, own)
            elif not child.type.endswith("_redirect"):
                words += self._words(child)
        outer = node.parent if node.parent and node.parent.type == "redirected_statement" else node
        for redirect in outer.children_by_field_name("redirect"):
            here = next((_text(each) for each in redirect.named_children if each.type == "heredoc_body"), here)
            # The grammar gives a redirection the words that follow it.
            later = redirect.children_by_field_name("destination")[1:] + redirect.children_by_field_name("argument")
            words += [word for each in later for word in self._words(each)]
        if words[:1] in (["source"], ["."]) and words[1:] and len(self.files) < _MOST_FILES:
            self.files.append(words[1])
            yield from self.commands(self.read(words[1]) or "")
        yield Command(words, {name: " ".join(values) for name, values in own.items()}, here)

    def _joined(self, node: "Node") -> str:
        return " ".join(self._words(node, is_quoted=True))

    def _words(self, node: "Node", is_quoted: bool = False) -> list[str]:
        text = _text(node)
        match node.type:
            case "raw_string":
                return [text[1:-1]]
            case "ansi_c_string":
                return [_ESCAPE.sub(lambda found: codecs.decode(found[0], "unicode_escape"), text[2:-1])]
            case "simple_expansion" | "expansion":
                values = self._expanded(node)
                return values if is_quoted or values == [text] else " ".join(values).split()
            case "string":
                return self._string(node)
            case "concatenation" | "command_name":
                words: list[str] = []
                for first, *rest in filter(None, (self._words(each, is_quoted) for each in node.children)):
                    words = [*words[:-1], "".join(words[-1:]) + first, *rest]
                return words
            case "word":
                return [re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)]
        return [text]

    def _string(self, node: "Node") -> list[str]:
        expansions = [each for each in node.named_children if each.type.endswith("expansion")]
        if len(expansions) == 1 and re.fullmatch(r'"\$(@|\{\w*(@|\[@\])\})"', _text(node)):
            return self._expanded(expansions[0])
        data, at, pieces = node.text or b"", 1, []
        for each in [*expansions, None]:
            literal = data[at : each.start_byte - node.start_byte if each else -1].decode(errors="surrogatepass")
            pieces.append(re.sub(r'\\([$`"\\])|\\\n', lambda found: found[1] or "", literal))
            if each:  # the grammar counts the white space before an expansion as its own
                pieces.append(_text(each).partition("$")[0] + " ".join(self._expanded(each)))
                at = each.end_byte - node.start_byte
        return ["".join(pieces)]

    def _expanded(self, node: "Node") -> list[str]:
        """One that is not set, or that computes something, stays as it is written."""
        text = _text(node).lstrip()
        found = re.fullmatch(r"\$(?:([\w@*]+)|\{([\w@*]+)(?:\[[@*]\])?(?:(:?)([-=+?]).*)?\})", text, re.DOTALL)
        if not found or (name := found[1] or found[2]) in ("@", "*"):
            return [] if found else [text]
        is_set = name in self.variables and (not found[3] or any(self.variables[name]))
        given = [self._joined(each) for each in node.named_children[1:]]
        if found[4] == "+":
            return given if is_set else []
        if not is_set and found[4] in ("-", "="):
            self.variables |= {name: [" ".join(given)]} if found[4] == "=" else {}
            return [" ".join(given)]
        return self.variables.get(name, [text])
