"""repro.py against real servers: 1 while the fault is there, 0 when it is gone, and neither when it cannot tell."""

import ast
import http.server
import json
import re
import socket
import threading

import pytest
from report_support import run_into, run_repro
from support import WEATHER, WEATHER_CALL, chat_case

import evalkit
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats.catalog import catalog_files
from evalkit.jobs.issue.evidence import CaseHistory
from evalkit.jobs.issue.repro.claims import claim_of
from evalkit.jobs.issue.repro.script import repro_script
from evalkit.servers.worker.settings import REQUEST_KEY

pytestmark = pytest.mark.e2e

TOOLS = {"tools": [WEATHER]}
WRONG, RIGHT = "Hm.</think>Wrong.", "Hm.</think>Right."
EXPECT = {"content": "Right."}
HI = [{"role": "user", "content": "Hi."}]
MESSAGES_TOOL = {"name": "weather", "input_schema": WEATHER["function"]["parameters"]}
# No one line says what is wrong with these, so their scripts call evalkit.
BY_EVALKIT = {"constraint-grammar", "too_loose", "too_tight", "expect.fields", "expect.content-choices"}


def completion(constraint, wrong, right):
    request = {"prompt": "Say.", "max_tokens": 40, "structured_outputs": constraint}
    return {"id": "case", "model": "glm", "endpoint": "completions", "request": request, "script": wrong}, wrong, right


def on_endpoint(endpoint, request):
    return chat_case(WRONG, endpoint=endpoint, expect=EXPECT) | {"request": request}, "Wrong.", "Right."


def calling(endpoint, request):
    expect = {"tool_calls": [{"name": "weather", "arguments": {"city": "Rome"}}]}
    return (
        chat_case(f"Hm.</think>{WEATHER_CALL}", endpoint=endpoint, expect=expect) | {"request": request},
        "Oslo",
        "Rome",
    )


def schema_test(schema, value, valid):
    request = {"structured_outputs": {"json": schema}}
    return chat_case([{"content": value}], request, schema_test={"valid": valid})


def repro_for(folder, case="case"):
    history = CaseHistory(ResultsFolder(folder), case)
    path = folder / f"{case}.py"
    run = history.run(history.failing_cell(None, None))
    path.write_text(repro_script(run, claim_of(run, None), run.case.as_document()), encoding="utf-8")
    return path


def split(source):
    """The lines that hold the request, and the others."""
    data = [
        each for each in ast.parse(source).body if isinstance(each, ast.Assign) and ast.unparse(each.targets).isupper()
    ]
    lines = source.splitlines(keepends=True)
    return "".join(lines[: data[-1].end_lineno]), "".join(lines[data[-1].end_lineno :]), data[0].lineno - 1


