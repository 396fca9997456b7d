"""Bisections on real servers. The repositories are made from the source of a real release."""

import json
import shutil
import subprocess

import pytest
from local_index import commit, git, tree_state
from support import EVALKIT, cli, exported_rows

import evalkit
from evalkit import plots
from evalkit.analysis.bisection.search import repeats_needed
from evalkit.core.paths import CATALOG
from evalkit.running.sweeps.notebooks import execute_notebook, shipped_notebook
from evalkit.servers.builds.resolve import ensure_build

pytestmark = pytest.mark.e2e
CASE = "schema-with-tools"
FIX = CATALOG / "patches" / "schema-only-on-auto" / "from-0.32.diff"


@pytest.fixture
def repository(tmp_path):
    """One commit, with the files of 0.32.0 that vLLM's own repository holds too."""
    root = tmp_path / "vllm"
    built = shutil.ignore_patterns("__pycache__", "*.so", "vllm-rs", "_version.py", "third_party", "vllm_flash_attn")
    shutil.copytree(ensure_build("0.32.0").package, root / "vllm", ignore=built)
    git(root, "init", "-q", "-b", "main")
    git(root, "config", "gc.auto", "0")
    commit(root, "Release", {"requirements/common.txt": "xgrammar==0.2.8\nopenai-harmony>=0.0.3\n"})
    git(root, "tag", "v0.32.0")
    return root


def break_and_mend(root, between=lambda: None):
    sound = (root / "vllm" / "__init__.py").read_text()
    broken = commit(root, "Break the import", {"vllm/__init__.py": "import no_such_module\n"})
    between()
    return broken, commit(root, "Mend the import", {"vllm/__init__.py": sound})


def test_a_regression_is_named_and_found_again_from_the_other_side(tmp_path):
    done = cli("bisect", CASE, "--from", "0.31.0", "--to", "0.32.0", "--out", tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "0.32.0"), done.stderr
    runs = set(evalkit.load(tmp_path).trials["run"])
    backwards = evalkit.bisect(CASE, "0.32.0", "0.31.0", out=tmp_path)
    assert backwards.first_different == "0.31.0" and set(backwards.results.trials["run"]) == runs
    swapped = [build.split(" with ")[:2] for build in backwards.swapped]  # unpinned packages may follow
    assert swapped == [["0.32.0", "xgrammar==0.2.7"], ["0.31.0", "xgrammar==0.2.8"]]
    assert plots.bisection(backwards).get_suptitle() == f"{CASE}: the verdict changes at 0.31.0"
    unchanged = evalkit.bisect(f"{CASE}-no-tools", "0.31.0", "0.32.0", out=tmp_path)
    assert unchanged.first_different is None and unchanged.summary.startswith("No change")


@pytest.mark.slow
def test_an_uncommitted_fix_is_found_past_a_commit_that_cannot_run(repository, tmp_path):
    broken, mended = break_and_mend(repository)
    git(repository, "apply", FIX)
    before = tree_state(repository)
    done = cli("bisect", CASE, "--from", ".@v0.32.0", "--to", ".", "--out", tmp_path / "out", cwd=repository)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, str(repository)), done.stderr
    (skipped,) = [line for line in done.stdout.splitlines() if "skipped" in line]
    assert skipped.startswith(broken[:10]) and "no_such_module" in skipped
    record = json.loads((tmp_path / "out" / "bisect.json").read_text())
    assert [step["verdict"] for step in record["steps"]] == ["fail", "pass", "inconclusive", "fail"]
    assert record["case"] == CASE and record["last_same"].endswith(mended)
    assert tree_state(repository) == before


def test_an_end_that_cannot_run_stops_the_search(tmp_path):
    (tmp_path / "stale.diff").write_text("--- a/vllm/envs.py\n+++ b/vllm/envs.py\n@@ -1 +1 @@\n-no such line\n+x\n")
    done = cli("bisect", CASE, "--from", "0.31.0", "--to", "0.32.0", "--patch", "stale.diff", cwd=tmp_path)
    assert done.returncode == 125
    assert done.stdout.splitlines()[-1].startswith("The end 0.31.0 is unsupported")
    assert "does not apply" in done.stdout


@pytest.mark.slow
def test_the_founding_regression_is_vllms_own_change_in_0_32_0(tmp_path):
    done = cli("bisect", CASE, "--from", "0.28.0", "--to", "0.35.0", "--out", tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "0.32.0")
    assert len({row["run"] for row in exported_rows(tmp_path)}) == 5
    assert cli("bisect", CASE, "--from", "0.32.0", "--to", "0.35.0", "--out", tmp_path).returncode == 1
    execute_notebook(shipped_notebook("bisect"), tmp_path / "bisect.ipynb", {"out": str(tmp_path)})
    swapped = [row for row in exported_rows(tmp_path) if row["case"] == CASE and "xgrammar==" in row["build"]]
    assert {(row["build"].split()[0], row["verdict"]) for row in swapped} == {("0.31.0", "pass"), ("0.32.0", "fail")}


@pytest.mark.slow
def test_a_change_beside_a_commit_that_cannot_run_is_left_open(repository, tmp_path):
    broken, mended = break_and_mend(repository, lambda: git(repository, "apply", FIX))
    search = evalkit.bisect(CASE, f"{repository}@v0.32.0", f"{repository}@main", out=tmp_path / "out")
    assert (search.untestable, search.first_different) == ([f"{repository}@{broken}"], f"{repository}@{mended}")
    assert "Mend the import" in search.summary
    assert plots.bisection(search).get_suptitle().endswith("or just before")
    done = cli("bisect", CASE, "--from", f"{repository}@v0.32.0", "--to", f"{repository}@main", "--out", search.path)
    assert done.returncode == 125 and "could not run between them" in done.stdout


@pytest.mark.slow
def test_run_works_under_git_bisect_run(repository, tmp_path):
    git(repository, "apply", FIX)
    good = commit(repository, "Fix", {})
    commit(repository, "Words before", {"README.md": "before"})
    break_and_mend(repository)  # git tries the broken commit first
    git(repository, "apply", "--reverse", FIX)
    culprit = commit(repository, "Undo the fix", {})
    git(repository, "bisect", "start", "main", good)
    command = ["git", "bisect", "run", EVALKIT, "run", CASE, "--build", ".", "--out", tmp_path / "out"]
    done = subprocess.run(command, cwd=repository, capture_output=True, text=True)
    assert f"{culprit} is the first bad commit" in done.stdout, done.stdout + done.stderr
    assert "git bisect skip" in git(repository, "bisect", "log")
    assert git(repository, "status", "--porcelain", "--ignored") == ""


@pytest.mark.slow
def test_a_fault_that_real_weights_show_only_sometimes_is_repeated_until_it_would_show(repository, tmp_path):
    case = {"id": "top-k", "model": "smollm2", "endpoint": "completions", "expect": {"content": " time"}}
    case["request"] = {"prompt": "It was the first", "max_tokens": 1, "temperature": 1.3, "top_k": 1}
    source = repository / "vllm" / "sampling_params.py"
    source.write_text(source.read_text().replace("top_k=top_k,", "top_k=0,"))
    search = evalkit.bisect(case, f"{repository}@main", str(repository), backend="cpu", seed=0, out=tmp_path / "out")
    passing, failing = search.steps
    assert search.first_different == str(repository)
    assert 0 < failing.failed_repeats < failing.repeats == 10
    assert passing.repeats == max(10, repeats_needed(failing.failed_repeats, 10))
