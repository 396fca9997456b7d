"""Decides whether text meets a constraint, with engines other than vLLM's default, xgrammar.

Runs as a process of its own (see `judge`), because a schema can make a validator run for ever.
"""

import functools
import json
import signal
import sys
from typing import Any

import llguidance
import referencing.exceptions
import regex
from llguidance import gbnf_to_lark

from evalkit.protocol.validation.cut_json import read_start
from evalkit.protocol.validation.drafts import validator_of
from evalkit.protocol.validation.json_values import EXACT_JSON, readings_of
from evalkit.protocol.validation.judge import UnjudgedError
from evalkit.protocol.validation.misfits import misfit

BYTE_TOKENIZER = llguidance.LLTokenizer("byte")
_CHARACTER = regex.compile(r"\\x..|\\u....|\\U.{8}|\\.|.", regex.DOTALL)  # in a GBNF literal
_MOST_FRAMES = 10_000  # enough for JSON that nests a thousand deep, and few enough for the C stack


def json_problem(schema: Any, text: str, cut: bool) -> str | None:
    """Text that was `cut` must be the start of a valid instance. Every value of a repeated key must fit."""
    try:
        return _json_problem(schema, text, cut)
    except referencing.exceptions.Unresolvable as error:
        raise UnjudgedError(f"the $ref {error.ref!r} is outside the schema, and is never fetched") from None
    except RecursionError:
        raise UnjudgedError("the JSON nests too deeply, or the schema refers to itself without end") from None
    except ArithmeticError:
        raise UnjudgedError("a number is beyond exact arithmetic") from None


def _json_problem(schema: Any, text: str, cut: bool) -> str | None:
    try:
        value = read_start(text) if cut else EXACT_JSON.decode(text)
    except ValueError as error:
        return f"not the start of JSON ({error})" if cut else f"not JSON ({error})"
    validator, readings = validator_of(json.dumps(schema)), readings_of(value)
    for reading in readings:
        if problem := misfit(validator, reading):
            printable = problem.encode(errors="backslashreplace").decode()  # a key may hold a lone surrogate
            return f"{printable} (the JSON repeats a key)" if len(readings) > 1 else printable
    return None


def regex_problem(pattern: str, text: str, cut: bool) -> str | None:
    return None if regex.fullmatch(pattern, text, partial=cut) else "does not match the regular expression"


def choice_problem(choices: list[str], text: str, cut: bool) -> str | None:
    fits = any(choice.startswith(text) for choice in choices) if cut else text in choices
    return None if fits else "not one of the choices"


def grammar_problem(grammar: str, text: str, cut: bool) -> str | None:
    return _match(compiled_grammar(grammar), text, cut)


@functools.lru_cache(maxsize=16)
def compiled_grammar(grammar: str) -> str:
    is_gbnf = regex.search(r"^\s*[\w-]+\s*::=", grammar, regex.MULTILINE)
    return llguidance.LLMatcher.grammar_from_lark(_as_lark(grammar) if is_gbnf else grammar)


def _as_lark(gbnf: str) -> str:
    """One lexeme for each character: llguidance's lexer is greedy and would reject text that GBNF allows."""
    rules = gbnf_to_lark.GrammarParser().parse(gbnf)
    gbnf_to_lark.resolve(rules)

    def split_literals(node: Any) -> None:
        if isinstance(node, gbnf_to_lark.LiteralNode):
            node.value = '" "'.join(_CHARACTER.findall(node.value))
            vars(node)["is_atomic"] = lambda: False  # so that a repetition puts it in brackets
        for child in node.children():
            split_literals(child)

    for rule in rules.values():
        rule.name = rule.name.lower()  # upper case would make the whole rule one lexeme
        split_literals(rule.alternatives)
    return "\n".join(map(str, rules.values()))


def _match(grammar: str, text: str, cut: bool) -> str | None:
    matcher = llguidance.LLMatcher(BYTE_TOKENIZER, grammar, log_level=0)
    if matcher.is_error():
        raise UnjudgedError(f"llguidance cannot read the grammar: {matcher.get_error()[:200]}")
    data = text.encode(errors="replace")
    accepted = matcher.try_consume_tokens(list(data))
    if accepted < len(data):
        return f"leaves the grammar at byte {accepted}"
    return None if cut or matcher.is_accepting() else "ends before the grammar does"


_VALIDATORS: dict[str, Any] = {
    "json": json_problem,
    "regex": regex_problem,
    "choice": choice_problem,
    "grammar": grammar_problem,
}


def _answer(kind: str, constraint: Any, text: str, cut: bool) -> dict[str, Any]:
    try:
        return {"problem": _VALIDATORS[kind](constraint, text, cut)}
    except Exception as error:  # whatever a hostile constraint sets off says nothing about the server
        return {"unjudged": str(error) if isinstance(error, UnjudgedError) else repr(error)[:200]}


if __name__ == "__main__":
    sys.setrecursionlimit(_MOST_FRAMES)
    for line in sys.stdin:
        signal.alarm(int(sys.argv[1]))  # unhandled, so it ends this process even inside compiled code
        print(json.dumps(_answer(*json.loads(line))), flush=True)
        signal.alarm(0)
