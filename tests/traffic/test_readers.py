"""Each reader, on what its software really wrote and on logs that mislead. No server starts."""

import gzip
import itertools
import json
import shlex
import tracemalloc
from pathlib import Path

import pytest
from support import cli
from traffic_support import ASK, call_reply, chat_reply, json_lines, logged, saved_log

import evalkit
from evalkit.sources.traffic.entries import LeftOut, Logged
from evalkit.sources.traffic.reading import Log

LOGS = Path(__file__).parent / "logs"
ALL, OF_OPENAI = range(6), (0, 1, 2, 3, 5)
# For each file: its reader, the requests that it holds, and whether its format holds all of a request.
REAL = {
    "vllm.log.gz": ("vLLM's request log", ALL, True),
    "litellm-spend.jsonl.gz": ("LiteLLM's spend logs", ALL, True),
    "mitm.flow": ("mitmproxy's flows", ALL, True),
    "mitm.har": ("a HAR file", ALL, True),
    "nginx.jsonl": ("an nginx access log", ALL, True),
    "envoy.jsonl": ("an Envoy access log", ALL, True),
    "litellm-standard.jsonl.gz": ("LiteLLM's standard payload", ALL, False),
    "openinference.otlp.jsonl": ("OpenInference spans", OF_OPENAI, False),
    "genai.otlp.jsonl": ("OpenTelemetry GenAI spans", range(4), False),
    "langfuse.jsonl": ("a Langfuse export", OF_OPENAI, False),
}


def read(*paths, **fields):
    return list(Log(paths, "hermes", fields))


def requests(*paths, **fields):
    return [each for each in read(*paths, **fields) if isinstance(each, Logged)]


def gist(reply):
    return (reply.content or "").strip(), [(call.name, json.loads(call.arguments)) for call in reply.tool_calls]


def asked(text):
    return {"model": "m", "messages": [{"role": "user", "content": text}]}


def pairs(*paths):
    return {each.request["messages"][0]["content"]: [r.content for r in each.replies] for each in requests(*paths)}


@pytest.mark.parametrize("name", REAL)
def test_a_real_log_gives_the_truth_or_says_what_it_lacks(name):
    reader, held, is_whole = REAL[name]
    truth, log = requests(LOGS / "truth.jsonl"), Log(LOGS / name, "hermes")
    entries = [each for each in log if not (isinstance(each, LeftOut) and each.kind == "other")]
    assert log.notes()[0].startswith(f"Read as {reader} (")
    for entry, true in zip(entries, (truth[number] for number in held), strict=True):
        assert (entry.endpoint, bool(entry.lacks)) == (true.endpoint, not is_whole)
        assert entry.api.said(entry.request)[-1].text == true.api.said(true.request)[-1].text
        assert all(gist(reply) == gist(true.replies[0]) for reply in entry.replies)
        assert (true.replies[0].reasoning or "").strip() in (entry.text or true.replies[0].reasoning or "")
        if is_whole:
            assert {"tool_choice": "auto"} | entry.request == {"tool_choice": "auto"} | true.request
            assert entry.has_reply == (name != "nginx.jsonl")


@pytest.mark.parametrize("name", [*REAL, "truth.jsonl", "flat.jsonl"])
def test_no_key_cookie_address_or_user_reaches_a_case(tmp_path, name):
    from evalkit.sources.traffic.importing import import_logs

    import_logs(LOGS / name, "hermes", tmp_path)
    written = "".join(file.read_text() for file in tmp_path.iterdir()).lower()
    assert written and "canary" not in written and "203.0.113" not in written


def test_what_was_dropped_is_named(tmp_path):
    done = cli("import", LOGS / "flat.jsonl", "--model", "hermes", "--out", tmp_path)
    assert "cookie, client_ip and tenant_token" in done.stdout + done.stderr
    assert list(evalkit.load_cases(tmp_path)[0].request) == ["messages"]


def test_a_replys_text_is_never_the_envelope():
    found = [(each.status, each.replies[0].content) for each in read(LOGS / "payloads.jsonl")]
    assert found == [(None, '{"method": "GET"}'), (None, '{"status": 400}'), (None, "data: one\n\ndata: two")]


def test_a_text_that_litellm_cut_is_not_replayed(tmp_path):
    row = json.loads(gzip.decompress((LOGS / "litellm-spend.jsonl.gz").read_bytes()).splitlines()[0])
    row["proxy_server_request"] = json.dumps(asked("Once... (litellm_truncated skipped 900 chars) ...after"))
    [entry] = read(saved_log(tmp_path, row))
    assert "MAX_STRING_LENGTH_PROMPT_IN_DB" in entry.why