# Each is a case that fails the check, and an edit to repro.py after which nothing is wrong.
FAULTS = {
    "status": (chat_case(RIGHT, {"temperature": -1}), "'temperature': -1", "'temperature': 1"),
    "status-accepted": (chat_case(RIGHT, {"top_p": 1}, expect={"status": 400}), "'top_p': 1", "'top_p': 7"),
    "constraint-json": completion({"json": {"type": "array", "maxItems": 1}}, "[1, 2]", "[1]"),
    "constraint-unusual": completion({"json": {"type": "integer", "multipleOf": 500}}, "1234", "1500"),
    "constraint-regex": completion({"regex": "[0-9]+"}, "twelve", "12"),
    "constraint-choice": completion({"choice": ["yes", "no"]}, "maybe", "yes"),
    "constraint-grammar": completion({"grammar": 'root ::= "a"+ [0-9]'}, "aaab", "aa7"),
    "markers": (chat_case("Hm.</think>A <arg_key> here."), "A <arg_key> here", "Nothing here"),
    "arguments": (
        chat_case("Hm.</think><tool_call>weather</tool_call>", TOOLS),
        "<tool_call>weather</tool_call>",
        WEATHER_CALL,
    ),
    "tool_choice": (chat_case("No call.", TOOLS | {"tool_choice": "required"}), "No call.", f"</think>{WEATHER_CALL}"),
    "finish_reason": (chat_case(RIGHT, {"max_tokens": 2}, expect={"finish_reason": "stop"}), "s': 2", "s': 99"),
    "budget": (
        chat_case(
            f"Hm.</think>{WEATHER_CALL}",
            TOOLS,
            loop={"max_turns": 2, "turns": [{"script": f"On.</think>{WEATHER_CALL}"}]},
        ),
        f"On.</think>{WEATHER_CALL}",
        RIGHT,
    ),
    "too_loose": (schema_test({"type": "array"}, "[1]", valid=False), "[1]", "true"),
    "too_tight": (schema_test({"type": "array"}, "true", valid=True), "'true'", "'[1]'"),
    "expect.tool_calls": (
        chat_case(
            f"Hm.</think>{WEATHER_CALL}",
            TOOLS,
            expect={"tool_calls": [{"name": "weather", "arguments": {"city": "Rome"}}]},
        ),
        "Oslo",
        "Rome",
    ),
    "expect.prompt": (chat_case(RIGHT, expect={"prompt": {"excludes": "Hello"}}), "'Hello.'", "'Hi.'"),
    "expect.fields": (chat_case(WRONG, expect={"fields": {"choices.0.message.content": "Right."}}), "Wrong.", "Right."),
    "expect.content-step": (
        chat_case(RIGHT, steps=[{"user": "So?", "script": WRONG, "expect": EXPECT}]),
        "Wrong.",
        "Right.",
    ),
    "expect.content-choices": (chat_case(WRONG, {"n": 2}, expect=EXPECT), "Wrong.", "Right."),
    "expect.reasoning": (chat_case(WRONG, expect={"reasoning": {"matches": "^So"}}), "Hm.", "So."),
    "expect.content-responses": on_endpoint("responses", {"input": "Hello.", "max_output_tokens": 40}),
    "expect.content-messages": on_endpoint(
        "messages", {"messages": [{"role": "user", "content": "Hi."}], "max_tokens": 40}
    ),
    "expect.tool_calls-responses": calling(
        "responses", {"input": "Hi.", "tools": [{"type": "function", **WEATHER["function"]}]}
    ),
    "expect.tool_calls-messages": calling("messages", {"messages": HI, "max_tokens": 60, "tools": [MESSAGES_TOOL]}),
    "expect.content-stored": (
        chat_case(
            RIGHT,
            endpoint="responses",
            steps=[{"continues": "previous_response_id", "user": "So?", "script": WRONG, "expect": EXPECT}],
        )
        | {"request": {"input": "Hi."}},
        "Wrong.",
        "Right.",
    ),
    "expect.content-padded": (chat_case(WRONG, expect=EXPECT, prompt_tokens=3000), "Wrong.", "Right."),
}


@pytest.mark.parametrize("name", FAULTS)
def test_it_asserts_what_was_wrong_in_sixty_lines(glm_server, tmp_path, name):
    case, wrong, right = FAULTS[name]
    script = repro_for(run_into(glm_server, tmp_path, case))
    data, rest, heading = split(source := script.read_text())
    assert heading + rest.count("\n") <= 60 and rest.count("assert ") == 1
    assert ("import evalkit" in source) == (name in BY_EVALKIT)
    packages = name in BY_EVALKIT or "jsonschema" in source
    # A stream is read by other lines than a plain reply.
    for mode in ("False", "True") if name.endswith(("responses", "messages", "calls", "reasoning")) else ("False",):
        rest = rest.replace("stream=False", f"stream={mode}")
        for text, status in [(data, 1), (data.replace(wrong, right), 0)]:
            script.write_text(text + rest)
            done = run_repro(script, glm_server.base_url + "/v1/" * (not status), packages=packages)
            assert done.returncode == status, done.stdout + done.stderr + script.read_text()


def test_it_shows_a_fault_that_only_a_stream_has(glm_server, tmp_path):
    case = evalkit.load_cases("tool-call-in-reasoning-prose-after")[0].replace(id="case", controls=[], expect={})
    done = run_repro(repro_for(run_into(glm_server, tmp_path, case)), glm_server.base_url)
    assert (done.returncode, "is streamed as" in done.stdout) == (1, True), done.stdout + done.stderr


