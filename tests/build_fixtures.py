import os
import subprocess

import pytest
from local_index import PARSER, Host, commit, git, write_vllm, write_wheel

RELEASES = ["0.16.0", "0.30.0", "0.31.0", "0.31.1", "0.32.0"]


@pytest.fixture(scope="session")
def _host(tmp_path_factory):
    root = tmp_path_factory.mktemp("host")
    simple = root / "simple"
    for version in [*RELEASES, "0.33.0rc1"]:
        write_vllm(simple / "vllm", version)
    for version in ("0.2.6", "0.2.7", "0.2.8"):
        write_wheel(simple / "xgrammar", "xgrammar", version, requires=["triton", *["helper"] * (version == "0.2.6")])
    write_wheel(simple / "helper", "helper", "1.0")
    write_wheel(simple / "triton", "triton", "3.0")
    write_wheel(simple / "torch", "torch", "2.13.0+cpu")
    host = Host(root)
    yield host
    host.close()


@pytest.fixture
def host(_host, tmp_path, tmp_path_factory, monkeypatch):
    """An empty cache, and one host on loopback as the index, PyTorch's index, the nightly index and GitHub."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    settings = {
        "EVALKIT_CACHE": tmp_path / "cache",
        "EVALKIT_TORCH_INDEX": f"{_host.url}/torch-cpu",
        "EVALKIT_NIGHTLY_INDEX": f"{_host.url}/nightly",
        "EVALKIT_GITHUB_URL": f"{_host.url}/github",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_INDEX_URL": f"{_host.url}/simple",
        "PIP_NO_CACHE_DIR": "1",
        "UV_CACHE_DIR": tmp_path / "uv",
        "UV_NO_CONFIG": "1",
        "UV_HTTP_RETRIES": "0",
        "UV_PYTHON_DOWNLOADS": "never",
        "no_proxy": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    _host.requests.clear()
    _host.is_down, _host.held = False, None
    _host.gate.clear()
    _host.reached.clear()
    yield _host
    _host.gate.set()


@pytest.fixture
def checkout(tmp_path):
    """A repository with the sources of the tiny 0.32.0, under that tag."""
    root = tmp_path / "my work with spaces"
    root.mkdir()
    git(root, "init", "-q", "-b", "main")
    files = {"vllm/__init__.py": "VERSION = '0.32.0'\n", "vllm/parser.py": PARSER, "vllm/old.py": ""}
    commit(root, "Release", files | {"requirements/common.txt": "# for grammars\nxgrammar == 0.2.8  # pinned\n"})
    git(root, "tag", "v0.32.0")
    return root


@pytest.fixture
def imported():
    """What a build's interpreter gets for an expression about its packages."""

    def evaluate(build, expression):
        code = f"import importlib.util, vllm, xgrammar; print({expression})"
        path = {"PYTHONPATH": str(build.package.parent)} if build.is_snapshot else {}
        done = subprocess.run([build.python, "-P", "-c", code], capture_output=True, text=True, env=path)
        return done.stdout.strip() or done.stderr

    return evaluate
