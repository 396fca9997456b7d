"""A results folder as f68c259 wrote it. Every later release must open it, whole."""

import json
import shutil
from pathlib import Path

import pytest
from support import exported_rows

import evalkit

STORED = Path(__file__).with_name("format-2")


def test_every_stored_value_is_exported_and_each_row_gains_its_faults_or_obstacle():
    stored = [json.loads(line) for file in sorted(STORED.glob("cells/*/trials.jsonl")) for line in file.open()]
    rows = exported_rows(STORED, "--full")
    for before, after in zip(stored, rows, strict=True):
        kept = before.keys() - {"format_version", "options", "engine", "tags", "detail_offset", "detail_size"}
        assert {key: after[key] for key in kept} == {key: before[key] for key in kept}
        assert after["faults"] == after["failed_checks"] == [each["check"] for each in after["findings"]]
    assert {row["case"]: row["obstacle"] for row in rows if row["obstacle"]} == {"blocked": "blocked"}
    assert evalkit.load(STORED).detail("two-steps")["findings"][0]["step"] == 2


def test_it_compares_and_makes_a_report_and_drafts(tmp_path):
    results = evalkit.load(folder := shutil.copytree(STORED, tmp_path / "copy"))
    unpatched, patched = (results.where(patches=name) for name in ("none", "schema-only-on-auto"))
    assert evalkit.compare(patched, unpatched).flips[["case", "change"]].to_numpy().tolist() == [
        ["schema-with-tools", "worse"]
    ]
    assert "schema-only-on-auto fixes it on 0.32.0" in evalkit.write_report(folder).read_text()
    assert "schema-only-on-auto" in evalkit.write_issue(folder, "schema-with-tools", shrink=False).read_text()


def test_its_stored_cases_load():
    lines = (line for file in STORED.glob("cells/*/cases.jsonl") for line in file.open())
    assert any(case.build_wide for line in lines for case in evalkit.load_cases(json.loads(line)["case"]))


@pytest.mark.e2e
def test_a_draft_shrinks_its_failure_and_a_new_run_joins_it(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    assert "could not repeat" not in evalkit.write_issue(folder, "two-steps", explain=False).read_text()
    evalkit.run("schema-with-tools", "0.32.0", out=folder)
    assert len(evalkit.load(folder)) == len(evalkit.load(STORED))
