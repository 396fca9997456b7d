"""A script for a request that has none, and the other ways to write a turn that a grammar may leave the model."""

import json
from typing import Any

from evalkit.core import UnsupportedError
from evalkit.formats import Call, Case, Line, Turn
from evalkit.protocol.endpoints import Constraint, Demands, as_mapping, parsed_or_text
from evalkit.protocol.validation.examples import example_of, text_in, text_matching
from evalkit.protocol.validation.judge import Judge, UnjudgedError
from evalkit.protocol.validation.validators import compiled_grammar

REASONING, ANSWER = "I know what to do.", "Here is the answer."
_SEPARATORS = [(", ", ": "), (",", ":")]


def improvised_script(case: Case, judge: Judge) -> list[Line]:
    """It meets the request's constraint, or else calls a tool, or else answers in prose."""
    demands = case.api.demands(case.request)
    must_call = demands.tool_choice in ("required", "named")
    if must_call or (demands.tool_choice == "auto" and not demands.constraint):
        if call := next(filter(None, (call_of(name, demands, judge) for name in callable_tools(demands))), None):
            return ways_to_write(Turn(reasoning=REASONING, calls=[call]), demands)
        if must_call and demands.tools:
            raise UnsupportedError("no arguments could be made up that fit the tools; this request needs real weights")
    return ways_to_write(Turn(reasoning=REASONING, content=answer_to(demands, judge)), demands, case.api.is_raw)


def ways_to_write(turn: Turn, demands: Demands, is_raw: bool = False) -> list[Line]:
    """The turn, and then what a model that means it writes where a grammar forbids that."""
    must_call = bool(turn.calls) and demands.tool_choice in ("required", "named")
    turns = [turn]
    if turn.calls:
        ordered = [_in_schema_order(call, demands) for call in turn.calls]
        turns += [turn.model_copy(update={"calls": ordered, "content": None if must_call else turn.content})]
        bare = bare_calls(ordered, bool(demands.named_tool))
        turns += [Turn(reasoning=turn.reasoning, content=bare)] if must_call else []
    elif demands.constraint and turn.content:
        value = parsed_or_text(turn.content) if demands.constraint.kind == "json" else ()
        spaced = [json.dumps(value, ensure_ascii=False, separators=each) for each in _SEPARATORS]
        texts = [turn.content.strip(), *([] if isinstance(value, tuple) else spaced)]
        turns += [turn.model_copy(update={"content": text}) for text in texts]
    if is_raw:
        return list(dict.fromkeys(each.content or "" for each in turns))
    if must_call or demands.constraint:  # the grammar may be on from the first token
        turns += [each.model_copy(update={"layout": "answer-only"}) for each in turns if each.calls or each.content]
    return list({each.model_dump_json(): each for each in turns}.values())


def bare_calls(calls: list[Call], is_named: bool) -> str:
    """The JSON that vLLM asks for where the family's own format has no grammar."""
    listed = [{"name": call.name, "parameters": call.arguments} for call in calls]
    return json.dumps(calls[0].arguments if is_named else listed, ensure_ascii=False)


def _in_schema_order(call: Call, demands: Demands) -> Call:
    tool = demands.tools.get(call.name)
    declared = as_mapping(as_mapping(tool.input.value).get("properties")) if tool and tool.input else {}
    first = {key: call.arguments[key] for key in declared if key in call.arguments}
    return Call(name=call.name, arguments=first | call.arguments)


def callable_tools(demands: Demands) -> list[str]:
    """Custom tools are left out, since the format that the model is shown for them is vLLM's own."""
    tools = {name: demands.tools.get(name) for name in demands.allowed_tools or demands.tools}
    return [name for name, tool in tools.items() if not tool or (tool.input and not tool.is_custom)]


def call_of(name: str, demands: Demands, judge: Judge) -> Call | None:
    """No grammar may guard a call, so a wrong value of ours would read as the server's fault."""
    tool = demands.tools.get(name)
    arguments = _fitting(tool.input.value if tool and tool.input else {"type": "object"}, judge)
    return Call(name=name, arguments=arguments) if isinstance(arguments, dict) else None


def fits(value: Any, schema: Any, judge: Judge) -> bool:
    try:
        return judge.problem("json", schema, json.dumps(value)) is None
    except UnjudgedError:
        return False


def _fitting(schema: Any, judge: Judge) -> Any:
    examples = (example_of(schema, optional=optional) for optional in (True, False))
    return next((value for value in examples if fits(value, schema, judge)), None)


def answer_to(demands: Demands, judge: Judge) -> str:
    return _text_for(demands.constraint, judge) if demands.constraint else ANSWER


def _text_for(constraint: Constraint, judge: Judge) -> str:
    """It need not be right: the grammar blocks a wrong one, or is at fault for letting it through."""
    kind, value = constraint.kind, constraint.value
    if kind == "json":
        example = _fitting(value, judge)
        return json.dumps(example_of(value, optional=False) if example is None else example, ensure_ascii=False)
    try:
        if kind == "choice":
            return str(value[0])
        if kind in ("regex", "grammar"):
            return text_matching(value) if kind == "regex" else text_in(compiled_grammar(value))
    except Exception:  # a malformed constraint is for the server to refuse
        pass
    return ANSWER
