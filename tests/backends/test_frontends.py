"""vLLM's Rust front end, beside the Python one."""

import json
import subprocess
import sys

import anthropic
import openai
import pytest
from support import WEATHER, chat_case, cli, verdicts

import evalkit

pytestmark = pytest.mark.e2e
BUILD = "0.36.0"
CALL = {"reasoning": "Look it up.", "calls": [{"name": "weather", "arguments": {"city": "Oslo"}}]}
ASKED = {"messages": [{"role": "user", "content": "Hello."}], "max_tokens": 200}


def case(script, request=None, **keys):
    return chat_case(script, request, model="qwen3-coder", **keys)


@pytest.fixture(scope="module")
def rust():
    with evalkit.serve(BUILD, "qwen3-coder", frontend="rust", play=case([CALL], {"tools": [WEATHER]})) as server:
        yield server


def test_rows_name_the_front_end_and_its_verdict_is_its_own(rust):
    results = rust.run(["integer-behind-ref", "qwen3-call-in-reasoning"]).where(control=False)
    assert set(results.trials["frontend"]) == {"rust"}
    assert [results.where(case=name).verdict for name in ("integer-behind-ref", "qwen3-call-in-reasoning")] == [
        "pass",
        "fail",
    ]


def test_deltas_come_in_the_groups_that_were_asked_for(rust):
    parts = ["Hm.</think>\n\n", "One two three", " four five", " six."]
    results = rust.run(case([parts], deltas="parts"))
    events = results.detail(stream=True)["exchanges"][0]["deltas"]
    texts = [choice["delta"].get("content") for event in events for choice in event["choices"]]
    assert [text for text in texts if text and text.strip()] == parts[1:]


def test_a_turn_bends_where_the_users_own_white_space_does_not(rust):
    request = {"response_format": {"type": "json_object"}}
    assert verdicts(rust.run(case(["Hm.</think>{}"], request))) == ["inconclusive"] * 2
    assert verdicts(rust.run(case(["Hm.</think>{}"], request, bends=True))) == ["pass"] * 2


def test_real_clients_are_played_to(rust):
    chat = openai.OpenAI(base_url=f"{rust.base_url}/v1", api_key="none").chat.completions
    [call] = chat.create(model="qwen3-coder", tools=[WEATHER], **ASKED).choices[0].message.tool_calls
    assert json.loads(call.function.arguments) == {"city": "Oslo"}
    tool = {"name": "weather", "input_schema": WEATHER["function"]["parameters"]}
    client = anthropic.Anthropic(base_url=rust.base_url, api_key="none")
    with client.messages.stream(model="qwen3-coder", tools=[tool], **ASKED) as stream:
        assert stream.get_final_message().content[-1].input == {"city": "Oslo"}


def test_by_its_address_it_still_follows_scripts(rust):
    trials = evalkit.run("qwen3-coder-call", url=rust.base_url).trials
    assert set(zip(trials["frontend"], trials["verdict"], strict=True)) == {("rust", "pass")}


def test_a_draft_names_the_front_end_and_its_repro_fails_there(rust, tmp_path):
    results = evalkit.sweep(
        {"builds": BUILD, "frontends": ["python", "rust"], "cases": "qwen3-call-in-reasoning"}, tmp_path
    )
    assert [results.where(frontend=name).verdict for name in ("python", "rust")] == ["pass", "fail"]
    issue = evalkit.write_issue(tmp_path, "qwen3-call-in-reasoning", shrink=False)
    assert "[Rust Frontend]" in issue.read_text() and "--frontend rust" in issue.read_text()
    assert issue.with_name("vllm-serve.sh").read_text().startswith("VLLM_USE_RUST_FRONTEND=1 vllm serve")
    assert subprocess.run([sys.executable, issue.with_name("repro.py"), "--base-url", rust.base_url]).returncode == 1


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("glm-answer", {"build": "0.19.0"}, "has no Rust front end"),
        ("glm-answer", {"build": "0.32.0", "patches": "schema-only-on-auto"}, "which this Rust server never runs"),
        ("glm-answer", {"build": BUILD, "options": {"tool-call-parser": "xlam"}}, "`xlam` is not registered"),
    ],
)
def test_what_it_lacks_is_unsupported(name, settings, cause):
    trials = evalkit.run(name, frontend="rust", **settings).trials
    assert set(trials["verdict"]) == {"unsupported"} and cause in trials["reason"].iloc[0]


@pytest.mark.slow
@pytest.mark.parametrize(("parser", "chosen"), [("qwen3_coder", "rust"), ("xlam", "python")])
def test_auto_is_what_the_build_would_choose(parser, chosen):
    results = evalkit.run("qwen3-coder-answer", BUILD, frontend="auto", options={"tool-call-parser": parser})
    assert set(results.trials["frontend"]) == {chosen}


@pytest.mark.slow
def test_a_hunt_says_which_front_end_is_right(tmp_path):
    options = [
        "--model",
        "qwen3.5",
        "--examples",
        120,
        "--without",
        "drafts",
        "--without",
        "guidance",
        "--no-first-bad",
    ]
    done = cli("hunt", "--build", BUILD, "--frontend", "rust", *options, "--out", tmp_path)
    assert "Rust is right" in done.stdout and "Likeliest place" not in done.stdout, done.stdout + done.stderr
