import json
import platform
import shutil
import subprocess
import sys
from urllib.parse import quote

import psutil
import pytest
from local_index import write_vllm, write_wheel

from evalkit import EvalkitError
from evalkit.servers.builds import index
from evalkit.servers.builds.install import cpu_torch_is_offered, not_for_cpu
from evalkit.servers.builds.resolve import cached_builds, ensure_build, expand_builds, source_fingerprint

ENSURE = [
    sys.executable,
    "-c",
    "from evalkit.servers.builds.resolve import *; print(ensure_build('0.32.0').fingerprint)",
]


def start_install():
    return subprocess.Popen(ENSURE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_release_gets_a_cpu_torch_and_its_own_xgrammar_and_nothing_for_a_gpu(host):
    build = ensure_build("latest")
    assert build.name == "0.32.0"
    installed = {path.name.removesuffix(".dist-info") for path in build.package.parent.glob("*.dist-info")}
    assert installed == {"vllm-0.32.0", "xgrammar-0.2.8", "torch-2.13.0+cpu"}


def test_two_processes_that_ask_for_one_build_install_it_once(host):
    host.held = "xgrammar-0.2.8"
    first = start_install()
    assert host.reached.wait(120)
    second = start_install()
    with pytest.raises(subprocess.TimeoutExpired):
        second.wait(2)
    host.gate.set()
    (one, said_first), (other, said_second) = first.communicate(), second.communicate()
    assert one == other != ""
    assert "Installing" in said_first and "Installing" not in said_second


def test_a_killed_install_never_counts_and_leaves_no_installer(host):
    host.held = "xgrammar-0.2.8"
    with start_install() as killed:
        assert host.reached.wait(120)
        installers = [child for child in psutil.Process(killed.pid).children(recursive=True) if child.name() == "uv"]
        killed.kill()
    assert installers and psutil.wait_procs(installers, timeout=60)[1] == []
    assert cached_builds() == []
    host.gate.set()
    assert ensure_build("0.32.0").versions["xgrammar"] == "0.2.8"
    assert cached_builds() == ["0.32.0"]


def test_a_failed_install_shows_its_cause_and_never_counts(host, tmp_path):
    wheel = write_vllm(tmp_path, "0.32.1", requires=["no-such-package"])
    with pytest.raises(EvalkitError, match="no-such-package"):
        ensure_build(str(wheel))
    assert list((tmp_path / "cache").glob("builds/*/")) == []


@pytest.mark.parametrize("setting", ["pip.conf", "PIP_FIND_LINKS", "UV_DEFAULT_INDEX"])
def test_the_users_index_settings_are_honoured(host, tmp_path, monkeypatch, setting):
    own = tmp_path / "own"
    shutil.copytree(host.root / "simple", own)
    write_vllm(own / "vllm", "0.40.0")
    for folder in own.iterdir():
        (folder / "index.html").write_text("".join(f'<a href="{w.name}">{w.name}</a>' for w in folder.glob("*.whl")))
    if setting == "pip.conf":
        (tmp_path / "pip.conf").write_text(f"[global]\nextra-index-url = {own.as_uri()}\n")
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    elif setting == "PIP_FIND_LINKS":
        monkeypatch.setenv(setting, " ".join(map(str, own.iterdir())))
        monkeypatch.setenv("PIP_NO_INDEX", "1")
    else:
        monkeypatch.setenv(setting, own.as_uri())
    assert expand_builds(["0.32.0..latest"]) == ["0.32.0", "0.40.0"]
    assert ensure_build("latest").version == "0.40.0"
    assert bool(host.requests) == (setting == "pip.conf")


@pytest.mark.parametrize("torch", ["2.13.0+cpu", "2.13.0"])
def test_torch_comes_from_its_cpu_index_or_else_from_the_users(host, tmp_path, monkeypatch, torch):
    links = tmp_path / "links"
    write_wheel(links, "torch", "2.13.0")
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"{host.url}/empty")
    monkeypatch.setenv("UV_FIND_LINKS", str(links))
    if torch.endswith("cpu"):
        monkeypatch.setenv("EVALKIT_TORCH_INDEX", f"{host.url}/simple")
    assert cpu_torch_is_offered() == torch.endswith("cpu")
    assert ensure_build(str(write_vllm(links, "0.32.1", requires=[]))).versions["torch"] == torch


