import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import evalkit
from evalkit.core.paths import CATALOG
from evalkit.formats.catalog import catalog_files
from evalkit.formats.documents import read_document

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "scripts" / "matrix.py"
_spec = importlib.util.spec_from_file_location("matrix", SCRIPT)
matrix = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(matrix)

PUBLISHED_FILE = ROOT / "results" / "published" / "verdicts.csv"
REPORTED = [case for case in evalkit.load_cases(CATALOG / "cases" / "upstream") if case.tags["kind"] != "control"]


@pytest.fixture(scope="module")
def published():
    return pd.read_csv(PUBLISHED_FILE, index_col="case", keep_default_na=False)


def test_the_matrix_takes_every_folder_of_conformance_cases():
    taken = {Path(name).name for name in read_document(matrix.SWEEP)["cases"]}
    assert {folder.name for folder in (CATALOG / "cases").iterdir()} - taken == {
        "cost",
        "measurements",
        "real-weights",
        "runner",
    }


def test_a_case_is_named_as_its_file_and_no_name_hides_another():
    files = list((CATALOG / "cases").rglob("*.yaml"))
    assert len(files) == len(catalog_files("cases"))
    assert [case.id for case in evalkit.load_cases(files)] == [file.stem for file in files]
    assert matrix.matrix_cases()  # it refuses two controls that share an id and differ


def test_the_catalog_holds_eighty_reports_of_every_kind():
    assert len({case.upstream for case in REPORTED}) >= 80
    assert len({case.tags["kind"] for case in REPORTED}) >= 9
    for case in REPORTED:
        assert re.fullmatch(r"vllm-project/vllm#\d+", case.upstream), case.id
        assert case.notes and case.controls, case.id
        assert catalog_files("cases")[case.id].parent.name == case.tags["kind"]


def test_each_reported_case_fails_somewhere_in_the_published_matrix(published):
    """A case fails only where its controls pass. One that is newer than the published copy is not held to this."""
    rows = published.loc[published.index.isin([case.id for case in REPORTED])]
    assert len(rows) >= 25
    assert list(rows.index[~rows.eq("fail").any(axis=1)]) == []
    assert not published.eq("error").any(axis=None)


def test_a_case_fails_if_either_mode_does_and_releases_sort_as_versions():
    trials = pd.DataFrame(
        [("a", "0.100.0", "pass"), ("a", "0.100.0", "fail"), ("a", "0.20.0", "pass"), ("b", "0.100.0", "pass")],
        columns=["case", "build", "verdict"],
    )
    table = matrix.verdict_table(trials)
    assert list(table.columns) == ["0.20.0", "0.100.0"]
    assert table.to_numpy().tolist() == [["pass", "fail"], ["", "pass"]]


def test_a_range_of_failures_spans_a_release_that_was_not_run_but_not_one_that_was_not_judged():
    verdicts = pd.Series(["fail", "", "fail", "inconclusive", "fail", "pass"], index=list("abcdef"))
    assert matrix.failing_ranges(verdicts) == "a to c, e"
    assert matrix.failing_ranges(verdicts[-1:]) == "none"


def test_the_family_table_counts_faults_and_marks_broken_controls():
    cases = evalkit.load_cases(["gemma4-call", "gemma4-null", "gemma4-float-split"])
    table = pd.DataFrame(
        {
            "old": ["unsupported"] * 3,
            "part": ["pass", "fail", ""],
            "bad": ["fail", "inconclusive", "inconclusive"],
            "new": ["pass", "fail", "pass"],
        },
        index=[case.id for case in cases],
    )
    line = matrix.family_table(table, cases, {"gemma4-call"}).loc["gemma4"]
    assert line.to_dict() == {"cases": "2", "old": "–", "bad": "0\\*", "new": "1"}


def test_changes_compare_the_newest_releases_and_leave_out_new_cases():
    before = pd.DataFrame({"1": ["fail"] * 3, "2": ["pass", "pass", "fail"]}, index=["same", "broke", "mended"])
    now = pd.DataFrame({"3": ["pass", "fail", "pass", "fail"]}, index=["same", "broke", "mended", "new"])
    assert matrix.changes(before, now)["now"].to_dict() == {"broke": "fail", "mended": "pass"}


@pytest.mark.e2e
def test_reported_faults_show_for_the_reported_reason_on_an_old_release():
    symptoms = {
        "json-object-false": "killed the engine: ValueError",
        "qwen3-call-in-reasoning": "finish_reason is stop",
        "drafts-skip-grammar": '"It is 7." breaks the json constraint',
        "gemma4-float-split": "108.02",
        "responses-reasoning-tokens": "usage counts no reasoning tokens",
    }
    results = evalkit.run(list(symptoms), "0.19.0")
    for case, symptom in symptoms.items():
        trial = results.where(case=case, stream=True).trials.iloc[0]
        assert trial["verdict"] == "fail" and symptom in trial["reason"], (case, trial["reason"])


@pytest.mark.e2e
def test_the_same_faults_are_gone_on_a_new_release():
    results = evalkit.run(["drafts-skip-grammar", "drafts-double-brace", "json-object-false"], "0.32.0")
    assert set(results.trials["verdict"]) == {"pass"}, results


@pytest.mark.e2e
@pytest.mark.slow
def test_the_scheduled_run_repeats_the_published_verdicts_and_reports_a_regression(tmp_path, published):
    def run(baseline):
        baseline.to_frame().to_csv(tmp_path / "before.csv")
        command = [sys.executable, SCRIPT, tmp_path / "out", "--builds", "0.32.0", "--against", tmp_path / "before.csv"]
        return subprocess.run(command, capture_output=True, text=True, timeout=3600)

    same = run(published["0.32.0"])
    assert same.returncode == 0 and ": 0 changed" in same.stdout, same.stdout + same.stderr
    assert (tmp_path / "out" / "matrix.png").stat().st_size > 10_000
    worse = run(published["0.31.0"])
    assert worse.returncode == 1 and "| schema-with-tools | pass | fail |" in worse.stdout
