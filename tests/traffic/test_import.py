"""Each kind of file gives the same case. No server starts."""

import base64
import gzip
import json
import shlex

import pytest
from support import cli
from traffic_support import ASK, call_reply, chat_reply, json_lines, logged, saved_log

import evalkit
from evalkit.sources.traffic.importing import import_logs

KEY = "sk-Zq81mW3nT7vB5xK2pL9dR4sY6hF0aC"
URL, REPLY = "https://llm.example.com/v1/chat/completions", call_reply(reasoning="Look it up.")
DELTAS = [
    {"reasoning": "Look it up."},
    {"tool_calls": [{"index": 0, "id": "c", "function": {"name": "weather", "arguments": '{"city": '}}]},
    {"tool_calls": [{"index": 0, "function": {"arguments": '"Oslo"}'}}]},
]
EVENTS = [{"choices": [{"delta": each}]} for each in DELTAS] + [{"choices": [{"finish_reason": "tool_calls"}]}]
STREAM = "".join(f"data: {json.dumps(event)}\n\n" for event in EVENTS) + "data: [DONE]\n\n"
CURL = f"curl -s {URL} \\\n  -H 'Authorization: Bearer {KEY}' \\\n  -d {shlex.quote(json.dumps(ASK, indent=1))}\n"


def har(content):
    headers = [{"name": "Authorization", "value": f"Bearer {KEY}"}]
    request = {"method": "POST", "url": f"{URL}?key={KEY}", "headers": headers, "postData": {"text": json.dumps(ASK)}}
    page = {"request": {"method": "GET", "url": "https://example.com/app.js"}, "response": {"status": 200}}
    entries = [page, {"request": request, "response": {"status": 200, "content": content}}]
    return json.dumps({"log": {"entries": entries}}, indent=2)


LITELLM = {
    "id": "a",
    "call_type": "acompletion",
    "model": "theirs",
    "messages": ASK["messages"],
    "model_parameters": {"tools": ASK["tools"], "extra_body": {}},
    "metadata": {"user_api_key": KEY},
    "response": REPLY,
    "status": "success",
}
BATCH_IN = {"custom_id": "a", "method": "POST", "url": "/v1/chat/completions", "body": ASK}
BATCH_OUT = {"id": "batch_req_1", "custom_id": "a", "response": {"status_code": 200, "body": REPLY}, "error": None}
FILES = {
    "gateway.jsonl": json_lines(logged("a", response=REPLY, headers={"authorization": KEY})),
    "own-keys.log": json_lines(*[{"ts": 1, "in": {"body": json.dumps(ASK)}, "out": {"payload": REPLY}}] * 2),
    "prefixed.jsonl": f"2026-01-05 INFO {json.dumps(logged('a', ASK | {'api_key': KEY}, REPLY))}\n",
    "streamed.jsonl": json_lines(logged("a", ASK | {"stream": True}, STREAM)),
    "chunks.jsonl": json_lines(logged("a", response=EVENTS)),
    "litellm.jsonl": json_lines(LITELLM),
    "batch.jsonl": json_lines(BATCH_OUT, BATCH_IN),
    "list.json": json.dumps([logged("a", response=REPLY)], indent=2),
    "list.jsonl": json.dumps([logged("a", response=REPLY)], indent=2),
    "page.har": har({"text": json.dumps(REPLY)}),
    "encoded.har": har({"text": base64.b64encode(STREAM.encode()).decode(), "encoding": "base64"}),
    "terminal.txt": f"$ {CURL}{json.dumps(REPLY)}\n",
    "capture.txt": CURL + STREAM,
    "here.sh": f"curl {URL} -d @- <<'EOF'\n{json.dumps(ASK)}\nEOF\n{STREAM}",
}


def imported(folder, *paths, **keys):
    result = import_logs(list(paths), "glm", folder / "cases", **keys)
    return result, evalkit.load_cases(folder / "cases")


