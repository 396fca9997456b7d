"""The Berkeley Function Calling Leaderboard's single-turn categories, through the chat endpoint."""

from collections.abc import Iterator
from typing import Any

import jsonschema

from evalkit.formats import Case, read_json_lines
from evalkit.sources.suites.fetching import Archive, from_pypi
from evalkit.sources.suites.selection import Selection, safe_id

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
_PARTLY_OFF_SCHEMA = "BFCL accepts an answer that does not fit the function's own schema"
_LEFT_OUT = ""  # among an argument's accepted values
_EMPTY_TEXT = " "  # accepts "", since spaces are not compared, without letting the argument be left out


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
    answers = [
        # A few list nothing at all for an array that is to stay empty.
        (_api_name(name), {key: choices or [[], _LEFT_OUT] for key, choices in arguments.items()})
        for call in ground_truth
        for name, arguments in call.items()
    ]
    accepted: list[dict[str, Any]] = [
        {"name": name, "arguments": _accepted_arguments(arguments, schemas[name])} for name, arguments in answers
    ]
    case: dict[str, Any] = {"expect": {"accepted_calls": accepted}}
    if not all(_always_fits(call["arguments"], schemas[call["name"]]) for call in accepted):
        case["waive"] = {"arguments": _PARTLY_OFF_SCHEMA}
    try:
        calls = [{"name": name, "arguments": _right_value(listed, schemas[name])} for name, listed in answers]
    except LookupError:
        return case | {"needs_weights": _OFF_SCHEMA}
    return case | {"script": {"reasoning": _REASONING, "calls": calls}}


def _accepted_arguments(listed: dict[str, list[Any]], schema: dict[str, Any]) -> dict[str, list[Any]]:
    """Spells out what BFCL's checker reads into the listed values with the help of the function's schema."""
    accepted = {}
    for key, choices in listed.items():
        values = [choice for choice in choices if choice != _LEFT_OUT]
        if _LEFT_OUT in choices:
            is_required = key in schema.get("required", [])
            values += _empty_values(values, schema["properties"].get(key, {}), is_required)
            values += [] if is_required else [_LEFT_OUT]
        accepted[key] = values
    return accepted


def _empty_values(values: list[Any], schema: dict[str, Any], is_required: bool) -> list[Any]:
    """The checker takes the mark for leaving out as a value too: the empty text, or the empty array."""
    if schema.get("type") == "array" and [] not in values and all(isinstance(each, list) for each in values[:1]):
        return [[]]
    mark_serves = not is_required and any(isinstance(each, str) for each in values)  # see `unaccepted`
    return [_EMPTY_TEXT] if schema.get("type") == "string" and "enum" not in schema and not mark_serves else []


def _listed(choices: Any) -> list[Any]:
    return choices if isinstance(choices, list) else [choices]  # a few nested values are bare


def _always_fits(accepted: Any, schema: dict[str, Any]) -> bool:
    """Whether each value that `accepted` stands for fits. BFCL's schemas tie no argument to another."""
    own_rules = {key: rule for key, rule in schema.items() if key not in ("properties", "items")}
    if not jsonschema.Draft202012Validator(own_rules).is_valid(accepted):
        return False
    if isinstance(accepted, list):
        return all(_always_fits(item, schema.get("items", {})) for item in accepted)
    if not isinstance(accepted, dict):
        return True
    properties, required = schema.get("properties", {}), schema.get("required", [])
    return all(
        key not in required if choice == _LEFT_OUT else _always_fits(choice, properties.get(key, {}))
        for key, choices in accepted.items()
        for choice in _listed(choices)
    )


def _right_value(accepted: Any, schema: dict[str, Any]) -> Any:
    """An accepted value that fits `schema`, with as many arguments as can be. Raises LookupError if none does."""
    value = accepted
    if isinstance(accepted, list):
        value = [_right_value(item, schema.get("items", {})) for item in accepted]
    elif isinstance(accepted, dict):
        properties, value = schema.get("properties", {}), {}
        for key in dict.fromkeys([*filter(accepted.__contains__, properties), *accepted]):  # as a grammar orders them
            choices = _listed(accepted[key])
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
