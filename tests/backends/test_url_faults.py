"""Faults of the network and of gateways, from a fake server. None may read as a verdict on the model."""

import contextlib
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import evalkit
from evalkit.core.errors import InputError
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats.case import Case
from evalkit.protocol.endpoints import ENDPOINTS
from evalkit.running.sending.client import Client
from evalkit.servers.backends.url import api_url

CASE = Case(
    id="hello", model="glm", request={"messages": [{"role": "user", "content": "Hi"}]}, expect={"content": "Hello"}
)
CHAT = ENDPOINTS["chat"]
USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def begin(self, status, kind="application/json", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def reply(self, status, body):
        self.begin(status)
        self.wfile.write(json.dumps(body).encode())

    def events(self, *events):
        self.begin(200, "text/event-stream")
        for event in events:
            self.wfile.write(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())

    def do_GET(self):
        self.reply(*self.server.pages.get(self.path, (404, {})))

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        self.server.behave(self)


class FakeServer(ThreadingHTTPServer):
    def handle_error(self, *arguments):
        """A client that has given up is what these tests are about."""


def answer(handler, text="Hello"):
    reply = {"id": "chatcmpl-1", "created": 1, "model": "glm", "usage": USAGE}
    choice, message = {"index": 0, "finish_reason": "stop"}, {"role": "assistant", "content": text}
    if handler.body["stream"]:
        handler.events(reply | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}, "[DONE]")
    else:
        handler.reply(200, reply | {"object": "chat.completion", "choices": [choice | {"message": message}]})


@pytest.fixture
def server(monkeypatch):
    for name in ("EVALKIT_API_KEY", "VLLM_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    with FakeServer(("127.0.0.1", 0), Handler) as fake:
        fake.requests, fake.pages, fake.behave = [], {}, answer
        fake.url = f"http://127.0.0.1:{fake.server_port}"
        threading.Thread(target=fake.serve_forever, args=(0.01,), daemon=True).start()
        yield fake
        fake.shutdown()


def outcomes(url, case=CASE, **settings):
    trials = evalkit.run(case, url=url, **settings).trials
    return list(zip(trials["verdict"], trials["reason"], strict=True))


def both(found, verdict, words=""):
    return len(found) == 2 and all(each == verdict and words in reason for each, reason in found)


def test_right_and_wrong_answers_are_verdicts(server):
    assert both(outcomes(server.url), "pass")
    server.behave = lambda handler: answer(handler, "Bye")
    assert both(outcomes(server.url), "fail", "Bye")


def break_off(handler):
    if handler.body["stream"]:  # all of the right answer, but no end
        handler.events({"choices": [{"delta": {"content": "Hello"}}]})
    else:
        handler.begin(200, Content_Length="1000")
        handler.wfile.write(b'{"choices": [')


def drip(handler):
    handler.begin(200, "text/event-stream")
    for _ in range(200):
        handler.wfile.write(b"\n")
        time.sleep(0.05)


def limit_in_the_body(handler):
    error = {"error": {"code": 429, "message": "slow down"}}
    handler.events(error) if handler.body["stream"] else handler.reply(200, error)


def login_page(handler):
    handler.begin(200, "text/html")
    handler.wfile.write(b"<html>Sign in</html>")


@pytest.mark.parametrize(
    ("behave", "fault"),
    [
        (lambda handler: handler.reply(429, {"error": {"message": "slow down"}}), "rate limited"),
        (limit_in_the_body, "rate limited"),
        (lambda handler: handler.reply(502, "Bad Gateway"), "gateway"),
        (lambda handler: handler.begin(303, Location="/elsewhere"), "gateway"),
        (lambda handler: handler.reply(504, {}), "timeout"),
        (lambda handler: time.sleep(3), "timeout"),
        (drip, "timeout"),
        (break_off, "dropped"),
        (lambda handler: None, "dropped"),
        (login_page, "malformed"),
        (lambda handler: handler.reply(200, {}), "malformed"),
    ],
)
def test_a_transport_fault_is_an_error_and_is_not_retried(server, behave, fault):
    server.behave = behave
    found = outcomes(server.url, timeout=0.5 if fault == "timeout" else 60)
    assert both(found, "error", fault), found
    assert len(server.requests) == 2


def own_client(url, timeout=60):
    """The client as it talks to a server of ours."""
    return contextlib.closing(Client(SimpleNamespace(is_ours=True, base_url=url, api_url=url, api_key="none"), timeout))


def break_off_a_chunk(handler):
    handler.begin(200, Transfer_Encoding="chunked")
    handler.wfile.write(b"ff\r\ndata: ")


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("behave", "fault"),
    [
        (answer, None),
        (lambda handler: time.sleep(3), "timeout"),
        (drip, "timeout"),
        (break_off, "dropped"),
        (break_off_a_chunk, "dropped"),
        (lambda handler: None, "dropped"),
        (login_page, "malformed"),
    ],
)
def test_the_client_of_our_own_server_names_the_same_faults(server, behave, fault, stream):
    server.behave = behave
    with own_client(server.url, timeout=0.5 if fault == "timeout" else 60) as client:
        assert client.send(CHAT, {"stream": stream}).transport == fault
    assert len(server.requests) == 1


