import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evalkit.servers.builds.resolve import ensure_build

FAULT = Path(__file__).parents[2] / "benchmarks/planted/glm/merged-arguments-overwrite.diff"


def run_pytest(folder, tests, *options):
    (folder / "pytest.ini").write_text("")
    (folder / "test_parser.py").write_text(tests)
    command = [sys.executable, "-m", "pytest", "test_parser.py", "-rA", "-p", "no:cacheprovider", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=1200).stdout


def test_an_unused_plugin_imports_next_to_nothing(tmp_path):
    tests = """
import sys
def test_imports():
    ours = {name for name in sys.modules if name.startswith("evalkit")}
    assert ours == {"evalkit", "evalkit.pytest_plugin"}
"""
    assert "1 passed" in run_pytest(tmp_path, tests)


def test_the_mark_gives_one_test_for_each_catalog_case_of_a_model(tmp_path):
    tests = """
import pytest
@pytest.mark.evalkit_cases(model="kimi-k2")
def test_case(evalkit_case):
    assert evalkit_case.model == "kimi-k2"
"""
    output = run_pytest(tmp_path, tests, "--strict-markers")
    assert "PASSED test_parser.py::test_case[kimi-k2-call]" in output
    assert "FAILED" not in output


def test_outside_a_checkout_the_fixture_asks_for_a_build(tmp_path):
    assert "give --evalkit-build" in run_pytest(tmp_path, "def test_call(evalkit_check): evalkit_check('glm-call')")


TESTS = """
import evalkit
[call] = evalkit.load_cases("glm-call")
merged = call.replace(id="merged", deltas=[1000])
def test_holds(evalkit_check):
    evalkit_check("glm-call", patches=PATCHES)
def test_breaks(evalkit_check):
    evalkit_check(["glm-call", merged], patches=PATCHES)
def test_control_breaks(evalkit_check):
    evalkit_check(call.replace(id="guarded", controls=[merged]), patches=PATCHES)
"""


def assert_the_fault_shows(output):
    assert "PASSED test_parser.py::test_holds" in output
    assert "merged (streamed, scripted backend): fail" in output
    assert "guarded (plain, scripted backend): inconclusive" in output
    assert "2 failed, 1 passed" in output


@pytest.mark.e2e
def test_a_broken_parser_fails_the_tests_that_meet_it(tmp_path):
    assert_the_fault_shows(run_pytest(tmp_path, f"PATCHES = [{str(FAULT)!r}]{TESTS}", "--evalkit-build", "0.32.0"))


@pytest.mark.slow
@pytest.mark.e2e
def test_the_root_folder_is_the_checkout(tmp_path):
    shutil.copytree(
        ensure_build("0.32.0").package,
        tmp_path / "vllm",
        ignore=shutil.ignore_patterns("*.so", "*.pyc", "vllm-rs", "third_party"),
    )
    subprocess.run(["git", "apply", FAULT], cwd=tmp_path, check=True)
    assert_the_fault_shows(run_pytest(tmp_path, f"PATCHES = []{TESTS}"))
