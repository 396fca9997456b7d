"""A real server's own log, against what its clients sent and got."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from support import WEATHER
from traffic_support import call_reply, chat_reply, logged, saved_log

import evalkit
from evalkit.sources.traffic.entries import Logged
from evalkit.sources.traffic.importing import import_logs
from evalkit.sources.traffic.reading import Log

pytestmark = pytest.mark.e2e
RELEASES = [f"0.{minor}.0" for minor in (19, 24, 27, 28, 30, 31, 34, 36)]
SERVERS = [
    ("0.32.0", "hermes"),
    *(pytest.param(build, "hermes", marks=pytest.mark.slow) for build in RELEASES),
    *(pytest.param("0.36.0", model, marks=pytest.mark.slow) for model in ("gpt-oss", "glm", "mistral")),
]
TOOL = WEATHER["function"]
SCHEMA = {"type": "json_schema", "json_schema": {"name": "place", "schema": TOOL["parameters"]}}


def user(words):
    return [{"role": "user", "content": words}]


def traffic():
    """Each request's path and body, and the reply that is played for it."""
    for stream in (False, True):
        chat = {"stream": stream, "max_tokens": 400}
        yield "chat/completions", chat | {"messages": user(f'It\'s "Å" {stream}')}, chat_reply("Line\n'two'.")
        yield "chat/completions", chat | {"messages": user(f"Call {stream}"), "tools": [WEATHER]}, call_reply()
        asked = chat | {"messages": user(f"Fit {stream}"), "response_format": SCHEMA}
        yield "chat/completions", asked, chat_reply('{"city": "Oslo"}')
        tools = [{"name": "weather", "input_schema": TOOL["parameters"]}]
        yield "messages", chat | {"messages": user(f"Use {stream}"), "tools": tools}, call_reply()
        asked = {"stream": stream, "input": f"Respond {stream}", "tools": [{"type": "function", **TOOL}]}
        yield "responses", asked, call_reply()
        yield "completions", chat | {"prompt": f"Once {stream}"}, chat_reply("upon a time")


def words_of(body):
    return body["messages"][-1]["content"] if "messages" in body else body.get("input") or body["prompt"]


@pytest.mark.parametrize(("build", "model"), SERVERS)
def test_every_request_is_read_rightly_or_named(tmp_path, build, model):
    sent = {words_of(body): (path, body, reply) for path, body, reply in traffic()}
    played = [logged(None, {"messages": user(words)}, reply) for words, (_, _, reply) in sent.items()]
    profile = {"id": model, "extends": model, "environment": {"VLLM_LOGGING_LEVEL": "DEBUG"}}
    (tmp_path / "model.json").write_text(json.dumps(profile))
    options = {"enable-log-requests": True, "enable-log-outputs": True}
    with evalkit.serve(
        build, tmp_path / "model.json", play=saved_log(tmp_path, *played), options=options, out=tmp_path / "out"
    ) as server:

        def send(number, request):
            headers = {"X-Request-Id": f"own-{number}"} if number % 5 == 0 else {}
            url, body = f"{server.base_url}/v1/{request[0]}", request[1] | {"model": server.model_name}
            httpx2.post(url, json=body, headers=headers, timeout=120, trust_env=False).raise_for_status()

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(send, range(len(sent)), sent.values()))
    [file] = (tmp_path / "out").rglob("server.log")
    entries = list(Log(file, model))
    read = [each for each in entries if isinstance(each, Logged)]
    has_bodies = build >= "0.31"
    assert (len(entries), len(read)) == (12, 12 if has_bodies else 4), [getattr(e, "why", "") for e in entries]
    for entry in read:
        path, body, _ = sent[words_of(entry.request)]
        assert entry.api.path == f"/{path}" and (entry.has_reply or entry.lacks or path != "chat/completions")
        assert all(entry.request[key] == body[key] for key in body.keys() - {"stream"})
    # vLLM does not log every reply, and not the markers in a stream of gpt-oss.
    assert sum(entry.has_reply for entry in read) >= (1 if not has_bodies else 6 if model == "gpt-oss" else 9)
    import_logs(file, model, tmp_path / "cases")
    trials = evalkit.run(tmp_path / "cases", build, model=model).trials
    # Before a call, 0.31 streams a blank message that its final response lacks.
    is_faulty = (build == "0.31.0") & (trials["endpoint"] == "responses") & trials["stream"]
    assert list(trials["verdict"]) == ["fail" if each else "pass" for each in is_faulty], set(trials["reason"])
    for entry in (each for each in read if each.has_reply):
        message = sent[words_of(entry.request)][2]["choices"][0]["message"]
        [case] = [c for c in evalkit.load_cases(tmp_path / "cases") if words_of(c.request) == words_of(entry.request)]
        for trial in trials[trials["case"] == case.id].itertuples():
            assert "Oslo" in str(trial.tool_calls) if "tool_calls" in message else message["content"] in trial.content
