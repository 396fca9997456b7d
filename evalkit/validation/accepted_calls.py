"""Scores calls against accepted answers, by the rules of the Berkeley Function Calling Leaderboard."""

from typing import Any

from evalkit.endpoints import ToolCall, parsed_or_text, quoted, quoted_calls, same_json
from evalkit.formats import AcceptedCall

_LENIENT = str.maketrans("'", '"', " ,./-_*^")


def unaccepted(accepted: list[AcceptedCall], calls: list[ToolCall]) -> str | None:
    """What is wrong with the calls, which may come in any order; None if they are an accepted answer."""
    if len(calls) != len(accepted):
        return f"the reply has {quoted_calls(calls)}, but should call {quoted([each.name for each in accepted])}"
    left = list(calls)
    for answer in accepted:
        problems = [_call_problem(answer, call) for call in left]
        if all(problems):
            namesakes = [problem for problem, call in zip(problems, left, strict=True) if call.name == answer.name]
            return (namesakes or problems)[0]
        del left[problems.index(None)]
    return None


def _call_problem(answer: AcceptedCall, call: ToolCall) -> str | None:
    if call.name != answer.name:
        return f"the call names {quoted(call.name)}, not {quoted(answer.name)}"
    arguments = parsed_or_text(call.arguments)
    if not isinstance(arguments, dict):
        return f"the arguments of {call.name} are not a JSON object: {quoted(call.arguments)}"
    problem = _object_problem(answer.arguments, arguments)
    return problem and f"{call.name}: {problem}"


def _object_problem(choices: dict[str, list[Any]], value: dict[str, Any]) -> str | None:
    for key in value | choices:
        if key not in choices:
            return f"{key} is not an accepted argument"
        if key not in value:
            if "" not in choices[key]:
                return f"{key} is missing"
        elif not any(_matches(choice, value[key]) for choice in choices[key]):
            return f"{key} is {quoted(value[key])}, not one of {quoted(choices[key])}"
    return None


def _matches(choice: Any, value: Any) -> bool:
    if isinstance(choice, dict) and isinstance(value, dict):
        listed = {key: inner if isinstance(inner, list) else [inner] for key, inner in choice.items()}
        return _object_problem(listed, value) is None
    if isinstance(choice, list) and isinstance(value, list):
        return len(choice) == len(value) and all(map(_matches, choice, value))
    if isinstance(choice, str) and isinstance(value, str):
        return choice.lower().translate(_LENIENT) == value.lower().translate(_LENIENT)
    return same_json(choice, value)
