import contextlib
import json

import pytest
from support import WEATHER, chat_case

import evalkit
from evalkit.core import Fault, Finding
from evalkit.core.cell import RunSettings
from evalkit.jobs.issue.shrinking import NotReproducedError, shrink_case
from evalkit.running.runner import Runner

PROSE = "This sentence is here to be long and has nothing at all to do with the fault in question. "


@pytest.fixture
def runner(glm_server):
    with contextlib.closing(Runner(glm_server._server, glm_server._cell, RunSettings())) as runner:
        yield runner


def tool(name):
    schema = {"type": "object", "properties": {"city": {"type": "string"}, "spare": {"type": "integer"}}}
    return {"type": "function", "function": {"name": name, "description": "Unneeded.", "parameters": schema}}


@pytest.mark.e2e
def test_all_that_is_beside_the_point_goes_and_the_point_stays(runner):
    """With no control and no second server, nothing vouches for a cut that could change the right answer."""
    talk = [{"role": role, "content": "Earlier."} for role in ("system", "user", "assistant")]
    request = {
        "messages": [*talk, {"role": "user", "content": PROSE * 30}],
        "tools": [tool("one"), tool("weather"), tool("two")],
        "temperature": 0.5,
    }
    script = f"{PROSE}weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call></think>"
    expect = {"tool_calls": [{"name": "weather", "arguments": {"city": "Oslo"}}]}
    (case,) = evalkit.load_cases(chat_case(script, request, expect=expect, deltas=[2]))
    shrunk = shrink_case(case, runner, seconds=3600)
    small = shrunk.case
    assert shrunk.complete and shrunk.tries < 25
    assert small.request["tools"] == [
        WEATHER
        | {
            "function": {
                "name": "weather",
                "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
            }
        }
    ]
    assert len(small.request["messages"]) == 1 and len(json.dumps(small.request["messages"])) < 130
    assert "temperature" not in small.request and small.deltas is None
    assert (
        len(small.script[0]) < len(script) - 30 and "<arg_value>Oslo</arg_value></tool_call></think>" in small.script[0]
    )
    assert shrunk.pairs["case"].whole.failed_checks == ["expect.tool_calls"]


@pytest.mark.e2e
def test_a_control_takes_the_same_cuts_and_stops_the_one_that_would_void_the_case(runner):
    request = {"tools": [WEATHER], "tool_choice": "auto"}
    call = "weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call>"
    expect = {"tool_calls": [{"name": "weather"}]}
    control = chat_case(f"</think><tool_call>{call}", request, id="control", expect=expect)
    (case,) = evalkit.load_cases(chat_case(f"{call}</think>", request, expect=expect, controls=[control]))
    shrunk = shrink_case(case, runner, seconds=3600)
    assert "tools" in shrunk.case.request and "tool_choice" not in shrunk.case.request
    assert shrunk.case.control_cases[0].request == shrunk.case.request
    assert [trial.verdict for trial in shrunk.pairs["control"]] == ["pass", "pass"]


@pytest.mark.e2e
def test_a_request_that_should_be_refused_is_left_whole(runner):
    (case,) = evalkit.load_cases(chat_case("Hi.", {"temperature": 1.5}, expect={"status": 400}))
    assert shrink_case(case, runner).case == case


@pytest.mark.e2e
def test_the_limit_on_tries_holds(runner):
    (case,) = evalkit.load_cases(
        chat_case("</think>No.", {"top_p": 1, "top_k": 1, "seed": 1}, expect={"content": "Yes."})
    )
    shrunk = shrink_case(case, runner, tries=1)
    assert (shrunk.tries, shrunk.complete, len(shrunk.case.request)) == (1, False, len(case.request) - 1)


@pytest.mark.e2e
def test_a_case_that_passes_cannot_be_shrunk(runner):
    with pytest.raises(NotReproducedError):
        shrink_case(evalkit.load_cases(chat_case("</think>Hi."))[0], runner)


def test_errors_are_one_fault_when_only_their_quotations_and_numbers_differ():
    def fault(error, subject="500"):
        return Finding("wrong", "status", subject, error=error, check="status").fault

    assert (
        fault('no key "a \\" b" at byte 10') == fault("no key 'c' at byte 2", "502") != fault("list index out of range")
    )
    assert Fault.parse(str(fault("x", "a | b"))).subject == "a | b"
