"""Containers and peers: their processes start as described, and end with evalkit."""

import json
import signal
import time

import psutil
import pytest

import evalkit
from evalkit.core.cell import Cell
from evalkit.core.errors import EvalkitError
from evalkit.models.folder import ensure_model_folder
from evalkit.models.profile import load_model
from evalkit.servers.backends import BACKENDS
from evalkit.servers.backends.native import place, prepare
from evalkit.servers.backends.native.plan import plan_native
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.processes.kept import KeptProcess
from evalkit.servers.serving.launch import plugin_folder, serve_command
from evalkit.servers.serving.own_worker import WORKER_OPTIONS

WAITS = """
import json, os, sys, time
name = "peer" if "--headless" in sys.argv else "head"
with open(os.environ["NOTES"] + "/draft-" + name, "w") as file:
    json.dump({"pid": os.getpid(), "words": sys.argv[1:]}, file)
os.rename(file.name, os.environ["NOTES"] + "/" + name)
time.sleep(300)
"""


def eventually(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("image", [None, "image:{build}"])
@pytest.mark.parametrize("ending", ["stop", "kill", "peer dies"])
def test_every_machine_starts_and_ends_together(program, hardware, tmp_path, image, ending):
    vllm = program("vllm", WAITS)
    profile = {"peers": ["second"], "address": "first", "image": image, "environment": {"NOTES": str(tmp_path)}}
    cell = Cell(model="gpt-oss", build="0.32.0", backend="native", hardware=hardware(json.dumps(profile)))
    plan = plan_native(cell)
    serve = serve_command(plan.weights, plan.options | {"odd": {"a b": "it's $HOME"}}, 8000)
    placement = place(plan, [])
    environment = placement.environment | {"EVALKIT_STOP_GRACE": "0" if ending == "kill" else "60"}
    process = KeptProcess(placement.wrap(vllm.parent, serve, {}, tmp_path), environment, tmp_path / "log")
    try:
        eventually(lambda: (tmp_path / "head").exists() and (tmp_path / "peer").exists())
        head, peer = (json.loads((tmp_path / name).read_text()) for name in ("head", "peer"))
        assert head["words"] == serve[1:]
        assert peer["words"] == [*serve[1:], "--node-rank", "1", "--headless"]
        if ending == "peer dies":
            psutil.Process(peer["pid"]).send_signal(signal.SIGKILL)
            eventually(process.exit_status)
    finally:
        process.stop()
    eventually(lambda: has_ended(head["pid"]) and has_ended(peer["pid"]))


def test_a_build_with_a_cpu_torch_is_refused_for_a_gpu(program, hardware):
    program("nvidia-smi", "print('0, GPU-0, NVIDIA L4, 23034, 580.65')")
    build = f"python:{ensure_build('0.32.0').python}"
    with pytest.raises(EvalkitError, match="cannot use a GPU"):
        prepare(Cell(model="glm", build=build, backend="native", hardware=hardware("weights: .")))


@pytest.mark.e2e
@pytest.mark.parametrize("in_container", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_real_vllm_is_launched_with_its_patch(program, hardware, monkeypatch, tmp_path, in_container):
    """With no GPU, the profile's own settings give that vLLM the scripted worker."""
    python = ensure_build("0.32.0").python
    scripted = Cell(model="glm", build="0.32.0")
    profile = {
        "accelerator": "other",
        "weights": str(ensure_model_folder(load_model("glm")).path),
        "environment": BACKENDS["scripted"].environment | {"PYTHONPATH": str(plugin_folder())},
        "options": WORKER_OPTIONS | BACKENDS["scripted"].engine_options(scripted, 4096) | {"max-model-len": 4096},
        "image": "vllm:v{build}" if in_container else None,
        "skip_checks": [] if in_container else ["model"],  # which imports vLLM once more
    }
    monkeypatch.setenv("IMAGE_ENVIRONMENT", str(python.parents[1]))
    if in_container:
        monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path / "cache"))
    build = "0.32.0" if in_container else f"python:{python}"
    case = evalkit.Case(id="one", model="glm", endpoint="completions", request={"prompt": "a", "max_tokens": 2})
    results = evalkit.run(case, build, hardware=hardware(json.dumps(profile)), patches="completions-skip-gate")
    assert results.verdict == "pass", results.trials["reason"][0]
    assert set(results.trials["backend"]) == {"native"}
    (provenance,) = results.provenance()
    assert provenance["versions"]["vllm"] == "0.32.0"
    assert [proof["imported"] for proof in provenance["patched_files"].values()] == [True]