def hang_up(handler):
    handler.close_connection = True


def answer_and_close(status):
    def behave(handler):
        body = json.dumps({"choices": [{"message": {"content": "Hello"}}]}).encode()
        handler.begin(status, Content_Length=str(len(body)))
        handler.wfile.write(body)

    return behave


@pytest.mark.parametrize(
    ("steps", "last_fault"), [([200, 200], None), ([500, 200], None), ([200, "drop"], "dropped"), (["drop", 200], None)]
)
def test_each_request_to_our_own_server_is_sent_once_on_a_connection_of_its_own(server, steps, last_fault):
    behaviours = iter([hang_up if step == "drop" else answer_and_close(step) for step in steps])
    server.behave = lambda handler: next(behaviours)(handler)
    with own_client(server.url) as client:
        assert [client.send(CHAT, {}).transport for _ in range(2)][-1] == last_fault
    assert len(server.requests) == len({request.client_address for request in server.requests}) == 2
    assert {request.headers["Connection"] for request in server.requests} == {"close"}


def test_a_deployment_that_goes_down_under_load_gets_no_request_again(server):
    def die(handler):
        server.pages["/health"] = (503, {})

    server.behave = die
    cases = [CASE.replace(id=f"case{n}", request={"messages": [{"content": str(n)}]}) for n in range(4)]
    assert {verdict for verdict, _ in outcomes(server.url, cases, concurrency=4)} == {"error"}
    assert len(server.requests) == len({json.dumps(request.body) for request in server.requests}) == 8


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(
            ('"completion_tokens": 1', f'"completion_tokens": {odd}')
            for odd in ["NaN", "1e999", "1.5", 2**70, '"9"', "[]"]
        ),
        ('"stop"', '{"a": 1}'),
        ('"stop"', "7"),
        ('"Hello"', '"\\ud83d"'),
        ('"Hello"', "[1]"),
        ('"Hello"', "[" * 600 + "]" * 600),
        ('"Hello"', "[" * 90_000),
        ('"usage"', '"metrics": {"speculative_decoding": {"acceptance_histogram": [NaN]}}, "other"'),
    ],
    ids=lambda text: text[:30],
)
def test_nothing_that_a_server_sends_makes_results_unreadable(server, tmp_path, old, new):
    def spoiled(handler):
        choice = {"delta" if handler.body["stream"] else "message": {"content": "Hello"}, "finish_reason": "stop"}
        text = json.dumps({"choices": [choice], "usage": USAGE}).replace(old, new)
        handler.events(text, "[DONE]") if handler.body["stream"] else (
            handler.begin(200),
            handler.wfile.write(text.encode()),
        )

    server.behave = spoiled
    verdicts = {verdict for verdict, _ in outcomes(server.url, out=tmp_path)}
    assert "pass" not in verdicts or "metrics" in new
    folder = ResultsFolder(tmp_path)
    assert len([json.dumps([row.exported(), folder.detail(row)], allow_nan=False) for row in folder.rows()]) == 2
    assert len(evalkit.load(tmp_path).trials) == 2 and not folder.damaged


