import hashlib
import json

import pytest
from checkpoints import TEMPLATE, write_checkpoint

import evalkit
from evalkit.core import EvalkitError, InputError
from evalkit.formats import Turn
from evalkit.models.folder import ensure_model_folder
from evalkit.models.profile import load_model
from evalkit.servers.cells import describe, make_cell

KEY = "not-a-real-key"
PARSERS = "--enable-auto-tool-choice --tool-call-parser qwen3_coder --reasoning-parser qwen3"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_checkpoint(tmp_path_factory.mktemp("models") / "Novel-1.5B")


def saved(tmp_path, text):
    (tmp_path / "serve.sh").write_text(text)
    return str(tmp_path / "serve.sh")


def test_a_folder_gives_a_profile_with_its_guesses_marked(folder):
    profile = load_model(folder)
    assert (profile.id, profile.tokenizer, profile.detect_parsers) == ("Novel-1.5B", str(folder), True)
    assert (profile.reasoning_end, profile.call_start, profile.call_end) == ("</think>", "<tool_call>", "</tool_call>")
    assert profile.stop_tokens() == ["<|eos|>", "<|done|>"]
    assert set(profile.guessed) == {"stop_token", "markers", "reasoning_end", "call_start", "call_end"}
    assert profile.spell(Turn(reasoning="Hm.", content="Yes.")) == "Hm.</think>Yes.<|done|>"


def test_a_profile_with_a_chat_template_needs_nothing_else_and_a_written_spelling_wins(tmp_path):
    (tmp_path / "t.jinja").write_text(TEMPLATE)
    (tmp_path / "a.yaml").write_text("id: a\nchat_template: t.jinja\n")
    (tmp_path / "b.yaml").write_text("extends: a.yaml\nspelling: '{{ content }}!'\n")
    assert load_model(tmp_path / "a.yaml").stop_tokens() == ["<|done|>"]
    assert load_model(tmp_path / "a.yaml").spell(Turn(content="Yes.")) == "</think>Yes."
    assert load_model(tmp_path / "b.yaml").spell(Turn(content="Yes.")) == "Yes.!"


def test_a_serve_line_keeps_what_changes_replies_and_never_a_key(folder):
    line = (
        f"HF_TOKEN={KEY} VLLM_API_KEY={KEY} VLLM_ENFORCE_STRICT_TOOL_CALLING=0 vllm serve {folder} {PARSERS} "
        f"--api-key {KEY} --hf-token={KEY} --port 9 --trust-remote-code -tp 4 "
        """--speculative-config '{"method": "mtp", "num_speculative_tokens": 3}'"""
    )
    cell = make_cell(build="0.32.0", model=line)
    profile = load_model(cell.model)
    assert profile.options == {
        "enable-auto-tool-choice": True,
        "tool-call-parser": "qwen3_coder",
        "reasoning-parser": "qwen3",
        "tensor-parallel-size": 4,
        "speculative-config": {"method": "mtp"},
    }
    assert profile.environment == {"VLLM_ENFORCE_STRICT_TOOL_CALLING": "0"}
    assert profile.dropped == ["--api-key", "--hf-token", "--port", "--trust-remote-code", "VLLM_API_KEY"]
    assert KEY not in cell.model + profile.model_dump_json()
    assert (cell.spec, make_cell(build="0.32.0", model=line, spec=0).spec) == (3, 0)


def test_hardware_flags_are_dropped_and_listed_on_a_cpu(folder, tmp_path):
    source = saved(tmp_path, f"vllm serve {folder} {PARSERS} --quantization fp8 --max-model-len 32k")
    script = describe(make_cell(build="0.32.0", model=source, options={"tensor-parallel-size": 4, "seed": 1}))
    notes, _, command = script.partition("vllm serve")
    assert "Left out: --quantization, --tensor-parallel-size\n" in notes and "--max-model-len 32000" in command
    assert "--seed 1" in command and "parallel" not in command and "fp8" not in command


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("vllm serve $MODEL", r"serve\.sh: the model is given as \$MODEL"),
        ("vllm serve /no/such/model", r"serve\.sh: there is no folder /no/such/model"),
        ("vllm serve FOLDER --chat-template gone.jinja", r"serve\.sh: --chat-template: there is no file gone\.jinja"),
        ("vllm serve FOLDER --tool-parser-plugin gone.py", r"serve\.sh: --tool-parser-plugin: there is no gone\.py"),
        ("echo hello", r"serve\.sh: holds neither"),
    ],
)
def test_what_is_missing_is_named(text, cause, folder, tmp_path):
    with pytest.raises(InputError, match=cause):
        load_model(saved(tmp_path, text.replace("FOLDER", str(folder))))


def test_a_model_out_of_reach_says_what_to_do(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(EvalkitError, match=r"cannot fetch nobody/nothing .* set HF_TOKEN"):
        load_model("nobody/nothing")


def test_a_checkpoints_code_and_weights_stay_behind(tmp_path):
    own = write_checkpoint(tmp_path / "own", tokenizer_class="Own", auto_map={"AutoTokenizer": ["own.Own", None]})
    for name in ("own.py", "model.safetensors"):
        (own / name).touch()
    served = ensure_model_folder(load_model(own)).path
    assert not [file for file in served.iterdir() if file.suffix in (".py", ".safetensors")]
    assert "Own" not in (served / "tokenizer_config.json").read_text()


def test_a_tokenizer_that_needs_its_own_code_gets_a_stand_in_with_its_markers(tmp_path):
    added = {"7": {"content": "<|done|>", "special": True}, "8": {"content": "</think>", "special": False}}
    own = write_checkpoint(tmp_path / "own", eos_token="<|done|>", added_tokens_decoder=added)
    (own / "tokenizer.json").unlink()
    served = ensure_model_folder(load_model(own))
    tokens = json.loads((served.path / "tokenizer.json").read_text())["added_tokens"]
    assert {token["content"]: token["special"] for token in tokens} == {"<|done|>": True, "</think>": False}
    assert served.origins["tokenizer"] == f"stand-in, with the markers of {own}"


@pytest.mark.e2e
def test_a_pasted_line_with_no_parser_gets_verdicts(folder, tmp_path):
    source = saved(tmp_path, f"$ vllm serve {folder} \\\r\n  --tensor-parallel-size 4 --api-key {KEY}\r\n")
    results = evalkit.run(
        "suite:round-trip/one-call,after-result,thinking-off", "0.32.0", model=source, out=tmp_path / "r"
    )
    rows = list(results.trials.itertuples())
    assert [row.verdict for row in rows] == ["pass"] * 18, results
    assert rows[0].chat_template_sha256 == hashlib.sha256(TEMPLATE.encode()).hexdigest()
    assert rows[0].tokenizer_sha256 == hashlib.sha256((folder / "tokenizer.json").read_bytes()).hexdigest()
    stored = b"".join(file.read_bytes() for file in (tmp_path / "r").rglob("*") if file.is_file())
    assert b"--tool-call-parser qwen3_coder" in stored and b"--reasoning-parser qwen3" in stored
    assert KEY.encode() not in stored
