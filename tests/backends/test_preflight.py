"""What would stop a native server is said in one line, before anything is installed or downloaded."""

import platform
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub.constants  # noqa: F401 (reads the real cache's place before a test moves it)
import pytest

from evalkit.core.cell import Cell
from evalkit.core.errors import EvalkitError
from evalkit.core.paths import GIB
from evalkit.models.sources.checkpoint import fetch_repository
from evalkit.models.weights import WEIGHT_FILES, bytes_to_download
from evalkit.servers.backends import native
from evalkit.servers.backends.native.devices import Device
from evalkit.servers.backends.native.plan import plan_native
from evalkit.servers.backends.native.preflight import before_the_build, check_peers_have, surveyed
from evalkit.servers.builds.build import Build

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
H100 = "{0}, GPU-{0}abc, NVIDIA H100 80GB HBM3, 81559, 580.65"
SPARK = "{0}, GPU-{0}abc, NVIDIA GB10, [N/A], 580.65"


@pytest.fixture(autouse=True)
def _nothing_is_downloaded(tmp_path, monkeypatch):
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(native, "ensure_build", lambda *_, **__: pytest.fail("it went on to install"))
    yield
    assert not (tmp_path / "cache").exists()
    assert not (tmp_path / "hub").exists()


@pytest.fixture
def gpus(program):
    return lambda count, row=H100: program("nvidia-smi", f"for n in range({count}): print({row!r}.format(n))")


def free_disk(monkeypatch, gib):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=gib * GIB))


def cell(hardware=None, model="smollm2", build="0.32.0", **settings):
    return Cell(model=model, build=build, backend="native", hardware=hardware, **settings)


def refusal(*arguments, **settings):
    with pytest.raises(EvalkitError) as raised:
        native.prepare(cell(*arguments, **settings))
    assert "\n" not in str(raised.value)
    return str(raised.value)


def test_no_gpu(program):
    assert "no NVIDIA GPU on this machine (No devices were found)" in refusal()


def test_too_few_gpus(gpus, monkeypatch):
    gpus(2)
    assert "has 2, and the hardware profile gpt-oss-120b-4x-gpu needs 4" in refusal("gpt-oss-120b-4x-gpu", "gpt-oss")
    assert "has 2, and the native backend needs 4" in refusal(options={"tensor-parallel-size": 4})
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "has 0 with CUDA_VISIBLE_DEVICES=" in refusal()


def test_a_listed_device_that_does_not_exist(gpus, hardware):
    gpus(2)
    assert "has 1 with CUDA_VISIBLE_DEVICES=1,2" in refusal(hardware("devices: [1, 2]"))


def test_too_little_gpu_memory(gpus):
    gpus(8)
    assert "has 79.6 GiB, and the hardware profile glm-5.2-8x-h200 needs 130" in refusal("glm-5.2-8x-h200", "glm")


def test_unified_memory_is_not_taken_for_none(gpus, hardware, monkeypatch):
    gpus(1, SPARK)
    free_disk(monkeypatch, 100)
    plan = plan_native(cell(hardware("{device_memory_gib: 100, weights: ., peers: [second], address: first}")))
    assert before_the_build(plan, "0.32.0") == {
        peer: [Device("NVIDIA GB10", None, "580.65")] for peer in (None, "second")
    }


def passes(profile, build="0.32.0"):
    return bool(before_the_build(plan_native(cell(profile, build=build)), build))


def test_a_driver_too_old_for_the_releases_cuda(gpus, hardware, monkeypatch):
    gpus(1, H100.replace("580.65", "570.86.15"))
    free_disk(monkeypatch, 100)
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    for profile in (None, "container"):
        assert "has 570.86.15, and vLLM 0.32.0 is built for CUDA 13, which needs 580" in refusal(profile)
    assert passes(hardware("weights: ."), "0.19.0")
    assert passes(hardware("{weights: ., image: 'vllm/vllm-openai:v{build}-cu129'}"))
    assert passes(hardware("{weights: ., skip_checks: [driver]}"))
    gpus(1, H100.replace("580.65", "520.61"))
    assert "CUDA 12, which needs 525" in refusal(build="0.19.0")


def test_a_torch_that_has_no_cuda_on_aarch64(gpus, hardware, monkeypatch):
    gpus(1, SPARK)
    free_disk(monkeypatch, 100)
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    monkeypatch.setattr(native.preflight, "uv_environment", dict)
    assert "on aarch64, the torch that vLLM 0.19.0 takes" in refusal(build="0.19.0")
    assert passes(hardware("weights: ."), "0.20.0")


