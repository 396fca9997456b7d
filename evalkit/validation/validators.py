"""Decides whether text meets a constraint, with engines other than vLLM's default, xgrammar.

Runs as a process of its own (see `judge`), because a schema can make a validator run for ever.
"""

import functools
import json
import signal
import sys
from collections import ChainMap
from typing import Any
from urllib.parse import urljoin

import jsonschema
import llguidance
import referencing
import referencing.exceptions
import regex
from jsonschema_specifications import REGISTRY
from llguidance import gbnf_to_lark

BYTE_TOKENIZER = llguidance.LLTokenizer("byte")
_CHARACTER = regex.compile(r"\\x..|\\u....|\\U.{8}|\\.|.", regex.DOTALL)  # in a GBNF literal


class CannotJudgeError(Exception):
    """The constraint itself is broken, or needs something that is not there."""


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def _pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Any:
    """JSON Schema patterns may use `\\p{...}`, which the standard `re` lacks."""
    if isinstance(instance, str) and not regex.search(pattern, instance):
        yield jsonschema.ValidationError(f"{instance!r} does not match {pattern!r}")


@functools.cache
def _with_unicode_patterns(draft: Any) -> Any:
    return jsonschema.validators.extend(draft, {"pattern": _pattern})  # type: ignore[no-untyped-call]


@functools.cache
def meta_validator(draft: Any) -> Any:
    """Draft 2020-12's meta-schema has seven parts, each looked up for each subschema. One merged part is faster."""
    whole = draft.META_SCHEMA
    if draft is not jsonschema.Draft202012Validator:
        return draft(whole)
    parts = [whole, *(REGISTRY.contents(urljoin(whole["$id"], part["$ref"])) for part in whole["allOf"])]
    merged = {key: dict(ChainMap(*(part.get(key, {}) for part in parts))) for key in ("properties", "$defs")}
    text = json.dumps(merged | {"type": whole["type"]}).replace('"$dynamicRef": "#meta"', '"$ref": "#"')
    return draft(json.loads(regex.sub(r'"meta/\w+#', '"#', text)))


@functools.lru_cache(maxsize=256)
def _validator(schema_text: str) -> Any:
    schema = json.loads(schema_text)
    drafts: list[Any] = [jsonschema.Draft202012Validator, jsonschema.Draft7Validator, jsonschema.Draft4Validator]
    if isinstance(schema, dict) and isinstance(schema.get("$schema"), str):
        drafts = [jsonschema.validators.validator_for(schema, default=drafts[0]), *drafts]
    # A schema that names no draft is read by the newest in which it is well formed.
    for draft in drafts:
        if meta_validator(draft).is_valid(schema):
            return _with_unicode_patterns(draft)(schema, registry=referencing.Registry())  # never fetches
    raise CannotJudgeError("the schema is not valid under any draft")


def json_problem(schema: Any, text: str, cut: bool) -> str | None:
    if cut:
        # Engines disagree on key order and the like, so the start of a value is only held to being JSON.
        is_object = isinstance(schema, dict) and schema.get("type") == "object"
        grammar = llguidance.LLMatcher.grammar_from_json_schema({"type": "object"} if is_object else {})
        return _match(grammar, text.strip(), cut) and "not the start of a JSON value of the schema's type"
    try:
        value = json.loads(text, parse_constant=_refuse_constant)
    except ValueError as error:
        return f"not JSON ({error})"
    try:
        fault = jsonschema.exceptions.best_match(_validator(json.dumps(schema)).iter_errors(value))
    except referencing.exceptions.Unresolvable as error:
        raise CannotJudgeError(f"the $ref {error.ref!r} is outside the schema, and is never fetched") from None
    return fault and f"{fault.json_path}: {fault.message[:200]}"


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
        raise CannotJudgeError(f"llguidance cannot read the grammar: {matcher.get_error()[:200]}")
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
        return {"unjudged": str(error) if isinstance(error, CannotJudgeError) else repr(error)[:200]}


if __name__ == "__main__":
    for line in sys.stdin:
        signal.alarm(int(sys.argv[1]))  # unhandled, so it ends this process even inside compiled code
        print(json.dumps(_answer(*json.loads(line))), flush=True)
        signal.alarm(0)
