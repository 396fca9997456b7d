"""The url backend against a real vLLM, which `evalkit serve` runs with a key."""

import re
import signal
import subprocess

import pytest
from support import EVALKIT

import evalkit

KEY = "the-key-of-this-test"
# This request kills the engine of 0.19.0.
DEADLY = evalkit.Case(
    id="deadly",
    model="glm",
    endpoint="completions",
    request={"prompt": "a", "max_tokens": 2, "structured_outputs": {"json_object": False}},
    expect={"status": 400},
    kills_engine=True,
)


@pytest.fixture
def address(tmp_path):
    options = ["--build", "0.19.0", "--model", "glm", "--port", "0", "--option", f"api-key={KEY}"]
    command = [EVALKIT, "serve", *options, "--log", tmp_path / "serve.log"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as serving:
        try:
            yield re.search(r"http://\S+/v1", serving.stdout.readline()).group()
        finally:
            serving.send_signal(signal.SIGINT)


@pytest.mark.e2e
def test_a_deployment_from_its_key_to_its_death(address, monkeypatch, tmp_path):
    monkeypatch.setenv("EVALKIT_API_KEY", "another-key")
    assert "refuses the key" in evalkit.run("completions-grammar", url=address).trials["reason"][0]

    monkeypatch.setenv("EVALKIT_API_KEY", KEY)
    results = evalkit.run("completions-grammar", url=address, out=tmp_path / "results")
    assert {(row.control, row.verdict) for row in results.trials.itertuples()} == {(True, "pass"), (False, "fail")}
    assert set(results.trials["backend"]) == {"url"}
    assert results.trials["scripted"].all()
    assert results.provenance()[0]["versions"]["vllm"] == "0.19.0"
    assert not any(KEY.encode() in path.read_bytes() for path in results.path.rglob("*") if path.is_file())

    assert evalkit.run(DEADLY, url=address).verdict == "unsupported"
    first, second = evalkit.run(DEADLY, url=address, allow_crashes=True).trials.itertuples()
    assert (first.verdict, second.verdict) == ("fail", "error")
    assert "alive" in first.failed_checks
    assert evalkit.run("completions-grammar", url=address).verdict == "error"