def test_it_shows_one_fault_of_the_protocol_and_overlooks_the_other_known_ones(glm_server, tmp_path):
    (case,) = evalkit.load_cases("responses-cut-ends-as-completed")
    script = repro_for(run_into(glm_server, tmp_path, case), case.id)
    there = run_repro(script, glm_server.base_url, packages=True)
    assert (there.returncode, "response.completed" in there.stdout) == (1, True), there.stdout + there.stderr
    assert run_repro(script, glm_server.base_url).returncode == 2
    script.write_text(re.sub(r"'max_output_tokens': \d+", "'max_output_tokens': 200", script.read_text()))
    gone = run_repro(script, glm_server.base_url, packages=True)
    assert gone.returncode == 0, gone.stdout + gone.stderr


@pytest.fixture(scope="module")
def source(glm_server, tmp_path_factory):
    case = chat_case(WRONG, expect=EXPECT)
    return repro_for(run_into(glm_server, tmp_path_factory.mktemp("repro"), case)).read_text()


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        ("'max_tokens': 200", "'max_tokens': -5", 125, "status 400"),
        ("'max_tokens': 200", "'response_format': {'type': 'json_object'}", 125, "no way on"),
        ("default='glm'", "default='hermes'", 125, "status 404"),
        ("'Hm.</think>Wrong.'", "[{'tokens': [100000000]}]", 125, "the worker failed"),
    ],
)
def test_it_cannot_tell_on_a_real_server(glm_server, tmp_path, source, old, new, status, said):
    (script := tmp_path / "repro.py").write_text(source.replace(old, new))
    done = run_repro(script, glm_server.base_url)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stdout + done.stderr


@pytest.mark.parametrize(("status", "body", "exit_status"), [(404, "{}", 125), (502, "<html>", 125), (200, "{", 125)])
def test_it_cannot_tell_where_no_script_is_followed(tmp_path, source, status, body, exit_status):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    (script := tmp_path / "repro.py").write_text(source)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        done = run_repro(script, f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
    assert done.returncode == exit_status, done.stdout + done.stderr


def test_it_cannot_tell_without_a_server(tmp_path, source):
    (script := tmp_path / "repro.py").write_text(source)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert run_repro(script, f"http://127.0.0.1:{unused.getsockname()[1]}").returncode == 2
    assert run_repro(script, "nonsense").returncode == 2


def lines_sent(results, case):
    told = results.detail(case)["exchanges"][0]["request"].get("vllm_xargs", {}).get(REQUEST_KEY, "{}")
    return len(json.loads(told).get("script", []))


@pytest.mark.slow
@pytest.mark.parametrize("model", ["glm", "gpt-oss", "qwen3-coder", "llama3"])
def test_it_agrees_with_evalkit_on_the_catalog(tmp_path, model):
    """Each failure on an old build, engine deaths among them, on that build and on a new one."""
    cases = [case for case in evalkit.load_cases(list(catalog_files("cases"))) if case.model == model]
    cases = [case for case in cases if not (case.options or case.spec or case.needs_weights or case.loop)]
    scripts = {}
    with evalkit.serve("0.19.0", model, out=tmp_path) as server:
        old = server.run(cases)
        trials = old.trials
        for name in trials.loc[trials["verdict"] == "fail", "case"].unique():
            scripts[name] = repro_for(tmp_path, name), ", ".join(trials.loc[trials["case"] == name, "failed_checks"])
            done = run_repro(scripts[name][0], server.base_url, packages=True)
            assert done.returncode == 1, (name, done.stdout + done.stderr)
            if "alive" in scripts[name][1]:
                server._server.restart()
    assert scripts
    with evalkit.serve("0.32.0", model) as server:
        results = server.run([case for case in cases if case.id in scripts])
        for name, (script, before) in scripts.items():
            now = results.where(case=name).trials
            still = set(", ".join(now["failed_checks"]).split(", ")) & set(before.split(", ")) - {""}
            allowed = (
                {1}
                if still >= set(before.split(", ")) - {""}
                else {0, 1}
                if still
                else {0}
                if set(now["verdict"]) == {"pass"}
                else {0, 125}
            )
            if allowed == {0} and lines_sent(results, name) < lines_sent(old, name):
                allowed = {125}  # evalkit got past a dead end with a second request, and the script sends only one
            done = run_repro(script, server.base_url, packages=True)
            assert done.returncode in allowed, (name, done.stdout + done.stderr)