@pytest.mark.parametrize("saved", ["plainly", "packed", "on windows"])
@pytest.mark.parametrize("name", FILES)
def test_the_logged_reply_becomes_the_script_and_the_expectation(tmp_path, name, saved):
    text = "\ufeff" + FILES[name].replace("\n", "\r\n") if saved == "on windows" else FILES[name]
    path = tmp_path / (f"{name}.gz" if saved == "packed" else name)
    path.write_bytes(gzip.compress(text.encode()) if saved == "packed" else text.encode())
    result, [case] = imported(tmp_path, path)
    calls = [{"name": "weather", "arguments": {"city": "Oslo"}}]
    assert case.request == {"messages": ASK["messages"], "tools": ASK["tools"]}
    assert case.as_document()["script"] == [{"reasoning": "Look it up.", "calls": calls}]
    assert case.expect.model_dump() == {"reasoning": "Look it up.", "content": None, "tool_calls": calls}
    assert not result.unreadable
    assert KEY not in (tmp_path / "cases" / f"{case.id}.yaml").read_text()


def test_a_batchs_two_files_are_joined(tmp_path):
    files = saved_log(tmp_path, BATCH_IN, name="in.jsonl"), saved_log(tmp_path, BATCH_OUT, name="out.jsonl")
    [case] = imported(tmp_path, *files)[1]
    assert (case.id, case.script[0].calls[0].name) == ("a", "weather")


def test_no_request_is_made_up_for_a_stream_alone(tmp_path):
    (tmp_path / "stream.sse").write_text(STREAM)
    with pytest.raises(evalkit.InputError, match="a reply whose request is not in the log"):
        imported(tmp_path, tmp_path / "stream.sse")


def test_raw_text_is_the_script(tmp_path):
    (tmp_path / "request.sh").write_text(CURL)
    [case] = imported(tmp_path, tmp_path / "request.sh", text="Hm.</think>It rains.")[1]
    assert case.script == ["Hm.</think>It rains."]


def test_a_reply_that_was_wrong_already_is_not_expected_again(tmp_path):
    [case] = imported(tmp_path, saved_log(tmp_path, logged("a", response=call_reply(arguments='{"city": 7}'))))[1]
    assert (case.expect.tool_calls, case.tags["logged_reply"]) == (None, "has a call that does not fit the tools")


def test_a_cut_reply_is_cut_at_the_same_text(tmp_path):
    cut = call_reply(finish="length", arguments='{"city": "Os')
    [case] = imported(tmp_path, saved_log(tmp_path, logged("a", ASK | {"max_tokens": 9}, cut)))[1]
    assert case.cut_after == "Os"


def test_a_bad_line_is_named_and_the_others_go_on(tmp_path):
    good = logged("good", response=chat_reply("Rain."))
    path = saved_log(tmp_path, '{"request": {"mess', good, '{"a":' * 5000, logged("odd", response={"x": 1}))
    done = cli("import", path, "--model", "glm", "--out", tmp_path / "cases")
    assert done.returncode == 0
    assert [f"line {number}:" in done.stderr for number in range(1, 5)] == [True, False, True, True]
    assert "3 records could not be read" in done.stdout
    assert [file.name for file in (tmp_path / "cases").iterdir()] == ["good.yaml"]


def test_a_packed_log_that_breaks_off_keeps_its_start(tmp_path):
    packed = gzip.compress(json_lines(*(logged(f"r{n}", response=chat_reply(f"{n}")) for n in range(60))).encode())
    (tmp_path / "log.jsonl.gz").write_bytes(packed[:-60])
    result, cases = imported(tmp_path, tmp_path / "log.jsonl.gz")
    assert cases and "breaks off" in result.unreadable[-1].why


def test_an_edited_case_is_not_overwritten(tmp_path):
    path = saved_log(tmp_path, logged("a", response=REPLY))
    imported(tmp_path, path)
    imported(tmp_path, path)
    edited = (file := tmp_path / "cases" / "a.yaml").read_text() + "title: Mine\n"
    file.write_text(edited)
    with pytest.raises(evalkit.InputError, match="would be lost"):
        imported(tmp_path, path)
    assert file.read_text() == edited


def test_a_curl_command_is_never_run(tmp_path):
    body = json.dumps({"prompt": f"$(touch {tmp_path}/ran)"}).replace('"', '\\"')
    (tmp_path / "request.sh").write_text(f'curl localhost:8000/v1/completions -d "{body}"; touch {tmp_path}/ran')
    [case] = imported(tmp_path, tmp_path / "request.sh")[1]
    assert case.request["prompt"].startswith("$(touch") and not (tmp_path / "ran").exists()
