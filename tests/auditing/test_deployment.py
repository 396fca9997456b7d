"""An audit is of the server that the user runs, and says what mends each fault."""

import subprocess
from pathlib import Path

import pytest
from traffic_support import chat_reply, logged, saved_log

import evalkit
from evalkit.servers.builds.resolve import ensure_build

pytestmark = pytest.mark.e2e
HERE = Path(__file__).parent
LINE = "vllm serve org/private --enable-auto-tool-choice --tool-call-parser qwen3_coder --reasoning-parser qwen3"
QUICKLY = {"known_bugs": False, "remedies": False}


def line(flags="", variables=""):
    return f"{variables} {LINE} {flags} like qwen3-coder".strip()


@pytest.fixture
def log(tmp_path):
    question = [{"type": "text", "text": "What is this? " * 30}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    return saved_log(tmp_path, logged("a", {"messages": [{"role": "user", "content": question}]}, chat_reply("Rain.")))


def test_a_flag_that_the_new_build_has_removed_is_worse(log):
    audit = evalkit.audit(log, line("--disable-cascade-attn"), "0.32.0", "0.36.0", **QUICKLY)
    tested = audit.findings["tested"]
    assert audit.findings["worse"] == ["a"] and "--disable-cascade-attn" in tested["to"]["did_not_start"]
    assert tested["from"]["dropped"] == ["--disable-cascade-attn"] and tested["to"]["packages"]["vllm"] == "0.36.0"
    assert repr(audit).startswith("Tested from: vLLM 0.32.0, with its Python front end") and "media" in repr(audit)


def test_a_request_that_no_longer_fits_the_new_line_is_worse(log):
    audit = evalkit.audit(log, line(), "0.32.0", to_model=line("--max-model-len 64", "VLLM_NO_SUCH_THING=1"), **QUICKLY)
    assert audit.findings["worse"] == ["a"]
    assert "stand-in tokenizer counts" in repr(audit) and "does not read VLLM_NO_SUCH_THING" in repr(audit)


@pytest.mark.slow
def test_a_made_up_script_bends_and_the_remedies_that_are_named_work(tmp_path):
    audit = evalkit.audit(HERE / "qwen3-coder.jsonl", "qwen3.5", "0.36.0", "0.36.0", out=tmp_path / "out")
    assert set(audit.findings["broken"]) == {"integer-behind-ref", "marker-in-argument"}
    remedies = {c["requests"][0]: c["remedies"] for c in audit.findings["causes"] if c["section"] == "broken"}
    assert [each["what"] for each in remedies["integer-behind-ref"]] == ["write out each $ref in your schemas"]
    diff, dockerfile = (audit.path / name for name in remedies["marker-in-argument"][0]["files"])
    assert dockerfile.read_text().startswith("FROM vllm/vllm-openai:v0.36.0\n")
    subprocess.run(["git", "apply", "--check", diff], cwd=ensure_build("0.36.0").package.parent, check=True)


def test_can_i_switch_to_the_rust_front_end():
    audit = evalkit.audit(HERE / "qwen3-coder.jsonl", "qwen3-coder", "0.36.0", to_frontend="rust", **QUICKLY)
    assert [audit.findings["tested"][side]["frontend"] for side in ("from", "to")] == ["python", "rust"]
    assert "integer-behind-ref" in audit.findings["better"]
