"""A results folder as a release wrote it. Every later release must open it, whole."""

import shutil
from pathlib import Path

import pytest
from support import cli, exported_rows

import evalkit

STORED = Path(__file__).with_name("format-1")


def test_its_verdicts_details_and_provenance_open():
    results = evalkit.load(STORED)
    assert len(results) == 12
    assert results.where(patches="none").verdict == "fail"
    assert results.where(patches="schema-only-on-auto").verdict == "pass"
    (exchange,) = results.detail("schema-with-tools", patches="none", stream=True)["exchanges"]
    assert "<tool_call>" in exchange["trace"]["written"]
    assert exchange["deltas"]
    assert {run["versions"]["xgrammar"] for run in results.provenance()} == {"0.2.8"}


def test_it_exports_and_makes_a_report(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    assert len(exported_rows(folder, "--full")) == 12
    assert "schema-with-tools" in evalkit.write_report(folder).read_text()


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "evalkit.json").write_text('{"format_version": 99}')
    done = cli("export", tmp_path)
    assert (done.returncode, "needs a newer evalkit" in done.stderr) == (2, True)


def test_half_a_row_at_the_end_never_counted(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    rows = next(folder.glob("cells/*/trials.jsonl"))
    rows.write_text(rows.read_text() + '{"case": "cut sho')
    assert len(evalkit.load(folder)) == 12
    rows.write_text(rows.read_text() + "\n")
    with pytest.raises(evalkit.InputError, match="damaged"):
        len(evalkit.load(folder))
