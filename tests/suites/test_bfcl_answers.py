"""Every answer that BFCL accepts must pass, and no check is waived without need."""

import json

import pytest

import evalkit
from evalkit.checks.accepted_calls import unaccepted
from evalkit.protocol.endpoints.reply import ToolCall
from evalkit.protocol.validation.validators import json_problem
from evalkit.sources.suites.bfcl import make_case

LEFT_OUT = ""
TEXT, INTEGER = {"type": "string"}, {"type": "integer"}
TEXTS = {"type": "array", "items": TEXT}


def variants(accepted):
    """Values that between them take every accepted choice, at every depth."""
    if isinstance(accepted, dict):
        columns = {
            key: [each for choice in (choices if isinstance(choices, list) else [choices]) for each in variants(choice)]
            for key, choices in accepted.items()
        }
        return [{key: each for key, each in row.items() if each != LEFT_OUT} for row in rows(columns)]
    if isinstance(accepted, list):
        return [list(row.values()) for row in rows(dict(enumerate(map(variants, accepted))))]
    return [accepted]


def rows(columns):
    count = max(map(len, columns.values()), default=1)
    return [{key: column[number % len(column)] for key, column in columns.items()} for number in range(count)]


def fits_schemas(case, calls):
    schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in case.request["tools"]}
    return not any(json_problem(schemas[call.name], call.arguments, False) for call in calls)


def test_every_accepted_answer_passes_and_every_waiver_is_needed():
    cases = [case for case in evalkit.load_cases("suite:bfcl") if case.expect.accepted_calls]
    assert (len(cases), sum("arguments" in case.waive for case in cases)) == (2351, 186)
    for case in cases:
        accepted = case.expect.accepted_calls
        arguments = variants([each.arguments for each in accepted])
        answers = [[ToolCall(a.name, json.dumps(b)) for a, b in zip(accepted, row, strict=True)] for row in arguments]
        for calls in answers:
            assert unaccepted(accepted, calls) is None, case.id
            assert unaccepted(accepted, calls[::-1]) is None, case.id
        assert all(fits_schemas(case, calls) for calls in answers) != ("arguments" in case.waive), case.id


@pytest.mark.parametrize(
    ("schema", "is_required", "choices", "right", "wrong"),
    [
        (TEXTS, False, [["a"], ""], [{"x": []}, {}], [{"x": ""}, {"x": ["b"]}]),
        (TEXTS, False, [["a"]], [{"x": ["a"]}], [{"x": []}, {}]),
        (TEXTS, True, [], [{"x": []}], [{}, {"x": ["a"]}]),
        (INTEGER, False, ["", None], [{"x": None}, {}], [{"x": ""}, {"x": 0}]),
        (INTEGER, True, ["", 1], [{"x": 1}], [{}, {"x": ""}]),
        (TEXT, False, [""], [{"x": ""}, {}], [{"x": "a"}]),
        (TEXT, True, ["a", ""], [{"x": "a"}, {"x": ""}], [{}]),
        (TEXT | {"enum": ["Oak", "Elm"]}, True, ["Oak", "oak"], [{"x": "oak"}], [{"x": "Elm"}, {"x": 1}]),
    ],
)
def test_an_argument_is_judged_with_the_schema_sent_as_it_is(schema, is_required, choices, right, wrong):
    parameters = {"type": "dict", "properties": {"x": schema}, "required": ["x"] if is_required else []}
    entry = {
        "category": "simple",
        "question": [[{"role": "user", "content": "Call f."}]],
        "function": [{"name": "f", "parameters": parameters}],
        "ground_truth": [{"f": {"x": choices}}],
    }
    case = make_case("sample", entry, "glm")

    def passes(arguments):
        calls = [ToolCall("f", json.dumps(arguments))]
        fits = "arguments" in case.waive or fits_schemas(case, calls)
        return fits and unaccepted(case.expect.accepted_calls, calls) is None

    assert case.request["tools"][0]["function"]["parameters"] == parameters | {"type": "object"}
    assert [each for each in right + wrong if passes(each)] == right