def test_an_anthropic_batch(tmp_path):
    message = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "Hi."}]}
    refusal = {"type": "errored", "error": {"type": "error", "error": {"type": "invalid_request_error"}}}
    sent = [{"custom_id": name, "params": asked(name) | {"max_tokens": 9}} for name in "ab"]
    (tmp_path / "batch.json").write_text(json.dumps({"requests": sent}))
    came = (
        {"custom_id": "b", "result": refusal},
        {"custom_id": "a", "result": {"type": "succeeded", "message": message}},
    )
    found = {each.own_id: each for each in read(tmp_path / "batch.json", saved_log(tmp_path, *came))}
    assert (found["a"].endpoint, found["a"].replies[0].content, found["b"].was_refused) == ("messages", "Hi.", True)


def test_curls_options_may_come_in_any_order(tmp_path):
    parts = ["-sSH 'X-Next: /v1/embeddings'", f"--data-raw {shlex.quote(json.dumps(asked('Hi')))}", "-o out/file"]
    for words in itertools.permutations([*parts, "-XPOST", "localhost:8000/v1/messages"]):
        (tmp_path / "request.sh").write_text(f"curl {' '.join(words)}\n")
        [entry] = read(tmp_path / "request.sh")
        assert (entry.endpoint, entry.request) == ("messages", {"messages": asked("Hi")["messages"]})


def test_a_record_with_two_requests_needs_its_fields_named(tmp_path):
    path = saved_log(tmp_path, {"came": asked("A"), "sent": {"on": asked("B")}, "said": {"text": "Fine."}})
    assert "--field request=came or --field request=sent.on" in read(path)[0].why
    [entry] = read(path, request="sent.on", response="said.text")
    assert (entry.request["messages"][0]["content"], entry.replies[0].content) == ("B", "Fine.")


@pytest.mark.parametrize("content", [b"\x89PNG\r\n" + bytes(range(256)), b"A plain note.\n" * 20, b'{"a": 1}\n' * 20])
def test_a_file_of_an_unknown_kind_says_how_to_go_on(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    done = cli("import", tmp_path / "file", "--model", "glm", "--out", tmp_path / "cases")
    assert done.returncode == 2 and "--field" in done.stderr and "evalkit capture" in done.stderr


def test_folders_within_a_folder_are_read(tmp_path):
    (deep := tmp_path / "2026" / "12").mkdir(parents=True)
    (deep / "back").symlink_to(tmp_path)
    for folder in (tmp_path, deep):
        saved_log(folder, logged(folder.name))
    assert len(requests(tmp_path)) == 2


def test_a_missing_reply_unpairs_no_other(tmp_path):
    path = saved_log(tmp_path, asked("1"), chat_reply("one"), asked("2"), asked("3"), chat_reply("three"))
    assert pairs(path) == {"1": ["one"], "2": [], "3": ["three"]}


def test_replies_that_overlap_are_given_to_no_request(tmp_path):
    path = saved_log(tmp_path, asked("1"), asked("2"), chat_reply("one"), chat_reply("two"))
    assert pairs(path) == {"1": [], "2": []}


def test_kept_turns_are_put_back_from_the_log(tmp_path):
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hello."}]}
    reply = {"object": "response", "id": "resp_1", "status": "completed", "output": [said]}
    later = [{"input": "And?", "previous_response_id": name} for name in ("resp_1", "resp_gone")]
    records = [logged(None, body, path="/v1/responses") for body in later]
    _, whole, cut = read(saved_log(tmp_path, logged("a", {"input": "Hi"}, reply, "/v1/responses"), *records))
    assert [each.text for each in whole.api.said(whole.request)] == ["Hi", "Hello.", "And?"]
    assert not whole.lacks and "previous_response_id" in cut.lacks[0]


def test_a_small_gzip_of_junk_is_given_up_early(tmp_path):
    (tmp_path / "junk.jsonl.gz").write_bytes(gzip.compress(json_lines(logged("a")).encode() + b"x\n" * 20_000_000, 1))
    tracemalloc.start()
    entries = read(tmp_path / "junk.jsonl.gz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(entries) < 1100 and peak < 50e6 and "the rest of the file was not" in entries[-1].why


def test_a_request_of_another_endpoint_is_counted_apart(tmp_path):
    others = logged("e", {"input": "Hi"}, path="/v1/embeddings"), {"method": "GET", "path": "/health", "status": 200}
    entries = read(saved_log(tmp_path, *others, logged("a", ASK, call_reply())))
    assert [getattr(each, "kind", "request") for each in entries] == ["other", "other", "request"]
