import pytest

from evalkit.core import InputError
from evalkit.models.sources.serve_line import holds_serve_line, parse_serve_line

LINE = "vllm serve org/model --tool-call-parser hermes --enable-auto-tool-choice --tensor-parallel-size 4"
OPTIONS = {"tool-call-parser": "hermes", "enable-auto-tool-choice": True, "tensor-parallel-size": 4}
FLAGS = LINE.partition("org/model ")[2]


@pytest.mark.parametrize(
    "text",
    [
        LINE,
        f"$ {LINE}\n",
        f"# {LINE}",
        f"(venv) me@box:~/work$ {LINE}",
        f"\ufeff```bash\r\n{LINE}\r\n```\r\n",
        LINE.replace(" --", " \\\n  --"),
        LINE.replace(" --", " \\ \r\n\t--"),
        LINE.replace(" --", "\n  --"),
        LINE.replace(" --", " \\ --"),
        LINE.replace(" --", " —"),
        LINE.replace(" ", "\xa0"),
        LINE.replace("hermes", "“hermes”"),
        LINE.replace("hermes", "hermes \\\n  # it's off: --seed 1 \\\n "),
        f"#!/bin/sh\n# Don't run vllm serve twice.\nset -e\ncd /srv && nohup {LINE} > log 2>&1 &\necho started\n",
        f"CUDA_VISIBLE_DEVICES=0,1 uv run {LINE} | tee log  # four GPUs",
        f'export M=org/model\nN=4\n{LINE.replace("org/model", "$M").replace(" 4", " ${N}")} "$@"',
        LINE.replace(" 4", " ${GPUS:-4}"),
        "vllm serve --enable_auto_tool_choice org/model --tool_call_parser=hermes -tp 4",
        f"python3 -m vllm.entrypoints.openai.api_server --model org/model {FLAGS}",
        f"docker run --name vllm --gpus all -v $(pwd):/w --ipc=host vllm/vllm-openai:v1 --model org/model {FLAGS}",
        f"docker run -it --rm vllm/vllm-openai org/model {FLAGS}",
        f"docker run --entrypoint vllm vllm/vllm-openai serve org/model {FLAGS}",
        f"docker run --rm rocm/vllm:latest bash -c 'cd /app; {LINE}'",
    ],
)
def test_each_way_of_pasting_gives_the_same_line(text, tmp_path):
    assert holds_serve_line(text)
    line = parse_serve_line(text, tmp_path)
    assert (line.model, line.options) == ("org/model", OPTIONS)


def test_json_and_dotted_values_keep_their_types(tmp_path):
    text = """vllm serve m --revision 1e10 -O3 --default-chat-template-kwargs '{"a": "# $ref",
      "b": 1}' --default-chat-template-kwargs.enable_thinking=false --served-model-name one two"""
    assert parse_serve_line(text, tmp_path).options == {
        "revision": "1e10",
        "optimization-level": 3,
        "default-chat-template-kwargs": {"a": "# $ref", "b": 1, "enable_thinking": False},
        "served-model-name": ["one", "two"],
    }


def test_flags_win_over_a_config_file_which_is_found_through_a_mount(tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf" / "a.yaml").write_text("model: org/model\ntool_call_parser: glm47\nseed: 3\n")
    text = "docker run -v ./conf:/etc/serving:ro vllm/vllm-openai --config /etc/serving/a.yaml --seed 4"
    line = parse_serve_line(text, tmp_path)
    assert (line.model, line.options) == ("org/model", {"tool-call-parser": "glm47", "seed": 4})


def test_nothing_is_run(tmp_path):
    line = parse_serve_line(f"touch {tmp_path}/a; vllm serve m --seed $(touch {tmp_path}/b)", tmp_path)
    assert line.model == "m" and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{LINE}\n{LINE}", "found 2"),
        ("vllm serve --seed 1", "names no model"),
        ("vllm serve m --config gone.yaml", "no file gone.yaml"),
        ("vllm serve m --speculative-config '{method: mtp}'", "--speculative-config: not valid JSON"),
        ("vllm serve m --speculative-config '{", "quote is not closed"),
        ("vllm serve m other", "belong to no flag"),
    ],
)
def test_a_broken_line_names_its_cause(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        parse_serve_line(text, tmp_path)


def test_a_profile_that_mentions_a_serve_line_is_a_profile():
    assert not holds_serve_line("extends: glm\ntitle: From vllm serve org/model\n")
