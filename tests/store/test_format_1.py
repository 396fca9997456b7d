"""A results folder as a release wrote it. Every later release must open it, whole."""

import re
import shutil
from pathlib import Path

import pytest
from support import cli, exported_rows

import evalkit

STORED = Path(__file__).with_name("format-1")
SWEPT = Path(__file__).with_name("format-1-sweep")  # and a run on the url backend, both written by bc3ab96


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


def test_half_a_row_at_the_end_never_counted(tmp_path, capsys):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    rows = next(folder.glob("cells/*/trials.jsonl"))
    rows.write_text(rows.read_text() + '{"case": "cut sho')
    assert len(evalkit.load(folder)) == 12
    rows.write_text(rows.read_text() + "\n")
    assert (len(evalkit.load(folder)), evalkit.load(folder).verdict) == (12, "error")
    assert "line 7, is damaged" in capsys.readouterr().err


def test_a_row_with_a_count_that_is_no_number_opens(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    rows = next(folder.glob("cells/*/trials.jsonl"))
    rows.write_text(re.sub(r'"completion_tokens": \d+', '"completion_tokens": NaN', rows.read_text(), count=1))
    results = evalkit.load(folder)
    assert (len(results), results.trials["completion_tokens"].isna().sum(), results.verdict) == (12, 1, "fail")


def test_its_rows_gain_the_address_that_their_cell_recorded():
    found = {(row["backend"], row["url"], row["format_version"]) for row in exported_rows(SWEPT / "out")}
    assert found == {("scripted", None, 3), ("url", "http://127.0.0.1:8123", 3)}
    assert len(evalkit.load(SWEPT / "out").where(url="http://127.0.0.1:8123")) == 2


@pytest.mark.e2e
def test_its_sweep_reports_and_resumes_in_the_same_cells(tmp_path):
    def verdicts():
        return sorted((row["cell"], row["case"], row["stream"], row["verdict"]) for row in exported_rows(out))

    out = shutil.copytree(SWEPT / "out", tmp_path / "out")
    before = verdicts()
    assert "farewell" in evalkit.write_report(out).read_text()
    assert cli("sweep", SWEPT / "sweep.yaml", "--out", out).returncode == 0
    assert verdicts() == before and len(before) == 6
    assert "left to run: 0 cells" in cli("sweep", SWEPT / "sweep.yaml", "--out", out).stderr