def test_a_wheel_that_is_built_again_is_a_new_build(host, tmp_path):
    wheel = str(write_vllm(tmp_path, "0.32.1.dev3+gabc"))
    before, first = source_fingerprint(wheel), ensure_build(wheel)
    write_vllm(tmp_path, "0.32.1.dev3+gabc", parser="changed")
    assert source_fingerprint(wheel) != before
    assert (ensure_build(wheel).package / "parser.py").read_text() == "changed"
    assert (first.package / "parser.py").read_text() != "changed"


def test_a_nightly_is_found_by_its_commit_and_a_wheel_by_its_address(host):
    commit = "5df63a720" + "0" * 31
    folder = host.root / "nightly" / commit
    listing = []
    for machine in ("riscv64", platform.machine()):
        tag = f"manylinux_2_17_{machine}"
        wheel = write_vllm(folder, "0.32.1rc1.dev7+g5df63a720", tag=f"cp38-abi3-{tag}")
        listing.append({"package_name": "vllm", "platform_tag": tag, "path": f"../{quote(wheel.name)}"})
    (folder / "vllm").mkdir()
    (folder / "vllm" / "metadata.json").write_text(json.dumps(listing))
    names = [f"commit:{commit}", f"{host.url}/nightly/{commit}/{quote(wheel.name)}"]
    assert [ensure_build(name).version for name in names] == ["0.32.1rc1.dev7+g5df63a720"] * 2
    host.is_down = True
    assert [ensure_build(name).name for name in names] == names
    assert cached_builds() == names[:1]


def test_an_override_changes_only_what_it_must(host, imported):
    plain, changed = ensure_build("0.32.0"), ensure_build("0.32.0 with xgrammar==0.2.6")
    assert changed.versions == plain.versions | {"xgrammar": "0.2.6", "helper": "1.0"}
    assert changed.fingerprint != plain.fingerprint
    assert imported(changed, "xgrammar.VERSION, vllm.__file__") == f"0.2.6 {plain.package / '__init__.py'}"
    assert imported(plain, "xgrammar.VERSION, importlib.util.find_spec('helper')") == "0.2.8 None"
    assert subprocess.check_output([changed.python.with_name("vllm"), "serve"], text=True) == "0.2.6 vllm serve\n"


def test_the_users_own_environment_takes_a_rebuilt_wheel_as_an_override(host, tmp_path, imported):
    own = ensure_build("0.32.0")
    for mark in ("first", "second"):
        wheel = write_wheel(tmp_path, "xgrammar", "0.2.8", {"xgrammar/__init__.py": f"VERSION = {mark!r}"})
        assert imported(ensure_build(f"python:{own.python} with {wheel}"), "xgrammar.VERSION") == mark
    assert imported(own, "xgrammar.VERSION") == "0.2.8"


def test_warm_caches_work_offline(host, checkout, capsys):
    names = ["0.31.1", "0.31.1 with xgrammar==0.2.7", f"{checkout} over 0.31.1"]
    online = [ensure_build(name) for name in names]
    releases = expand_builds(["0.30.0..0.31.1"])
    host.is_down = True
    index._ask_for_version.cache_clear()  # as in a new process
    index._ask_for_versions.cache_clear()
    host.requests.clear()
    assert [ensure_build(name) for name in names] == online
    assert host.requests == []
    (checkout / "vllm" / "parser.py").write_text("edited offline")
    assert ensure_build(names[2]).fingerprint != online[2].fingerprint
    assert expand_builds(["0.30.0..0.31.1"]) == releases
    assert ensure_build("latest").name == "0.31.1"
    assert "`latest` is the newest installed, 0.31.1" in capsys.readouterr().err
    with pytest.raises(EvalkitError, match="index could not be asked"):
        ensure_build("0.32.0")


def test_a_native_build_never_takes_a_torch_for_the_cpu():
    requires = ["torch==2.13.0", "torchvision==0.28.0", "torchcodec>=0.14", "torch==2.9.0+cu129", "tilelang==0.1.12"]
    assert not_for_cpu(requires) == ["torch!=2.13.0+cpu", "torchvision!=0.28.0+cpu"]
