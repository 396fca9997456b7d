"""Hardware profiles, and the commands that they lead to."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from support import cli

from evalkit.core.cell import Cell
from evalkit.core.errors import InputError
from evalkit.core.paths import CATALOG
from evalkit.formats.catalog import catalog_files
from evalkit.formats.hardware import load_hardware
from evalkit.running.sweeps.sweep import plan_sweep
from evalkit.servers.backends import BACKENDS
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.cells import describe
from evalkit.servers.serving.launch import server_environment

HARDWARE_SWEEPS = sorted((CATALOG / "sweeps" / "hardware").glob("*.yaml"))
# Whether each needs its own dependencies here: a model that can see imports torchvision.
BUILDS = {"0.19.0": False, "0.23.0 with transformers==5.12.0": False, "0.31.0": True, "0.32.0": True}
# What each config.json names. Its other values are left at their defaults.
CHECKPOINTS = {
    "zai-org/GLM-5.1-FP8": ("GlmMoeDsaForCausalLM", "glm_moe_dsa"),
    "zai-org/GLM-5.2-FP8": ("GlmMoeDsaForCausalLM", "glm_moe_dsa"),
    "nvidia/GLM-5.3-Flash-NVFP4": ("Glm5NextForConditionalGeneration", "glm5_next"),
    "incoai/GLM-5.3-Flash-DFlash2": ("DFlash2DraftModel", "qwen3"),
    "openai/gpt-oss-120b": ("GptOssForCausalLM", "gpt_oss"),
    "Qwen/Qwen3.5-9B": ("Qwen3_5ForConditionalGeneration", "qwen3_5"),
}


def cell(hardware=None, model="glm", build="0.32.0", **settings):
    return Cell(model=model, build=build, backend="native", hardware=hardware, **settings)


def commands_in(text):
    """Each `vllm serve` command, as a shell would split it."""
    lines = [shlex.split(line) for line in text.replace("\\\n", " ").splitlines() if not line.startswith("#")]
    return [words[words.index("serve") - 1 :] for words in lines if "serve" in words]


def value(command, flag):
    return command[command.index(flag) + 1] if flag in command else None


def speculation(*arguments, **settings):
    return json.loads(value(commands_in(describe(cell(*arguments, **settings)))[0], "--speculative-config") or "null")


def test_two_sparks_get_a_head_and_a_headless_peer(monkeypatch):
    for name, text in {"SPARK_PEER": "second", "SPARK_ADDRESS": "192.0.2.1", "SPARK_INTERFACE": "eth1"}.items():
        monkeypatch.setenv(name, text)
    text = describe(cell("glm-5.3-flash-2x-spark", spec=7))
    head, peer = commands_in(text)
    assert peer == [*head, "--node-rank", "1", "--headless"]
    assert [value(head, flag) for flag in ("--tensor-parallel-size", "--nnodes", "--master-addr")] == [
        "2",
        "2",
        "192.0.2.1",
    ]
    assert text.count("NCCL_SOCKET_IFNAME=eth1") == 2
    assert ("VLLM_HOST_IP=192.0.2.1" in text, "VLLM_HOST_IP='<its-address>'" in text) == (True, True)
    assert text.startswith("# 0.32.0 glm native glm-5.3-flash-2x-spark spec 7\n")


def test_speculation_settings_pass_through():
    dflash = {"method": "dflash", "model": "incoai/GLM-5.3-Flash-DFlash2", "num_speculative_tokens": 7}
    assert speculation("glm-5.3-flash-2x-spark", spec=7) == dflash
    assert speculation("glm-5.2-8x-h200", spec=5) == {"method": "mtp", "num_speculative_tokens": 5}
    options = {"speculative-config.model": "org/head"}
    eagle = {"method": "eagle3", "model": "org/head", "num_speculative_tokens": 3}
    assert speculation("glm-5.3-flash-2x-spark", spec=3, spec_method="eagle3", options=options) == eagle
    assert speculation("glm-5.3-flash-2x-spark", options=options) is None
    assert speculation(model="smollm2-360m", spec=2)["model"] == "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_per_request_acceptance_is_asked_only_of_releases_that_have_it():
    flag = "--per-request-spec-decode-metrics"
    assert [flag in describe(cell("glm-5.2-8x-h200", build=b, spec=1)) for b in ("0.28.0", "0.29.0")] == [False, True]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"model": "glm"}, "needs `weights`"),
        ({"spec": 3}, "needs --spec-method"),
        ({"options": {"speculative-config": {"method": "mtp", "num_speculative_tokens": 2}}}, "--spec 2"),
        ({"hardware": "glm-5.2-8x-h200", "build": ""}, "needs a build"),
        ({"hardware": "container", "build": "commit:0123abc"}, "stands for a release"),
    ],
)
def test_a_cell_that_results_would_mislabel_or_that_cannot_run(settings, words):
    with pytest.raises(InputError, match=words):
        describe(cell(**{"model": "gpt-oss"} | settings))


def test_weights_are_not_served_with_another_familys_parsers():
    assert "Unsupported: the hardware profile glm-5.2-8x-h200 serves glm" in describe(
        cell("glm-5.2-8x-h200", "gpt-oss")
    )


def test_an_image_of_ones_own_takes_no_build(hardware, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "not-to-be-shown")
    profile = hardware("image: registry.example/vllm:mine")
    text = describe(cell(profile, "gpt-oss", build=""))
    assert "--entrypoint sh registry.example/vllm:mine" in text
    assert "--env HF_TOKEN " in text
    assert "not-to-be-shown" not in text
    with pytest.raises(InputError, match="leave out the build"):
        describe(cell(profile, "gpt-oss"))


def test_a_container_gets_the_hugging_face_login_as_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.delenv("HF_TOKEN_PATH", raising=False)
    assert "HF_TOKEN_PATH" not in describe(cell("container", "gpt-oss"))
    (tmp_path / "token").write_text("not-to-be-shown")
    text = describe(cell("container", "gpt-oss"))
    assert f"--volume {tmp_path}/token:/evalkit/huggingface-login:ro" in text
    assert "--env HF_TOKEN_PATH=/evalkit/huggingface-login" in text
    assert "not-to-be-shown" not in text


def test_pinned_devices_are_numbered_as_nvidia_smi_numbers_them(hardware):
    assert "CUDA_VISIBLE_DEVICES=2,3 CUDA_DEVICE_ORDER=PCI_BUS_ID" in " ".join(
        describe(cell(hardware("devices: [2, 3]"), "gpt-oss")).replace("\\", "").split()
    )


def test_the_printed_command_gives_a_shell_the_same_words(hardware, program, tmp_path):
    awkward = "$(touch made) 'a' \"b\" `c`\nd"
    program("vllm", "import json, os, sys; print(json.dumps([os.environ['ODD'], *sys.argv[1:]]))")
    text = describe(cell(hardware(json.dumps({"environment": {"ODD": awkward}})), "gpt-oss", options={"x": awkward}))
    words = json.loads(subprocess.run(["sh", "-c", text], capture_output=True, cwd=tmp_path, check=True).stdout)
    assert words[0] == value(words, "--x") == awkward
    assert not (tmp_path / "made").exists()


def test_a_profile_extends_another_and_its_paths_start_at_its_file(hardware, tmp_path):
    (tmp_path / "weights").mkdir()
    text = (
        "extends: glm-5.2-8x-h200\nweights: weights\noptions: {max_model_len: 9}\nenvironment: {A: 1, B: 0.50, C: true}"
    )
    profile = load_hardware(hardware(text, "my box.yaml"))
    assert (profile.id, profile.devices, profile.weights) == ("my-box", 8, str(tmp_path / "weights"))
    assert profile.options == {"max-model-len": 9, "kv-cache-dtype": "fp8"}
    assert profile.environment == {"A": "1", "B": "0.50", "C": "true"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("device: 2", "did you mean 'devices'"),
        ("devices: 0", "devices"),
        ("devices: [0, 0]", "listed twice"),
        ("tensor_parallel: 4", "needs more `devices`"),
        ("memory_utilization: 90", "memory_utilization"),
        ("peers: [second]", "`address`"),
        ("{peers: [-oOption], address: first}", "peers"),
        ("environment: {HF_TOKEN: abc}", "export it"),
        ("speculation: {mtp: {num_speculative_tokens: 3}}", "--spec"),
        ("model: GLM", "model: unknown model"),
        ("extends: machine.yaml", "lead back"),
        ("", "expected keys and values"),
    ],
)
def test_a_bad_profile_is_refused_with_its_file_and_key(hardware, text, words):
    with pytest.raises(InputError, match=rf"machine\.yaml: .*{words}"):
        load_hardware(hardware(text))


def test_every_shipped_profile_has_its_files_name():
    assert [load_hardware(name).id for name in catalog_files("hardware")] == list(catalog_files("hardware"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "real-schema-with-tools", "--hardware", "glm-5.3-flash-2x-spark", "--spec", "7"],
        ["serve", "--model", "smollm2-360m", "--backend", "cpu", "--spec", "3"],
    ],
)
def test_a_dry_run_prints_commands_and_leaves_nothing(arguments, tmp_path):
    places = {"EVALKIT_CACHE": str(tmp_path / "cache"), "HF_HOME": str(tmp_path / "hub")}
    done = cli(*arguments, "--build", "0.32.0", "--dry-run", cwd=tmp_path, env=os.environ | places)
    assert done.returncode == 0, done.stderr
    assert commands_in(done.stdout)[0][:2] == ["vllm", "serve"]
    assert {path.parent.name for path in tmp_path.rglob("*") if path.is_file()} <= {
        "index"
    }  # the release was looked up


@pytest.fixture(scope="module")
def shipped_commands():
    by_build = {}
    for sweep in HARDWARE_SWEEPS:
        for job in plan_sweep(sweep):
            commands = commands_in(describe(job.cell))
            assert commands, describe(job.cell)
            by_build.setdefault(job.cell.build, []).extend(commands)
    return by_build


def test_every_cell_of_the_shipped_sweeps_has_a_command(shipped_commands):
    assert len(HARDWARE_SWEEPS) == 5
    assert sorted(shipped_commands) == list(BUILDS)


@pytest.mark.slow
@pytest.mark.parametrize("build", BUILDS)
def test_the_release_that_a_sweep_names_knows_its_flags_models_and_drafters(shipped_commands, build, tmp_path):
    commands = list(map(list, dict.fromkeys(map(tuple, shipped_commands[build]))))
    wrong = {
        "--no-such-option": [*commands[0], "--no-such-option"],
        "guess": [*commands[0], "--speculative-config", '{"method": "guess"}'],
    }
    if build == "0.19.0":
        wrong["does not know the model type glm_moe_dsa"] = commands_in(describe(cell("glm-5.1-8x-h200", build=build)))[
            0
        ]
    if build == "0.31.0":
        wrong["hidden states that dflash"] = commands_in(describe(cell("glm-5.3-flash-2x-spark", build=build, spec=7)))[
            0
        ]
    text = json.dumps([*wrong.values(), *commands])
    for number, (name, (architecture, model_type)) in enumerate(CHECKPOINTS.items()):
        config = {"architectures": [architecture], "model_type": model_type, "num_nextn_predict_layers": 1}
        (folder := tmp_path / str(number)).mkdir()
        (folder / "config.json").write_text(json.dumps(config | {"dtype": "bfloat16"}))
        text = text.replace(name, str(folder))
    done = subprocess.run(
        [ensure_build(build, native=BUILDS[build]).python, Path(__file__).parent / "in_build" / "parse_commands.py"],
        input=text,
        env=os.environ | server_environment(None) | BACKENDS["scripted"].environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    objections = json.loads(done.stdout.splitlines()[-1])
    assert [words for words, objection in zip(wrong, objections, strict=False) if words not in str(objection)] == []
    assert objections[len(wrong) :] == [None] * len(commands)
