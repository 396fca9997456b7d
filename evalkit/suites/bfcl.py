"""The Berkeley Function Calling Leaderboard's single-turn categories, through the chat endpoint."""

from collections.abc import Iterator
from typing import Any

import jsonschema

from evalkit.formats import Case, read_json_lines
from evalkit.suites.fetching import Archive, from_pypi
from evalkit.suites.selection import Selection, safe_id

ARCHIVE = Archive(
    package="bfcl-eval",
    version="2026.3.23",
    sha256="3bb6dfa5f0c68ad403c9ec50b00db2bb3b4cc9b38ab1ff33f48fe30d853d3a0a",
    folder="bfcl_eval/data",
    credit="the Berkeley Function Calling Leaderboard (the Gorilla project, Apache-2.0)",
)
CATEGORIES = (
    "simple", "multiple", "parallel", "parallel_multiple", "irrelevance", "live_simple", "live_multiple",
    "live_parallel", "live_parallel_multiple", "live_irrelevance", "live_relevance",
)  # fmt: skip
_JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}
_REASONING = "I know what to do."
_OFF_SCHEMA = "none of BFCL's accepted answers fits the function's own schema"
_LEFT_OUT = ""  # among an argument's accepted values


def cases(selection: Selection) -> Iterator[Case]:
    wanted = selection.parts_among([*CATEGORIES, "live"])
    categories = [each for each in CATEGORIES if each in wanted or ("live" in wanted and each.startswith("live"))]
    for id_, entry in selection.sample(_entries(categories)):
        yield make_case(id_, entry, selection.model)


def _entries(categories: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    data = from_pypi(ARCHIVE)
    for category in categories:
        name = f"BFCL_v4_{'simple_python' if category == 'simple' else category}.json"
        key = data / "possible_answer" / name
        answers = {line["id"]: line for _, line in read_json_lines(key)} if key.exists() else {}
        for _, entry in read_json_lines(data / name):
            yield safe_id(f"bfcl-{entry['id']}"), entry | answers.get(entry["id"], {}) | {"category": category}


def make_case(id_: str, entry: dict[str, Any], model: str) -> Case:
    functions = [
        function | {"name": _api_name(function["name"]), "parameters": _json_schema(function["parameters"])}
        for function in entry["function"]
    ]
    request = {"messages": entry["question"][0], "temperature": 0, "max_tokens": 4096}
    if functions:
        request["tools"] = [{"type": "function", "function": function} for function in functions]
    tags = {"suite": "bfcl", "category": entry["category"]}
    case: dict[str, Any] = {"id": id_, "model": model, "request": request, "tags": tags}
    if "ground_truth" in entry:
        case |= _with_answer(entry["ground_truth"], {each["name"]: each["parameters"] for each in functions})
    elif entry["category"] == "live_relevance":  # any call will do
        case |= {"improvise": True, "expect": {"finish_reason": "tool_calls"}}
    else:
        script = {"reasoning": _REASONING, "content": "None of the tools can do that."}
        case |= {"script": script, "expect": {"tool_calls": []}}
    return Case.model_validate(case)


def _api_name(name: str) -> str:
    """The OpenAI API allows no dot in a name."""
    return name.replace(".", "_")


def _json_schema(schema: dict[str, Any]) -> dict[str, Any]:
    converted = schema | {"type": _JSON_TYPES.get(schema["type"], schema["type"])}
    if "properties" in schema:
        converted["properties"] = {name: _json_schema(inner) for name, inner in schema["properties"].items()}
    if "items" in schema:
        converted["items"] = _json_schema(schema["items"])
    return converted


def _with_answer(ground_truth: list[dict[str, Any]], schemas: dict[str, Any]) -> dict[str, Any]:
    accepted = [
        {"name": _api_name(name), "arguments": arguments} for call in ground_truth for name, arguments in call.items()
    ]
    expect = {"accepted_calls": accepted}
    try:
        calls = [call | {"arguments": _right_value(call["arguments"], schemas[call["name"]])} for call in accepted]
    except LookupError:
        return {"expect": expect, "needs_weights": _OFF_SCHEMA, "waive": {"arguments": _OFF_SCHEMA}}
    return {"expect": expect, "script": {"reasoning": _REASONING, "calls": calls}}


def _right_value(accepted: Any, schema: dict[str, Any]) -> Any:
    """An accepted value that fits `schema`, with as many arguments as can be. Raises LookupError if none does."""
    value = accepted
    if isinstance(accepted, list):
        value = [_right_value(item, schema.get("items", {})) for item in accepted]
    elif isinstance(accepted, dict):
        properties, value = schema.get("properties", {}), {}
        for key in dict.fromkeys([*filter(accepted.__contains__, properties), *accepted]):  # as a grammar orders them
            choices = accepted[key] if isinstance(accepted[key], list) else [accepted[key]]  # a few are bare
            if key in properties or not properties:
                value |= _first_fitting(key, choices, properties.get(key, {}))
            if key not in value and _LEFT_OUT not in choices:
                raise LookupError(key)
    if not jsonschema.Draft202012Validator(schema).is_valid(value):
        raise LookupError(value)
    return value


def _first_fitting(key: str, choices: list[Any], schema: dict[str, Any]) -> dict[str, Any]:
    for choice in choices:
        try:
            if choice != _LEFT_OUT:
                return {key: _right_value(choice, schema)}
        except LookupError:
            continue
    return {}
