"""Verdicts that must not depend on what ran before, on what was dropped, or on what a case leaves unsaid."""

import pytest
from support import chat_case

import evalkit

pytestmark = pytest.mark.e2e
TIDE = {"type": "function", "function": {"name": "tide", "parameters": {"properties": {"port": {"type": "string"}}}}}


def under(schema, answer, **keys):
    format_ = {"type": "json_schema", "json_schema": {"name": "a", "schema": {"type": "object", "properties": schema}}}
    return chat_case(f"Hm.</think>{answer}", {"response_format": format_}, **keys)


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_case_gets_the_grammar_backend_that_it_would_get_alone(glm_server, concurrency):
    # Only guidance knows multipleOf, and only xgrammar forbids the space inside a constant.
    even = under({"n": {"type": "integer", "multipleOf": 2}}, '{"n": 3}', schema_test={"valid": False}) | {"id": "even"}
    fixed = under({"a": {"const": {"b": 1}}}, '{"a": {"b": 1}}', schema_test={"valid": True}) | {"id": "fixed"}
    for cases in ([even, fixed], [fixed, even]):
        results = glm_server.run(cases, concurrency=concurrency)
        assert [results.where(case=name).verdict for name in ("even", "fixed")] == ["pass", "fail"]


def test_text_that_the_model_wrote_must_come_back_though_nothing_is_expected(glm_server):
    turn = {
        "reasoning": "Look it up.",
        "content": "I would ask this.",
        "calls": [{"name": "tide", "arguments": {"port": "Bergen"}}],
    }
    dropped = glm_server.run(chat_case(turn, {"tools": [TIDE], "tool_choice": "none"}, waive={"markers": "text"}))
    assert set(dropped.trials["failed_checks"]) == {"lost"} and "bergen" in dropped.trials["reason"][0]
    for request in ({}, {"max_tokens": 9}, {"stop": ["ask"]}):
        assert glm_server.run(chat_case(turn, {"tools": [TIDE]} | request)).verdict == "pass", request
    assert glm_server.run(chat_case(turn | {"calls": []}, {"include_reasoning": False})).verdict == "pass"


def test_an_earlier_result_stays_readable_after_its_case_ran_again(glm_server):
    first = glm_server.run(chat_case("So.</think>The first answer, which is long."))
    second = glm_server.run(chat_case("So.</think>Two."))
    assert "first answer" in "".join(first.trace().frame["written"]) and first.provenance()
    assert second.detail()["exchanges"][0]["body"]["choices"][0]["message"]["content"] == "Two."
    assert evalkit.compare(first, second).verdict == "pass"


def test_a_case_whose_own_option_is_dropped_is_unsupported():
    case = chat_case("So.</think>Hi.", options={"enable-prefix-caching": True}, expect={"content": "Other."})
    results = evalkit.run(case, "0.32.0")
    assert results.verdict == "unsupported" and "--enable-prefix-caching" in results.trials["reason"][0]


def test_on_a_deployment_a_failure_counts_only_if_it_is_known_to_have_the_cases_options(glm_server):
    case = chat_case("So.</think>Hi.", options={"seed": 1}, expect={"content": "Other."})
    assert evalkit.run(case, url=glm_server.base_url).verdict == "unsupported"
    assert evalkit.run(case, url=glm_server.base_url, options={"seed": 1}).verdict == "fail"


def test_a_resumed_run_keeps_a_deployments_results_only_while_it_is_the_same_server(tmp_path):
    def resumed(server):
        return evalkit.run("schema-with-tools", url=server.base_url, out=tmp_path, resume=True)

    with evalkit.serve("0.32.0", "glm", patches="schema-only-on-auto") as server:
        first, port = resumed(server), int(server.base_url.rpartition(":")[2])
        assert first.verdict == "pass" and resumed(server).trials["run"].equals(first.trials["run"])
    with evalkit.serve("0.32.0", "glm", port=port) as server:
        assert resumed(server).verdict == "fail"