def test_a_dead_server_is_an_error():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        url = f"http://127.0.0.1:{ours.getsockname()[1]}"
        assert both(outcomes(url), "error", "refused")
        with own_client(url) as client:
            assert client.send(CHAT, {}).transport == "unreachable"


def test_a_right_answer_from_a_server_that_then_dies_is_no_pass(server):
    def answer_and_die(handler):
        server.pages["/health"] = (503, {})
        answer(handler)

    server.behave = answer_and_die
    assert outcomes(server.url) == [
        ("error", "the server was down after the reply"),
        ("error", "the server is down since an earlier request"),
    ]


@pytest.mark.parametrize("key", ["a-key-of-some-length", "k3y!"])
def test_a_key_is_sent_but_never_stored_even_if_the_server_quotes_it(server, monkeypatch, tmp_path, capsys, key):
    monkeypatch.setenv("EVALKIT_API_KEY", f" {key}\n")
    server.behave = lambda handler: handler.reply(
        401, {"error": {"message": f"bad {handler.headers['Authorization']}"}}
    )
    results = evalkit.run(CASE, url=server.url, out=tmp_path)
    assert results.verdict == "error"
    assert "unauthorized" in results.trials["reason"][0]
    assert server.requests[0].headers["Authorization"] == f"Bearer {key}"
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert key not in stored.decode(errors="replace") + results.trials.to_json() + "".join(capsys.readouterr())


def test_a_refused_key_is_named_before_any_case_is_sent(server, monkeypatch):
    server.pages["/v1/models"] = (401, {})
    assert both(outcomes(server.url), "error", "needs a key")
    monkeypatch.setenv("VLLM_API_KEY", "not-the-right-one")
    assert both(outcomes(server.url), "error", "refuses the key in VLLM_API_KEY")
    monkeypatch.setenv("VLLM_API_KEY", "two\nlines")
    assert both(outcomes(server.url), "error", "VLLM_API_KEY holds a character")
    assert not server.requests


def test_a_case_that_kills_engines_is_sent_only_by_flag(server):
    deadly = CASE.replace(kills_engine=True)
    assert both(outcomes(server.url, deadly), "unsupported", "--allow-crashes")
    assert not server.requests
    assert both(outcomes(server.url, deadly, allow_crashes=True), "pass")


def test_a_control_that_kills_engines_is_not_sent_either(server):
    found = outcomes(server.url, CASE.replace(controls=[CASE.replace(id="deadly", kills_engine=True)]))
    assert {verdict for verdict, _ in found} == {"unsupported", "inconclusive"}
    assert len(server.requests) == 2


def test_one_of_several_models_is_never_guessed(server):
    server.pages["/v1/models"] = (200, {"data": [{"id": "one"}, {"id": "two"}]})
    assert both(outcomes(server.url), "error", "--served-model")
    outcomes(server.url, served_model="two")
    server.pages["/v1/models"] = (200, {"data": [{"id": "name", "root": "same"}, {"id": "alias", "root": "same"}]})
    outcomes(server.url)
    assert [each.body["model"] for each in server.requests] == ["two", "two", "name", "name"]


@pytest.mark.parametrize(
    ("given", "path"),
    [
        ("/", "/v1"),
        ("/v1/", "/v1"),
        ("/v1/chat/completions", "/v1"),
        ("/team", "/team/v1"),
        ("/api/v4", "/api/v4"),
        ("/v1beta/openai/", "/v1beta/openai"),
        ("/v2/endpoint/openai/v1", "/v2/endpoint/openai/v1"),
    ],
)
def test_addresses_as_people_paste_them(server, given, path):
    assert both(outcomes(server.url + given), "pass")
    assert server.requests[0].path == f"{path}/chat/completions"


@pytest.mark.parametrize("address", ["http://127.0.0.1:port", "http://127.0.0.1:99999", "http://127.0.0.1/v1?a=b"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(InputError, match="url: "):
        api_url(address)


def test_what_is_meant_for_openai_goes_to_no_other_server(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "canary-0123456789")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: canary-0123456789\nAuthorization: canary-0123456789")
    assert both(outcomes(server.url), "pass")
    assert not any("canary" in str(each.headers) for each in server.requests)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    outcomes(server.url)
    assert server.requests[-1].headers["Authorization"] == "Bearer canary-0123456789"
