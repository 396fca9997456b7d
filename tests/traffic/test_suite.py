import json

import pytest

import evalkit

CHAT = {"messages": [{"role": "user", "content": "Hello.\u2028"}]}
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}, "days": {"type": "integer", "minimum": 2}}}
TOOLS = [{"type": "function", "function": {"name": "forecast", "parameters": SCHEMA}}]


def saved(folder, *lines, end="\n", start=""):
    path = folder / "traffic.jsonl"
    text = end.join(line if isinstance(line, str) else json.dumps(line, ensure_ascii=False) for line in lines)
    path.write_bytes((start + text).encode())
    return path


def test_bodies_and_batch_lines_become_cases(tmp_path, capsys):
    path = saved(
        tmp_path,
        CHAT | {"model": "theirs", "stream": True},
        "",
        CHAT,
        {"custom_id": "a/b", "method": "POST", "url": "/v1/completions", "body": {"prompt": "Hi"}},
        {"custom_id": 7, "url": "/v1/chat/completions", "body": CHAT},
        {"custom_id": "vector", "url": "/v1/embeddings", "body": {"input": "Hi"}},
        {"custom_id": "theirs", "params": CHAT},
        {"input": "Hi"},
        start="\ufeff",
        end="\r\n",
    )
    cases = evalkit.load_cases(path, model="hermes")
    assert [case.endpoint for case in cases] == ["chat", "completions", "chat", "messages", "responses"]
    assert (cases[0].request, cases[0].model, cases[2].id, cases[1].id[:4]) == (CHAT, "hermes", "7", "a-b-")
    assert "those that are for embedding" in capsys.readouterr().err
    assert len(evalkit.load_cases(f"suite:{path}", limit=2)) == 2


def test_an_id_does_not_depend_on_the_line(tmp_path):
    (alone,) = evalkit.load_cases(saved(tmp_path, CHAT))
    assert evalkit.load_cases(saved(tmp_path, {"prompt": "Hi"}, CHAT))[1].id == alone.id


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([CHAT, '{"messages": '], "line 2: Expecting value"),
        ([[CHAT]], "line 1: expected a request body"),
        ([{"text": "Hi"}], "line 1: not a request"),
        ([{"url": "/v1/completions", "body": CHAT}], "line 1: request: a completions request needs 'prompt'"),
        ([CHAT | {"custom_id": "a"}, {"custom_id": "a", "prompt": "Hi"}], "line 2: custom_id"),
        (['{"prompt": "Hi", "temperature": NaN}'], "line 1: temperature"),
        (["[" * 5000], "line 1: nested deeper"),
        ([""], "holds no"),
    ],
)
def test_a_bad_line_is_named(tmp_path, lines, message):
    with pytest.raises(evalkit.InputError, match=message):
        evalkit.load_cases(saved(tmp_path, *lines))


@pytest.mark.e2e
def test_a_scripted_server_is_given_what_a_willing_model_would_write(glm_server, tmp_path):
    impossible = [{"type": "function", "function": {"name": "never", "parameters": {"not": {}}}}]
    requests = {
        "prose": {},
        "call": {"tools": TOOLS},
        "required": {"tools": TOOLS, "tool_choice": "required"},
        "schema": {"response_format": {"type": "json_schema", "json_schema": {"name": "n", "schema": SCHEMA}}},
        "regex": {"structured_outputs": {"regex": r"\d{3}-[xy]"}},
        "grammar": {"structured_outputs": {"grammar": 'root ::= "(" root ")" | "x"'}},
        "no-arguments-fit": {"tools": impossible},
        "refused": {"temperature": -1},
    }
    path = saved(tmp_path, *({"custom_id": name, "body": CHAT | more} for name, more in requests.items()))
    trials = glm_server.run(path, concurrency=4).trials
    assert set(trials.loc[trials["verdict"] != "pass", "case"]) == {"refused"}
    streamed = trials[trials["stream"]].set_index("case")
    assert json.loads(streamed.at["call", "tool_calls"][0]["arguments"]) == {"city": "some text", "days": 3}
    assert (streamed.at["regex", "content"], streamed.at["refused", "failed_checks"]) == ("123-x", "status")
