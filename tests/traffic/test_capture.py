"""The proxy. A fake server stands in only where the transport is what is tested."""

import contextlib
import json
import os
import re
import signal
import stat
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anthropic
import httpx2
import openai
import pytest
from support import EVALKIT, WEATHER, cli
from traffic_support import ASK, call_reply, chat_reply, logged, saved_log

import evalkit
from evalkit.sources.traffic.reading import Log

KEY, PATH = "canary7Zq81mW3nT7vB5xK2pL", "/v1/chat/completions"
EVENT = b'data: {"choices": [{"index": 0, "delta": {"content": "Hi"}}]}\n\n'


class Upstream(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append(self)
        self.send_response(200)
        self.send_header("X-Own", "kept")
        self.end_headers()
        if b'"stream"' not in self.body:
            self.wfile.write(json.dumps(chat_reply("Hi")).encode())
            return
        self.wfile.write(EVENT)
        self.server.was_held_back = not self.server.go_on.wait(30)
        self.wfile.write(EVENT + b"data: [DONE]\n\n")


@pytest.fixture
def upstream():
    with ThreadingHTTPServer(("127.0.0.1", 0), Upstream) as server:
        server.seen, server.go_on, server.url = [], threading.Event(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@contextlib.contextmanager
def started(*arguments):
    """The command, and the address that it prints."""
    command = [EVALKIT, *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"(http://\S+)/v1", process.stdout.readline())[1]
        finally:
            process.send_signal(signal.SIGINT)


def test_a_stream_is_passed_on_as_it_comes(upstream, tmp_path):
    with (
        evalkit.capture(upstream.url, tmp_path / "log.jsonl") as proxy,
        httpx2.stream("POST", proxy.base_url + PATH, json=ASK | {"stream": True}, trust_env=False) as reply,
    ):
        pieces = reply.iter_raw()
        assert next(pieces) == EVENT
        upstream.go_on.set()
        assert b"".join(pieces) == EVENT + b"data: [DONE]\n\n" and not upstream.was_held_back
    [entry] = Log(tmp_path / "log.jsonl", "glm")
    assert (entry.replies[0].content, entry.was_streamed) == ("HiHi", True)


def test_nothing_is_changed_and_no_credential_is_written(upstream, tmp_path):
    body = {"messages": [{"role": "user", "content": f"Å, the file says {KEY}"}], "user": "canary", "odd": "canary"}
    raw = json.dumps(body, indent=3, ensure_ascii=False).encode()
    headers = {"Authorization": f"Bearer {KEY}", "Cookie": "session=canary", "X-Other": "1"}
    with evalkit.capture(upstream.url, out := tmp_path / "log.jsonl") as proxy:
        reply = httpx2.post(f"{proxy.base_url}{PATH}?key=canary", content=raw, headers=headers, trust_env=False)
    [seen] = upstream.seen
    assert (seen.body, seen.path) == (raw, f"{PATH}?key=canary") and headers.items() <= dict(seen.headers).items()
    assert (reply.json(), reply.headers["X-Own"]) == (chat_reply("Hi"), "kept")
    assert "canary" not in out.read_text() and stat.S_IMODE(out.stat().st_mode) == 0o600


def test_a_kill_loses_no_finished_request(upstream, tmp_path):
    upstream.go_on.set()
    for _ in range(2):  # the second adds to the first
        with started("capture", "--url", upstream.url, "--out", tmp_path / "log.jsonl") as (process, url):
            with openai.OpenAI(base_url=f"{url}/v1", api_key="none") as client:
                for _ in range(10):
                    list(client.chat.completions.create(**ASK, stream=True))
                process.kill()
            process.wait()
    assert [each.replies[0].content for each in Log(tmp_path / "log.jsonl", "glm")] == ["HiHi"] * 20


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
def test_a_full_disk_ends_it_and_names_the_path(upstream):
    with started("capture", "--url", upstream.url, "--out", "/dev/full") as (process, url):
        assert httpx2.post(url + PATH, json=ASK, trust_env=False).status_code == 200
        assert process.wait(60) == 2 and "/dev/full: No space left" in process.stderr.read()


def test_another_file_is_not_added_to(upstream, tmp_path):
    done = cli("capture", "--url", upstream.url, "--port", 0, "--out", saved_log(tmp_path, logged("mine")))
    assert done.returncode == 2 and "something other than a capture" in done.stderr


@pytest.mark.e2e
def test_what_serve_captures_passes_when_it_is_run(tmp_path):
    played, out = saved_log(tmp_path, logged("a", ASK, call_reply(reasoning="Hm."))), tmp_path / "captured.jsonl"
    with started("serve", played, "--build", "0.32.0", "--model", "glm", "--capture", out) as (_, url):
        client, asked = openai.OpenAI(base_url=f"{url}/v1", api_key="none"), ASK | {"model": "glm"}
        client.chat.completions.create(**asked)
        tool = {"type": "function", **WEATHER["function"]}
        list(client.responses.create(model="glm", input=ASK["messages"], tools=[tool], stream=True))
        asked["tools"] = [{"name": "weather", "input_schema": tool["parameters"]}]
        list(anthropic.Anthropic(base_url=url, api_key="none").messages.create(**asked, max_tokens=99, stream=True))
        trials = evalkit.run(out, url=url, model="glm").trials
    assert set(trials["endpoint"]) == {"chat", "responses", "messages"} and set(trials["verdict"]) == {"pass"}
