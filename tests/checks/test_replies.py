"""The checks that upstream reports showed to be missing."""

import pytest
from support import in_words

import evalkit
from evalkit.checks.check import Evidence
from evalkit.formats.yaml_dialect import parse_yaml
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import ENDPOINTS
from evalkit.protocol.endpoints.exchange import Exchange
from evalkit.protocol.endpoints.reply import Reply, ToolCall


def evidence(reply, model="glm", question="Hello.", **more):
    case = evalkit.Case(id="x", model=model, request={"messages": [{"role": "user", "content": question}]}, **more)
    return Evidence(case, load_model(model), Exchange(case.api, case.request, 200, reply=reply), judge=None)


def called(arguments):
    return Reply(tool_calls=[ToolCall("run", arguments)])


@pytest.mark.parametrize(
    ("model", "arguments"),
    [
        ("glm", '{"text": "ls</arg_value>"}'),
        ("glm", '{"text": ["\\u003c/arg_value>"]}'),
        ("glm", '{"text": "cut</arg_value>'),
        ("gemma4", '{"text": "<|\\"|>milk"}'),
        ("deepseek-v4", '{"text": "ls</\\uff5cDSML\\uff5cparameter"}'),
    ],
)
def test_a_marker_in_arguments_is_a_leak_however_it_is_escaped(model, arguments):
    assert "leaked into the arguments of run" in in_words("markers", evidence(called(arguments), model))


def test_a_marker_that_was_asked_for_is_no_leak():
    reply = called('{"text": "</think>"}')
    assert in_words("markers", evidence(reply, question="Search for </think>.")) is None
    expect = {"tool_calls": [{"name": "run", "arguments": {"text": "</think>"}}]}
    assert in_words("markers", evidence(reply, expect=expect)) is None


@pytest.mark.parametrize(
    ("reasoning", "counted", "fails"), [("Hm.", 0, True), ("Hm.", 2, False), ("Hm.", None, False), ("\n", 0, False)]
)
def test_reasoning_must_be_counted_where_there_is_a_count(reasoning, counted, fails):
    body = {
        "status": "completed",
        "output": [{"type": "reasoning", "content": [{"text": reasoning}]}],
        "usage": {"input_tokens": 3, "output_tokens": 5, "output_tokens_details": {"reasoning_tokens": counted}},
    }
    assert bool(in_words("usage", evidence(ENDPOINTS["responses"].read([body])))) == fails


@pytest.mark.parametrize(("sent", "is_right"), [("108.2", True), ("108.20", True), ("null", False), ('"108.2"', False)])
def test_a_fraction_from_a_yaml_file_is_a_number(sent, is_right):
    expect = parse_yaml("tool_calls: [{name: run, arguments: {text: 108.2}}]")
    assert (in_words("expect.tool_calls", evidence(called(f'{{"text": {sent}}}'), expect=expect)) is None) == is_right
