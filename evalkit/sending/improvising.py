"""A script for a request that has none: what a willing model would write."""

import json
from typing import Any

from evalkit.core import UnsupportedError
from evalkit.endpoints import Constraint
from evalkit.formats import Call, Case, Line, Turn
from evalkit.validation.examples import example_of, text_in, text_matching
from evalkit.validation.judge import Judge, UnjudgedError
from evalkit.validation.validators import compiled_grammar

_REASONING, _ANSWER = "I know what to do.", "Here is the answer."


def improvised_script(case: Case, judge: Judge) -> list[Line]:
    """It meets the request's constraint, or else calls a tool, or else answers in prose."""
    demands = case.api.demands(case.request)
    must_call = demands.tool_choice in ("required", "named")
    if must_call or (demands.tool_choice == "auto" and not demands.constraint):
        for name in demands.allowed_tools or demands.tools:
            tool = demands.tools.get(name)
            if tool and (tool.is_custom or not tool.input):  # the format that the model is shown is vLLM's own
                continue
            schema = tool.input.value if tool and tool.input else {"type": "object"}
            # No grammar may guard these, so a wrong value of ours would read as the server's fault.
            if isinstance(arguments := _fitting(schema, judge), dict):
                call = Turn(reasoning=_REASONING, calls=[Call(name=name, arguments=arguments)])
                # Where the family's own format has no grammar, vLLM asks for bare JSON.
                bare = arguments if demands.named_tool else [{"name": name, "parameters": arguments}]
                return [call, Turn(reasoning=_REASONING, content=json.dumps(bare))] if must_call else [call]
        if must_call and demands.tools:
            raise UnsupportedError("no arguments could be made up that fit the tools; this request needs real weights")
    texts = _texts(demands.constraint, judge) if demands.constraint else [_ANSWER]
    if case.api.is_raw:
        return list(texts)
    return [Turn(reasoning=_REASONING, content=text) for text in texts]


def _fitting(schema: Any, judge: Judge) -> Any:
    for optional in (True, False):
        value = example_of(schema, optional=optional)
        try:
            if judge.problem("json", schema, json.dumps(value)) is None:
                return value
        except UnjudgedError:
            break
    return None


def _texts(constraint: Constraint, judge: Judge) -> list[str]:
    """These need not be right: the grammar blocks a wrong one, or is at fault for letting it through."""
    kind, value = constraint.kind, constraint.value
    if kind == "json":
        example = _fitting(value, judge)
        example = example_of(value, optional=False) if example is None else example
        return [json.dumps(example, ensure_ascii=False, separators=each) for each in [(", ", ": "), (",", ":")]]
    try:
        if kind == "choice":
            return [str(value[0])]
        if kind in ("regex", "grammar"):
            return [text_matching(value) if kind == "regex" else text_in(compiled_grammar(value))]
    except Exception:  # a malformed constraint is for the server to refuse
        pass
    return [_ANSWER]
