"""One deployment, written in each of the ways that start vLLM."""

from pathlib import Path

import pytest

from evalkit.core import InputError
from evalkit.models.profile import load_model
from evalkit.models.sources.deployments import deployment_in
from evalkit.models.sources.naming import portable_model
from evalkit.servers.builds.dating import pins_in

HERE = Path(__file__).parent / "deployments"
LINE = "vllm serve org/private --enable-auto-tool-choice --tool-call-parser qwen3_coder --reasoning-parser qwen3"


def profile_of(source):
    return load_model(portable_model(source))


@pytest.mark.parametrize(
    ("name", "build"), [("compose.yaml", "0.32.0"), ("kubernetes.yaml", "0.32.0"), ("vllm.service", None)]
)
def test_each_file_gives_the_parser_the_front_end_and_its_images_build(name, build):
    profile = profile_of(HERE / name)
    assert (profile.options["tool-call-parser"], profile.frontend, profile.build or None) == ("hermes", "rust", build)


@pytest.mark.parametrize("name", ["compose.yaml", "kubernetes.yaml", "vllm.service"])
def test_a_file_saved_on_windows_reads_the_same(name, tmp_path):
    (saved := tmp_path / name).write_bytes(b"\xef\xbb\xbf" + (HERE / name).read_bytes().replace(b"\n", b"\r\n"))
    own, clean = profile_of(saved), profile_of(HERE / name)
    assert (own.options, own.frontend) == (clean.options, clean.frontend)


def test_an_unset_variable_is_named():
    with pytest.raises(InputError, match="EXTRA_ARGS"):
        profile_of(HERE / "unset-variable.sh")


def test_compose_takes_its_variables_from_the_env_file(tmp_path):
    (tmp_path / ".env").write_text("TAG=v0.35.0\nPARSER='glm47'\n")
    command = "[org/m, --tool-call-parser, $PARSER, --seed, '${SEED:-3}']"
    (file := tmp_path / "compose.yaml").write_text(
        f"services:\n  a:\n    image: vllm/vllm-openai:${{TAG}}\n    command: {command}"
    )
    line = deployment_in(file, file.read_text())
    assert (line.image, line.options) == ("vllm/vllm-openai:v0.35.0", {"tool-call-parser": "glm47", "seed": 3})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("metadata: {name: llm-settings}", "metadata: {name: other}", "the ConfigMap llm-settings is not in this file"),
        ("v0.32.0", "{{ .Values.tag }}", "helm template"),
        ("vllm/vllm-openai:v0.32.0", "redis:7", "nothing in it starts vLLM"),
        ("{name: PARSER, value: hermes}", "{name: OTHER, value: hermes}", "PARSER"),
    ],
)
def test_a_manifest_that_cannot_be_followed_says_why(old, new, cause, tmp_path):
    (file := tmp_path / "pod.yaml").write_text((HERE / "kubernetes.yaml").read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        profile_of(file)


def test_a_private_model_borrows_a_template_and_keeps_its_own_line():
    line = LINE.replace("vllm", "VLLM_ENFORCE_STRICT_TOOL_CALLING=0 vllm", 1)
    profile = profile_of(f"{line} --max-model-len 2k --spec-method mtp --spec-tokens 3 like qwen3-coder")
    assert profile.jinja() == load_model("qwen3-coder").jinja()
    assert (profile.context, profile.spec, profile.environment) == (2000, 3, {"VLLM_ENFORCE_STRICT_TOOL_CALLING": "0"})


def test_a_model_in_s3_gets_a_way_on():
    with pytest.raises(InputError, match="like"):
        profile_of(LINE.replace("org/private", "s3://bucket/model"))


def test_a_freeze_gives_its_pins_without_local_versions(tmp_path):
    (file := tmp_path / "freeze.txt").write_text("# ours\nvllm==0.32.0+cu129\nXGrammar==0.2.7\n-e git+https://x/y\n")
    assert pins_in(file) == {"vllm": "0.32.0", "xgrammar": "0.2.7"}
    file.write_text("xgrammar==0.2.7")
    with pytest.raises(InputError, match="vllm==VERSION"):
        pins_in(file)
