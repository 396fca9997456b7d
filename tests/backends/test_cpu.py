"""The cpu backend, on real weights behind a real vLLM."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

import evalkit
from evalkit.formats.case import Case
from evalkit.models.profile import load_model
from evalkit.models.sources.checkpoint import fetch_repository
from evalkit.models.weights import WEIGHT_FILES
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.serving.launch import server_environment

pytestmark = pytest.mark.e2e

PROMPTS = ["What is the capital of France?", "Repeat this: red green blue, red green blue, red green blue"]
TOKENS = 12
GREEDY = {"temperature": 0, "draws": 1}
SAMPLING = [
    ({}, [0.5, 0.3, 0.15, 0.05]),
    ({"temperature": 0.5}, [0.685, 0.247, 0.062, 0.007]),
    ({"top_k": 2}, [0.625, 0.375, 0, 0]),
    ({"top_p": 0.9}, [0.526, 0.316, 0.158, 0]),
    ({"min_p": 0.5}, [0.625, 0.375, 0, 0]),
    ({"allowed": [2, 3]}, [0, 0, 0.75, 0.25]),
    ({"allowed": [2, 3], "top_k": 1, "draws": 20}, [0, 0, 1, 0]),  # the mask comes first
    (GREEDY | {"min_tokens": 1}, [0, 1, 0, 0]),
    (GREEDY | {"allowed_token_ids": [3]}, [0, 0, 0, 1]),
    (GREEDY | {"output": [2], "bad_words_token_ids": [[2, 0], [3, 1]]}, [0, 1, 0, 0]),
    (GREEDY | {"output": [0], "repetition_penalty": 2}, [0, 1, 0, 0]),
    (GREEDY | {"output": [0, 0], "frequency_penalty": 0.3}, [0, 1, 0, 0]),
    (GREEDY | {"output": [0, 0], "presence_penalty": 0.3}, [1, 0, 0, 0]),
]
CITY = {
    "type": "object",
    "properties": {"city": {"enum": ["Oslo", "Lima"]}},
    "required": ["city"],
    "additionalProperties": False,
}
SCHEMA = {"response_format": {"type": "json_schema", "json_schema": {"name": "place", "schema": CITY}}}


def facts_from(build, model):
    folder = fetch_repository(load_model(model).weights, WEIGHT_FILES)
    order = {"folder": str(folder), "prompts": PROMPTS, "tokens": TOKENS, "sampling": [each for each, _ in SAMPLING]}
    command = [ensure_build(build).python, Path(__file__).parent / "in_build" / "weights_facts.py", json.dumps(order)]
    done = subprocess.run(command, env=os.environ | server_environment(None), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture(scope="module")
def facts():
    return facts_from("0.32.0", "smollm2")


@pytest.fixture(scope="module")
def server():
    with evalkit.serve("0.32.0", "smollm2", backend="cpu", spec=3) as started:
        yield started


def chat(text, **request):
    return {"messages": [{"role": "user", "content": text}], "max_tokens": TOKENS, "temperature": 0} | request


def tokens_of(server, requests):
    """Sent all at once, so that they share steps."""

    def send(request):
        body = request | {"model": server.model_name, "return_token_ids": True}
        reply = httpx2.post(f"{server.base_url}/v1/chat/completions", json=body, timeout=900, trust_env=False)
        answer = reply.raise_for_status().json()
        return {"prompt": answer["prompt_token_ids"], "output": answer["choices"][0]["token_ids"]}

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(send, requests))


def drafted_and_accepted(server):
    lines = httpx2.get(f"{server.base_url}/metrics", timeout=300, trust_env=False).text.splitlines()
    names = [f"vllm:spec_decode_num_{kind}_tokens_total" for kind in ("draft", "accepted")]
    return [sum(float(line.split()[-1]) for line in lines if line.startswith(name)) for name in names]


def test_greedy_output_is_transformers_own_in_a_batch_with_drafts(server, facts):
    assert tokens_of(server, [chat(prompt) for prompt in PROMPTS]) == facts["greedy"]
    drafted, accepted = drafted_and_accepted(server)
    assert 0 < accepted < drafted


def test_a_seed_gives_the_same_text_alone_and_in_a_batch(server):
    first, other = (chat(PROMPTS[0], temperature=2, top_k=50, max_tokens=6, seed=seed) for seed in (1, 2))
    (alone,) = tokens_of(server, [first])
    again, different = tokens_of(server, [first, other])
    assert alone == again != different


def test_no_seed_is_added_unless_it_is_asked_for(server):
    case = Case(id="free", model="smollm2", request=chat(PROMPTS[0], temperature=2, max_tokens=8))
    free = server.run(case)
    assert all("seed" not in free.detail(stream=stream)["exchanges"][0]["request"] for stream in (False, True))
    assert "stream_parity: the modes sampled different tokens, as no seed" in free.trials["not_judged"][1]
    seeded = server.run(case, seed=0)
    assert seeded.detail(stream=True)["exchanges"][0]["request"]["seed"] == 0
    assert "stream_parity" not in seeded.trials["not_judged"][1]


def test_the_mask_makes_the_model_write_what_it_would_not(server):
    request = chat(PROMPTS[0], structured_outputs={"choice": ["marzipan"]})
    results = server.run(Case(id="word", model="smollm2", request=request, expect={"content": "marzipan"}))
    assert list(results.trials["verdict"]) == ["pass", "pass"]
    assert set(results.trials["backend"]) == {"cpu"}


def test_tools_are_shown_to_the_model_and_a_forced_call_is_parsed(server):
    tool = {"type": "function", "function": {"name": "visit", "strict": True, "parameters": CITY}}
    request = chat("Oslo", tools=[tool], tool_choice={"type": "function", "function": {"name": "visit"}}, max_tokens=40)
    results = server.run(Case(id="call", model="smollm2", request=request, expect={"tool_calls": [{"name": "visit"}]}))
    assert results.verdict == "pass", results.trials["reason"][0]
    assert results.trials["prompt_tokens"][0] > 80


def test_logprobs_are_unsupported_and_not_a_fault_of_vllms(server):
    assert server.run(Case(id="logprobs", model="smollm2", request=chat("Hi", logprobs=True))).verdict == "unsupported"


def test_the_url_backend_gets_the_same_reply_from_this_server(server):
    case = Case(id="word", model="smollm2", request=chat(PROMPTS[0], max_tokens=3))
    here, by_address = server.run(case).trials, evalkit.run(case, url=server.base_url).trials
    assert list(by_address["content"]) == list(here["content"]) == ["The capital of"] * 2
    assert set(by_address["backend"]) == {"url"}


@pytest.mark.parametrize("kind", ["gpt2", "qwen3", "mistral", "gemma2"])
def test_other_architectures_give_transformers_logits(facts, kind):
    assert facts["errors"][kind] < 1e-3


def test_a_model_with_state_outside_attention_is_refused(facts):
    assert "cannot batch lfm2 models" in facts["errors"]["lfm2"]


@pytest.mark.parametrize("index", range(len(SAMPLING)))
def test_sampling_follows_the_distribution(facts, index):
    expected, found = SAMPLING[index][1], facts["shares"][index]
    assert found == pytest.approx(expected, abs=0.045)
    assert [share == 0 for share in found] == [share == 0 for share in expected]


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"model": "glm"}, "needs `weights`"), ({"spec": 2, "spec_method": "draft_model"}, "needs `draft_weights`")],
)
def test_a_profile_without_the_weights_is_an_error(settings, words):
    results = evalkit.run(Case(id="hi", model="smollm2", request=chat("Hi")), "0.32.0", backend="cpu", **settings)
    assert results.verdict == "error"
    assert words in results.trials["reason"][0]


@pytest.mark.slow
def test_a_draft_model_changes_no_token_and_is_often_accepted():
    with evalkit.serve("0.32.0", "smollm2-360m", backend="cpu", spec=3) as server:
        assert tokens_of(server, [chat(prompt) for prompt in PROMPTS]) == facts_from("0.32.0", "smollm2-360m")["greedy"]
        drafted, accepted = drafted_and_accepted(server)
        assert accepted > drafted / 4
        assert server.run(Case(id="city", model="smollm2", request=chat("Oslo", **SCHEMA))).verdict == "pass"


@pytest.mark.slow
@pytest.mark.parametrize(("build", "spec"), [("0.19.0", 0), ("0.35.0", 3)])
def test_the_oldest_and_newest_lines_of_releases(facts, build, spec):
    with evalkit.serve(build, "smollm2", backend="cpu", spec=spec) as server:
        requests = [*(chat(prompt) for prompt in PROMPTS), chat("Oslo", **SCHEMA)]
        assert tokens_of(server, requests)[:2] == facts["greedy"]
        assert server.run(Case(id="city", model="smollm2", request=chat("Oslo", **SCHEMA))).verdict == "pass"
