import json
import platform
import shutil

from local_index import PARSER, commit, git, tree_state, write_vllm, write_wheel

from evalkit.servers.builds.resolve import ensure_build, resolve_build, source_fingerprint


def sources(build):
    files = (path for path in build.package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {str(path.relative_to(build.package)): path.read_text() for path in files}


def test_uncommitted_changes_run_over_the_releases_compiled_files(host, checkout, imported):
    (checkout / ".git" / "info" / "exclude").write_text("notes.txt\n")
    for path, text in {"parser.py": "EDITED = 1", "new.py": "", "notes.txt": "", "_C.abi3.so": "stale"}.items():
        (checkout / "vllm" / path).write_text(text)
    (checkout / "vllm" / "old.py").unlink()
    before = tree_state(checkout)
    build = ensure_build(str(checkout))
    expected = {"__init__.py": "VERSION = '0.32.0'\n", "parser.py": "EDITED = 1", "new.py": ""}
    assert sources(build) == expected | {"_C.abi3.so": "kernels of 0.32.0"}
    assert build.version.startswith("0.32.0+source.")
    assert imported(build, "importlib.import_module('vllm.parser').EDITED") == "1"
    assert tree_state(checkout) == before


def test_an_edit_installs_nothing_and_leaves_the_running_build_alone(host, checkout, imported):
    parser = checkout / "vllm" / "parser.py"
    parser.write_text("EDITED = 1")
    first, fingerprint = ensure_build(str(checkout)), source_fingerprint(str(checkout))
    assert imported(first, "importlib.import_module('vllm.parser').EDITED") == "1"
    host.requests.clear()
    parser.write_text("EDITED = 2")  # the same size, and perhaps the same second
    second = ensure_build(str(checkout))
    assert (second.python, host.requests) == (first.python, [])
    assert source_fingerprint(str(checkout)) != fingerprint
    (bytecode,) = second.package.glob("__pycache__/*")
    assert bytecode.samefile(first.package / "__pycache__" / bytecode.name) and bytecode.name.startswith("__init__")
    assert imported(second, "importlib.import_module('vllm.parser').EDITED") == "2"
    assert sources(first)["parser.py"] == "EDITED = 1"


def test_a_commit_is_read_without_touching_the_tree_and_brings_its_own_requirements(host, checkout, monkeypatch):
    commit(checkout, "Older grammar", {"requirements/common.txt": "xgrammar<0.2.8\nflashinfer-python\n"})
    (checkout / "vllm" / "parser.py").write_text("uncommitted")
    before = tree_state(checkout)
    monkeypatch.setenv("GIT_DIR", "/nowhere")  # as in another repository's hook
    tagged, head = (ensure_build(f"{checkout}@{revision}") for revision in ("v0.32.0", "main"))
    assert sources(tagged)["parser.py"] == sources(head)["parser.py"] == PARSER
    assert (tagged.versions["xgrammar"], head.versions["xgrammar"]) == ("0.2.8", "0.2.7")
    assert ensure_build(f"{checkout} with xgrammar==0.2.8").versions["xgrammar"] == "0.2.8"
    assert tree_state(checkout) == before


def test_the_base_is_the_release_nearest_to_what_the_checkout_says(host, checkout, capsys):
    def kernels(name):
        return sources(ensure_build(name))["_C.abi3.so"].split()[-1]

    git(checkout, "tag", "-d", "v0.32.0")
    assert kernels(str(checkout)) == "0.32.0"
    assert "has no version tag" in capsys.readouterr().err
    git(checkout, "tag", "v0.31.2rc0")
    assert kernels(str(checkout)) == "0.31.1"
    assert kernels(f"{checkout} over 0.32.0") == "0.32.0"
    shutil.rmtree(checkout / ".git")
    (checkout / "vllm" / "_version.py").write_text("__version__ = version = '0.31.1'\n")
    assert kernels(str(checkout)) == "0.31.1"


def test_on_native_a_branch_runs_over_the_nightly_of_its_last_upstream_commit(host, checkout):
    upstream = commit(checkout, "Upstream", {"vllm/upstream.py": ""})
    git(checkout, "remote", "add", "upstream", "https://git.invalid/vllm-project/vllm.git")
    git(checkout, "update-ref", "refs/remotes/upstream/main", upstream)
    commit(checkout, "Mine", {"vllm/mine.py": ""})
    folder = host.root / "nightly" / upstream / "vllm"
    wheel = write_vllm(folder, "0.32.1.dev1", requires=["xgrammar", "torch==2.10.0"])
    write_wheel(host.root / "simple" / "torch", "torch", "2.10.0")
    listing = [{"package_name": "vllm", "platform_tag": f"manylinux_2_28_{platform.machine()}", "path": wheel.name}]
    (folder / "metadata.json").write_text(json.dumps(listing))
    build = ensure_build(resolve_build(str(checkout)), native=True)
    assert sources(build)["_C.abi3.so"] == "kernels of 0.32.1.dev1" and "mine.py" in sources(build)
    assert build.versions["torch"] == "2.10.0"
