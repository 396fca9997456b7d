"""The Responses and Messages endpoints, under the same checks as chat."""

import json

import pytest
from support import WEATHER, WEATHER_CALL, verdicts

pytestmark = pytest.mark.e2e

FUNCTION = WEATHER["function"]
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": False}
REQUESTS = {
    "responses": {"input": "Hello.", "max_output_tokens": 99},
    "messages": {"messages": [{"role": "user", "content": "Hello."}], "max_tokens": 99},
}
TOOLS = {
    "responses": [{"type": "function", **FUNCTION}],
    "messages": [{"name": "weather", "input_schema": FUNCTION["parameters"]}],
}
FORMATS = {
    "responses": {"text": {"format": {"type": "json_schema", "name": "n", "schema": SCHEMA}}},
    "messages": {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}},
}


@pytest.fixture(params=REQUESTS)
def endpoint(request):
    return request.param


def run(server, endpoint, script, **more):
    body = REQUESTS[endpoint] | more
    return server.run({"id": "case", "model": "glm", "endpoint": endpoint, "request": body, "script": script})


def test_reasoning_and_content_are_told_apart(glm_server, endpoint):
    for trial in run(glm_server, endpoint, "Think.</think>Hello.").trials.itertuples():
        assert (trial.verdict, trial.reasoning, trial.content, trial.finish_reason) == (
            "pass",
            "Think.",
            "Hello.",
            "stop",
        )


def test_a_call_is_read(glm_server, endpoint):
    for trial in run(glm_server, endpoint, f"Think.</think>{WEATHER_CALL}", tools=TOOLS[endpoint]).trials.itertuples():
        (call,) = trial.tool_calls
        assert (trial.verdict, trial.finish_reason) == ("pass", "tool_calls")
        assert (call["name"], json.loads(call["arguments"])) == ("weather", {"city": "Oslo"})


def test_a_schema_is_enforced_and_judged(glm_server, endpoint):
    held = run(glm_server, endpoint, ["Think.</think>Prose.", 'Think.</think>{"n": 1}'], **FORMATS[endpoint])
    assert verdicts(held) == ["pass", "pass"]
    assert set(held.trials["content"]) == {'{"n": 1}'}
    never_started = run(glm_server, endpoint, "The reasoning never ends.", **FORMATS[endpoint])
    assert set(never_started.trials["failed_checks"]) == {"constraint"}


def test_a_leaked_marker_fails(glm_server, endpoint):
    assert set(run(glm_server, endpoint, "Think.</think>A <arg_key> here.").trials["failed_checks"]) == {"markers"}


def test_the_token_limit_reads_as_length(glm_server, endpoint):
    limit = {"max_output_tokens" if endpoint == "responses" else "max_tokens": 16}
    results = run(glm_server, endpoint, [["Think.</think>", {"repeat": "more "}]], **limit)
    assert set(results.trials["finish_reason"]) == {"length"}
    assert set(results.trials["completion_tokens"]) == {16}