@pytest.mark.parametrize(
    ("variable", "words"), [("CUDA_HOME", "nvcc"), ("CC", "a C compiler"), ("CXX", "a C++ compiler")]
)
def test_a_missing_compiler(gpus, hardware, monkeypatch, variable, words):
    gpus(1)
    free_disk(monkeypatch, 100)
    monkeypatch.setenv(variable, "/not/there")
    assert f"this machine lacks {words} (" in refusal()
    assert passes(hardware("{weights: ., skip_checks: [compilers]}"))
    assert passes(hardware("{weights: ., extends: container}"))


def test_a_python_without_its_headers(gpus, program, monkeypatch):
    gpus(1)
    bare = "import sys, sysconfig; source, sys.argv = sys.argv[2], ['-c']\n"
    bare += "sysconfig.get_paths = lambda **_: {'include': '/not/there'}; exec(source)"
    monkeypatch.setenv("EVALKIT_PYTHON", str(program("bare-python", bare)))
    monkeypatch.delenv("CPATH")
    assert "lacks Python.h (install python3." in refusal()


def survey(profile, tmp_path, cuda="13.0", driver="580.65"):
    """With a build that is this Python, and a torch that only states its CUDA."""
    (tmp_path / "torch").mkdir(exist_ok=True)
    (tmp_path / "torch" / "__init__.py").write_text("raise SystemExit('it must not be imported')")
    (tmp_path / "torch" / "version.py").write_text(f"cuda = {cuda!r}")
    placement = native.place(plan_native(cell(profile)), [str(tmp_path)])
    devices = {peer: [Device("GPU", 80, driver)] for peer in (None, *placement.hardware.peers)}
    return surveyed(placement, Build("mine", Path(sys.executable), tmp_path, {}, ""), devices)


def test_an_installed_build_is_held_to_its_own_torch(program, hardware, tmp_path):
    profile = hardware("weights: .")
    assert survey(profile, tmp_path, "12.9", "535.1").addresses == {}
    with pytest.raises(EvalkitError, match="built for CUDA 13, which needs 580"):
        survey(profile, tmp_path, "13.0", "535.1")
    with pytest.raises(EvalkitError, match="cannot use a GPU"):
        survey(profile, tmp_path, None)


def test_a_peer_finds_the_compilers_and_announces_its_own_address(program, hardware, tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_HOME")
    monkeypatch.setenv("CC", program("only-on-my-path", "").name)
    placement = survey(hardware("{peers: [second], address: 127.0.0.1}"), tmp_path)
    assert placement.addresses == {"second": "127.0.0.1"}
    assert placement.parts(["vllm"], {}, None)[1].environment["VLLM_HOST_IP"] == "127.0.0.1"


def test_too_little_disk_counts_the_weights_and_the_build(gpus, monkeypatch):
    gpus(1)
    free_disk(monkeypatch, 10.1)
    assert f"10.1 GiB free, against 0.3 GiB for {SMALL} and 10.0 GiB for vLLM's environment" in refusal()


def test_weights_that_are_cached_need_no_room():
    folder = fetch_repository(SMALL, WEIGHT_FILES)
    assert bytes_to_download(SMALL, folder.parents[2]) == 0


def test_a_name_that_no_repository_can_have(hardware):
    assert "has no model a/b/c" in refusal(hardware("{accelerator: other, weights: a/b/c}"))


def test_a_missing_folder_of_weights(hardware):
    assert "there is no folder" in refusal(hardware("{accelerator: other, weights: ./absent}"))


def test_variables_that_a_profile_needs(monkeypatch):
    monkeypatch.setenv("SPARK_PEER", "second")
    assert refusal("glm-5.3-flash-2x-spark", "glm").endswith("export SPARK_ADDRESS, SPARK_INTERFACE")


def test_a_peer_that_cannot_be_reached(gpus, hardware):
    gpus(1)
    assert "cannot reach the peer unreachable" in refusal(hardware("{peers: [unreachable], address: first}"))


def test_a_peer_that_lacks_a_folder(program, hardware, tmp_path):
    profile = plan_native(cell(hardware("{peers: [second], address: first}"))).hardware
    check_peers_have(profile, [str(tmp_path)])
    with pytest.raises(EvalkitError, match=r"rsync -aR '.*/not there' second:/"):
        check_peers_have(profile, [str(tmp_path / "not there")])


def test_a_container_engine_that_is_missing_or_down(gpus, program, hardware):
    gpus(1)
    program("docker", "raise SystemExit('Cannot connect to the daemon')")
    assert "Cannot connect to the daemon" in refusal("container")
    assert "needs no-such-engine" in refusal(hardware("{extends: container, container_command: [no-such-engine]}"))
