"""Scores calls against accepted answers, by the rules of the Berkeley Function Calling Leaderboard."""

from decimal import Decimal
from typing import Any

from evalkit.formats import AcceptedCall
from evalkit.protocol.endpoints import ToolCall, quoted, quoted_calls, same_json
from evalkit.protocol.validation.json_values import EXACT_JSON, readings_of

_LENIENT = str.maketrans("'", '"', " ,./-_*^")


def unaccepted(accepted: list[AcceptedCall], calls: list[ToolCall]) -> str | None:
    """What is wrong with the calls, which may come in any order; None if they are an accepted answer."""
    if len(calls) != len(accepted):
        return f"the reply has {quoted_calls(calls)}, but should call {quoted([each.name for each in accepted])}"
    problems = [[_call_problem(answer, call) for call in calls] for answer in accepted]
    taken: dict[int, int] = {}
    for index, answer in enumerate(accepted):
        if not _takes_call(index, problems, taken, set()):
            left = [number for number in range(len(calls)) if number not in taken]
            namesakes = [number for number in left if calls[number].name == answer.name]
            return problems[index][(namesakes or left)[0]]
    return None


def _takes_call(answer: int, problems: list[list[str | None]], taken: dict[int, int], tried: set[int]) -> bool:
    """`taken` has each call's answer. One call may suit two answers, so an earlier answer is moved if it can be."""
    for call, problem in enumerate(problems[answer]):
        if not problem and call not in tried:
            tried.add(call)
            if call not in taken or _takes_call(taken[call], problems, taken, tried):
                taken[call] = answer
                return True
    return False


def _call_problem(answer: AcceptedCall, call: ToolCall) -> str | None:
    if call.name != answer.name:
        return f"the call names {quoted(call.name)}, not {quoted(answer.name)}"
    try:
        readings = [_with_floats(each) for each in readings_of(EXACT_JSON.decode(call.arguments))]
    except (ArithmeticError, RecursionError, ValueError):
        readings = [None]
    for arguments in readings:
        if not isinstance(arguments, dict):
            return f"the arguments of {call.name} are not a JSON object: {quoted(call.arguments)}"
        if problem := _object_problem(answer.arguments, arguments):
            return f"{call.name}: {problem}"
    return None


def _with_floats(value: Any) -> Any:
    """The accepted answers hold floats, and are compared as such."""
    if isinstance(value, dict):
        return {key: _with_floats(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_floats(each) for each in value]
    return float(value) if isinstance(value, Decimal) else value


def _object_problem(choices: dict[str, list[Any]], value: dict[str, Any]) -> str | None:
    for key in value | choices:
        if key not in choices:
            return f"{key} is not an accepted argument"
        if key not in value:
            if "" not in choices[key]:
                return f"{key} is missing"
        elif not any(_matches(choice, value[key]) for choice in _accepted_values(choices[key])):
            return f"{key} is {quoted(value[key])}, not one of {quoted(choices[key])}"
    return None


def _accepted_values(choices: list[Any]) -> list[Any]:
    """The empty string lets an argument be left out. It is a value as well only where the argument takes text."""
    values = [choice for choice in choices if choice != ""]
    return choices if any(isinstance(value, str) for value in values) else values


def _matches(choice: Any, value: Any) -> bool:
    if isinstance(choice, dict) and isinstance(value, dict):
        listed = {key: inner if isinstance(inner, list) else [inner] for key, inner in choice.items()}
        return _object_problem(listed, value) is None
    if isinstance(choice, list) and isinstance(value, list):
        return len(choice) == len(value) and all(map(_matches, choice, value))
    if isinstance(choice, str) and isinstance(value, str):
        return choice.lower().translate(_LENIENT) == value.lower().translate(_LENIENT)
    return same_json(choice, value)
