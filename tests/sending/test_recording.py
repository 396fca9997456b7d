import json

import pytest
from support import WEATHER, WEATHER_CALL, chat_case, cli

import evalkit
from evalkit.formats.documents import read_document
from evalkit.models.profile import load_model

pytestmark = pytest.mark.e2e

COLUMNS = ["stream", "verdict", "finish_reason", "content", "reasoning"]


def record(tmp_path, document, server, *options):
    (tmp_path / "in.json").write_text(json.dumps(document))
    done = cli("record", tmp_path / "in.json", "--url", server.base_url, "--out", tmp_path / "out.yaml", *options)
    assert done.returncode == 0, done.stderr
    return tmp_path / "out.yaml"


def pieces(results):
    deltas = results.detail(stream=True, control=False)["exchanges"][-1]["deltas"]
    return [(c["delta"].get("reasoning"), c["delta"].get("content")) for delta in deltas for c in delta["choices"]]


def test_real_weights_replay_on_scripted_with_the_same_reply_and_deltas(tmp_path):
    body = {"model": "prod", "messages": [{"role": "user", "content": "Name a fruit."}], "max_tokens": 12}
    with evalkit.serve("0.32.0", "smollm2", backend="cpu") as live:
        file = record(tmp_path, body, live, "--model", "smollm2", "--seed", "0")
        original = live.run(file, seed=0)
    replayed = evalkit.run(file, "0.32.0")
    assert set(replayed.trials["backend"]) == {"scripted"}
    assert "tokens" in read_document(file)["script"][0][0]
    assert original.trials["content"].str.len().min() > 0
    columns = [*COLUMNS, "completion_tokens"]
    assert replayed.trials[columns].to_dict("records") == original.trials[columns].to_dict("records")
    assert pieces(replayed) == pieces(original)


@pytest.mark.parametrize("limit", [200, 20])
def test_another_tokenizer_replays_the_text_in_the_same_deltas(tmp_path, glm_server, limit):
    other = tmp_path / "other.yaml"  # one more special token shifts the ids of all the markers
    specials = ["<|shift|>", *load_model("glm").stand_in.special_tokens]
    other.write_text(json.dumps({"extends": "glm", "stand_in": {"special_tokens": specials}}))
    case = chat_case("Think, 思う.</think>Smile: 😀, and again 😀.", {"max_tokens": limit}, deltas=[2, 1, 3])
    original = glm_server.run(case)
    file = record(tmp_path, case, glm_server, "--model", other)
    assert all(isinstance(part, str) for part in read_document(file)["script"][0])
    replayed = evalkit.run(file, "0.32.0")
    assert replayed.trials[COLUMNS].to_dict("records") == original.trials[COLUMNS].to_dict("records")
    assert [each for each in pieces(replayed) if any(each)] == [each for each in pieces(original) if any(each)]


def test_a_case_that_needed_weights_replays_once_it_is_recorded(tmp_path, glm_server):
    file = record(tmp_path, chat_case("Hm.</think>Yes.", needs_weights="no answer is known"), glm_server)
    trials = glm_server.run(file).trials
    assert set(zip(trials["verdict"], trials["content"], strict=True)) == {("pass", "Yes.")}


def test_each_turn_of_a_loop_is_recorded(tmp_path, glm_server):
    loop = {"turns": [{"script": "Done.</think>It rains."}]}
    file = record(tmp_path, chat_case(f"Think.</think>{WEATHER_CALL}", {"tools": [WEATHER]}, loop=loop), glm_server)
    trials = glm_server.run(file).trials
    assert set(zip(trials["verdict"], trials["turns"], trials["content"], strict=True)) == {("pass", 2, "It rains.")}


def test_a_refused_request_writes_no_file(tmp_path, glm_server):
    (tmp_path / "in.json").write_text(json.dumps(chat_case("Hi.", {"temperature": -1})))
    done = cli("record", tmp_path / "in.json", "--url", glm_server.base_url, "--out", tmp_path / "out.yaml")
    assert (done.returncode, "temperature" in done.stderr) == (2, True)
    assert not (tmp_path / "out.yaml").exists()


def test_a_draft_of_a_recording_has_other_words(tmp_path, glm_server):
    case = chat_case("Canarythought.</think>Canary answer 918273.", expect={"content": "Canary wanted."})
    case["request"]["messages"][0]["content"] = "Canary question."
    file = record(tmp_path, case, glm_server)
    assert not file.stat().st_mode & 0o077
    assert evalkit.run(file, "0.32.0", out=tmp_path / "results").verdict == "fail"
    draft = evalkit.write_issue(tmp_path / "results", "case", shrink=False).parent
    written = "".join(each.read_text() for each in draft.iterdir()).lower()
    assert "canary" not in written and "918273" not in written
