"""Whole tool loops of real clients, against a real vLLM that plays a log."""

import json

import anthropic
import openai
import pytest
from support import WEATHER, cli
from traffic_support import ASK, call_reply, chat_reply, logged, saved_log

import evalkit

pytestmark = pytest.mark.e2e
QUESTION, ANSWER = ASK["messages"][0]["content"], "It rains in Oslo."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    called = call_reply(reasoning="Look it up.")
    result = {"role": "tool", "tool_call_id": "call_1", "content": "rain"}
    after = ASK | {"messages": [*ASK["messages"], called["choices"][0]["message"], result]}
    lines = logged("call", ASK, called), logged("answer", after, chat_reply(ANSWER, reasoning="So."))
    other = ASK | {"messages": [{"role": "user", "content": "And Lima?"}]}
    later = other | {"messages": [*other["messages"], *after["messages"][1:]]}
    lines += logged("other call", other, called), logged("other answer", later, chat_reply("Fog.", reasoning="So."))
    with evalkit.serve("0.32.0", "glm", play=saved_log(tmp_path_factory.mktemp("log"), *lines)) as server:
        yield server


@pytest.fixture
def client(server):
    return openai.OpenAI(base_url=f"{server.base_url}/v1", api_key="none")


@pytest.mark.parametrize("stream", [False, True])
def test_openai_chat(client, stream):
    def reply(messages):
        asked = {"model": "glm", "messages": messages, "tools": [WEATHER]}
        if not stream:
            return client.chat.completions.create(**asked).choices[0].message
        state = openai.lib.streaming.chat.ChatCompletionStreamState()
        for chunk in client.chat.completions.create(**asked, stream=True):
            state.handle_chunk(chunk)
        return state.get_final_completion().choices[0].message

    first = reply(ASK["messages"])
    [call] = first.tool_calls
    assert (call.function.name, json.loads(call.function.arguments)) == ("weather", {"city": "Oslo"})
    result = {"role": "tool", "tool_call_id": call.id, "content": "anything"}
    assert reply([*ASK["messages"], first.model_dump(exclude_none=True), result]).content.strip() == ANSWER


def test_openai_responses_by_previous_id(client):
    asked = {"model": "glm", "tools": [{"type": "function"} | WEATHER["function"]]}
    first = client.responses.create(input="Words that the log lacks.", **asked)
    result = {"type": "function_call_output", "call_id": first.output[-1].call_id, "output": "rain"}
    assert client.responses.create(input=[result], previous_response_id=first.id, **asked).output_text.strip() == ANSWER


def test_two_conversations_by_previous_id_keep_their_own_replies(client):
    asked = {"model": "glm", "tools": [{"type": "function"} | WEATHER["function"]]}
    firsts = [client.responses.create(input=words, **asked) for words in (QUESTION, "And Lima?")]
    for first, answer in zip(firsts, (ANSWER, "Fog."), strict=True):
        result = {"type": "function_call_output", "call_id": first.output[-1].call_id, "output": "rain"}
        reply = client.responses.create(input=[result], previous_response_id=first.id, **asked)
        assert reply.output_text.strip() == answer


def test_anthropics_tool_runner(server):
    cities = []

    @anthropic.beta_tool
    def weather(city: str) -> str:
        """Gives the weather."""
        cities.append(city)
        return "rain"

    client = anthropic.Anthropic(base_url=server.base_url, api_key="none")
    runner = client.beta.messages.tool_runner(model="glm", max_tokens=200, messages=ASK["messages"], tools=[weather])
    assert (runner.until_done().content[-1].text.strip(), cities) == (ANSWER, ["Oslo"])


@pytest.mark.parametrize("api", ["OpenAIChatCompletionsModel", "OpenAIResponsesModel"])
def test_the_agents_sdk(server, api):
    agents, cities = pytest.importorskip("agents"), []  # it cannot be installed beside the lowest versions

    @agents.function_tool
    def weather(city: str) -> str:
        cities.append(city)
        return "rain"

    agents.set_tracing_disabled(True)  # or it would upload the run
    model = getattr(agents, api)("glm", openai.AsyncOpenAI(base_url=f"{server.base_url}/v1", api_key="none"))
    result = agents.Runner.run_sync(agents.Agent(name="forecaster", model=model, tools=[weather]), QUESTION)
    assert (result.final_output.strip(), cities) == (ANSWER, ["Oslo"])


def test_a_schema_that_the_log_never_had_is_met(client):
    schema = {"type": "object", "properties": {"rain": {"type": "boolean"}}, "required": ["rain"]}
    wanted = {"type": "json_schema", "json_schema": {"name": "forecast", "schema": schema}}
    reply = client.chat.completions.create(model="glm", messages=ASK["messages"], response_format=wanted)
    assert set(json.loads(reply.choices[0].message.content)) == {"rain"}


def test_a_bad_body_is_refused_by_vllm_and_a_case_keeps_its_own_script(client, server):
    with pytest.raises(openai.BadRequestError):
        client.chat.completions.create(model="glm", messages=7)
    assert server.run("glm-answer").verdict == "pass"


def test_real_weights_cannot_play():
    done = cli("serve", "glm-answer", "--build", "0.32.0", "--model", "smollm2", "--backend", "cpu", "--dry-run")
    assert done.returncode == 2 and "follows no script" in done.stderr
