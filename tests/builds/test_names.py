import platform
import sys

import pytest
from local_index import git, write_vllm, write_wheel

from evalkit import EvalkitError, InputError
from evalkit.formats.documents import read_document
from evalkit.servers.builds.names import parse_build
from evalkit.servers.builds.resolve import expand_builds, resolve_build


def test_releases_and_ranges_become_lasting_names(host):
    expected = {
        "latest": ["0.32.0"],
        "v0.31": ["0.31.0"],
        "0.31.x": ["0.31.1"],
        "0.33.0rc1": ["0.33.0rc1"],
        "0.30.0..0.31.1": ["0.30.0", "0.31.0", "0.31.1"],
        "0.31.1 .. latest": ["0.31.1", "0.32.0"],
        "0.31.1..": ["0.31.1", "0.32.0"],
        "0.30.x..latest": ["0.30.0", "0.31.1", "0.32.0"],
        "0.31.x..0.32.x with XGrammar < 0.2.8": ["0.31.1 with xgrammar==0.2.7", "0.32.0 with xgrammar==0.2.7"],
        "0.32.0 with xgrammar==0.2.6 with helper with xgrammar==0.2.7": [
            "0.32.0 with helper==1.0 with xgrammar==0.2.7"
        ],
    }
    assert {name: expand_builds([name]) for name in expected} == expected
    assert expand_builds(["0.32.0", "0.31.1..0.32.0", "latest"]) == ["0.32.0", "0.31.1"]


def test_a_release_that_yaml_reads_as_a_number_keeps_its_zero(host, tmp_path):
    (tmp_path / "sweep.yaml").write_text("builds: [0.30]\n")
    assert expand_builds(read_document(tmp_path / "sweep.yaml")["builds"]) == ["0.30.0"]


def test_paths_count_from_the_file_that_names_them(host, checkout, tmp_path, monkeypatch):
    wheel = write_vllm(tmp_path / "dist", "0.32.1.dev3+gabc")
    grammar = write_wheel(tmp_path / "dist", "xgrammar", "0.3.0")
    monkeypatch.chdir("/")
    head = git(checkout, "rev-parse", "HEAD")
    given = [f"dist/{wheel.name}", checkout.name, f"{checkout.name}@v0.32.0 over 0.31 with dist/{grammar.name}"]
    names = expand_builds(given, beside=tmp_path)
    assert names == [str(wheel), str(checkout), f"{checkout}@{head} over 0.31.0 with xgrammar @ {grammar.as_uri()}"]
    assert expand_builds(names) == names
    assert parse_build(names[2]).local_paths == [checkout, grammar]


def test_a_wrong_name_gets_one_line_with_its_cause(host, checkout, tmp_path):
    (tmp_path / "vllm (1).whl").touch()
    causes = {
        "0.99.0": "no vLLM release 0.99.0",
        "0.99.x": "no vLLM release 0.99.x",
        "0.30.0..0.99.0": "no vLLM release 0.99.0",
        "0.32.0..0.30.0": "older release first",
        "0.16.0": "too old",
        "newest": "unknown build 'newest'",
        "": "unknown build",
        "x" * 300: "unknown build",
        "x" * 5000: "longer than the limit",
        "./nowhere": "neither a file nor a folder",
        "vllm (1).whl": "keeps the name that it was built with",
        str(write_wheel(tmp_path, "xgrammar", "1.0")): "not of vLLM",
        str(tmp_path): "not a vLLM checkout",
        f"{checkout}@no-such-branch": "has no commit 'no-such-branch'",
        f"{checkout}@--all": "has no commit",
        f"python:{sys.executable}": "has no vLLM installed",
        "commit:abc123": "whole hash",
        f"commit:{'0' * 40}": "has no nightly wheel",
        "0.32.0 with xgrammar==9": "no xgrammar release 9",
        "0.32.0 with xgrammar=0.2.7": "must be a requirement",
        "0.32.0 with vllm==0.31.0": "not vLLM itself",
        "0.32.0 over 0.31.0": "puts a checkout over",
        f"{host.url.replace('//', '//me:hunter2@')}/vllm-0.32.0-py3-none-any.whl": "leave credentials out",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause) as raised:
            expand_builds([name])
        assert "\n" not in str(raised.value) and "hunter2" not in str(raised.value)
    with pytest.raises(InputError, match="only a sweep"):
        resolve_build("0.30.0..0.32.0")


@pytest.mark.parametrize(("system", "machine"), [("Darwin", "arm64"), ("Linux", "ppc64le")])
def test_a_system_without_wheels_is_told_so(host, monkeypatch, system, machine):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    for name in ("0.32.0", "latest", "0.30.0..0.32.0", f"commit:{'0' * 40}"):
        with pytest.raises(EvalkitError, match=f"no wheel for this system \\({system} {machine}.*--url"):
            expand_builds([name])
    assert host.requests == []


def test_a_release_whose_wheels_do_not_fit_is_not_built_from_source(host, tmp_path, monkeypatch):
    write_vllm(tmp_path / "links", "0.40.0", tag="py3-none-manylinux_2_99_riscv64")
    (tmp_path / "links" / "vllm-0.40.0.tar.gz").touch()
    monkeypatch.setenv("UV_FIND_LINKS", str(tmp_path / "links"))
    with pytest.raises(EvalkitError, match="no wheel for this system"):
        resolve_build("0.40.0")
