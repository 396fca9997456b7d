"""What a report claims, from made-up verdicts: it must set like against like."""

import json
import subprocess

import pytest

import evalkit
from evalkit.analysis.bisection.record import Bisection, Step
from evalkit.analysis.bugs.survey import Survey
from evalkit.cli.options import _parse_server_options
from evalkit.core.store.folder import CELL_FILE, ResultsFolder
from evalkit.jobs.hunt.summary import stored_hunt
from evalkit.jobs.report import figures
from evalkit.jobs.report.contents import Contents
from evalkit.pages.shell import option_word, shell_line

SCRIPTED = {"backend": "scripted"}
PATCH = "schema-only-on-auto"
PATCHED = SCRIPTED | {"patches": [PATCH]}


@pytest.fixture
def contents(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "pictures", lambda *_, **__: [])

    def read(withhold_prompts=False):
        survey = Survey(ResultsFolder(tmp_path), withhold_prompts)
        list(survey.published_rows())
        return Contents(survey, stored_hunt(tmp_path), tmp_path)

    return read


def said(entry):
    return {label: " ".join(piece.text for piece in pieces) for label, pieces in entry.facts.items()}


def test_fixes_breaks_and_errors_are_told_apart(stored, contents, tmp_path):
    stored("f p p f p", tmp_path, **SCRIPTED)
    stored("p f e f f", tmp_path, **PATCHED)
    stored("f p p f f", tmp_path, build="0.30.0", **SCRIPTED)
    report = contents()
    told = {entry.case: said(entry) for entry in report.entries}
    assert told["case0"]["Fix"] == f"{PATCH} fixes it on 0.31.0. It breaks case4 case1"
    assert told["case3"]["Fix"].startswith("No patch")
    # It also fails where case0 does, so it is more than the price of that fix.
    assert told["case4"]["Patch"] == f"{PATCH} breaks it: it passes on 0.31.0."
    assert report.headline == "3 bugs on vLLM 0.30.0 and 0.31.0"
    assert "says nothing about vLLM" in report.remarks[0].sentence


@pytest.mark.parametrize("other", [{"prompt": "Edited."}, {"spec": 3}, {"model": "hermes"}, {"options": {"seed": 1}}])
def test_no_patch_gets_the_credit_for_another_change(stored, contents, tmp_path, other):
    stored("f", tmp_path, **SCRIPTED)
    stored("p", tmp_path, **PATCHED | other)
    (entry,) = contents().entries
    assert said(entry)["Fix"].startswith("No patch") and "Fixed by" not in entry.in_brief
    assert (entry.twin, list(entry.commands)) == ("", ["Rerun", "Draft an issue"])
    if "prompt" in other:
        assert said(entry)["Passes on"] == "None that was tried." and "was edited" in said(entry)["Not compared"]


def test_nor_for_a_checkout_that_changed_between_the_runs(stored, contents, tmp_path):
    stored("f", tmp_path, **SCRIPTED)
    stored("p", tmp_path, **PATCHED)
    assert said(contents().entries[0])["Fix"] == f"{PATCH} fixes it on 0.31.0."
    (path,) = tmp_path.glob(f"cells/*{PATCH}*/{CELL_FILE}")
    record = json.loads(path.read_text())
    record["runs"] = {name: run | {"build_fingerprint": "edited"} for name, run in record["runs"].items()}
    path.write_text(json.dumps(record))
    assert said(contents().entries[0])["Fix"].startswith("No patch")


@pytest.mark.parametrize(("before", "after", "is_fix"), [("fppp", "pppp", False), ("ffffp", "ppppp", True)])
def test_on_real_weights_a_fix_must_beat_chance(stored, contents, tmp_path, before, after, is_fix):
    stored(before, tmp_path)
    stored(after, tmp_path, patches=[PATCH])
    report = contents()
    (entry,) = report.entries
    assert ("fixes it" in said(entry)["Fix"], "Fixed by" in entry.in_brief) == (is_fix, is_fix)
    assert f"{before.count('f')} of {len(before)} tries" in said(entry)["Fails on"]
    assert (
        report.headline.startswith("1 kind of failure")
        and f"--backend cpu --repeat {len(before)}" in entry.commands["Rerun"]
    )


def test_a_server_that_judged_only_some_trials_has_not_passed(stored, contents, tmp_path):
    stored("ff", tmp_path, **SCRIPTED)
    stored("pi", tmp_path, **PATCHED)
    told = said(contents().entries[0])
    assert told["Fix"].startswith("No patch") and told["Not judged on"] == f"0.31.0 +{PATCH}: inconclusive"


def test_a_shared_symptom_joins_only_the_cases_of_a_suite(stored, contents, tmp_path):
    stored("f f f f", tmp_path, tags=lambda number: {"suite": "bfcl"} if number else {}, **SCRIPTED)
    assert [said(entry)["Cases"].count("case") for entry in contents().entries] == [3, 1]


@pytest.mark.parametrize(
    ("verdicts", "headline"),
    [("p p", "No case fails"), ("p u", "No case fails, but some were not judged"), ("e u", "Nothing could be judged")],
)
def test_the_headline_says_what_was_not_judged(stored, contents, tmp_path, verdicts, headline):
    stored(verdicts, tmp_path)
    assert contents().headline == headline


def test_a_hunt_is_told_in_its_own_order_and_words_and_an_older_one_opens(stored, contents, tmp_path):
    stored("f f p", tmp_path, tags=lambda _: {"suite": "one"}, **SCRIPTED)
    old = [{"id": f"case{n}", "title": f"fault {n}", "reason": "why", "confirmed": n < 2} for n in (1, 0, 2)]
    summary = {"cell": {"build": "0.31.0", "model": "glm", "backend": "scripted"}, "verdicts": {"fail": 9}}
    (tmp_path / "hunt.json").write_text(json.dumps(summary | {"findings": old, "not_judged": {"no way on": 4}}))
    report = contents()
    assert [entry.title for entry in report.entries] == ["Fault 1", "Fault 0"]
    assert report.headline.endswith("2 findings") and "Not judged, 4: no way on" in report.overview
    assert report.remarks[0].sentence == "Not repeated on a fresh server: fault 2."
    new = {"harm": "crash", "contrived": False, "known": None, "first_bad": "0.30.0", "place": "parser/a.py:7 in f"}
    (tmp_path / "hunt.json").write_text(json.dumps(summary | {"findings": [each | new for each in old]}))
    entry = contents().entries[0]
    assert (entry.group, said(entry)["Harm"], said(entry)["First bad release"]) == ("New", "crash", "0.30.0")
    assert entry.facts["Likeliest place"][0].href.endswith("/blob/v0.31.0/vllm/parser/a.py#L7")


@pytest.mark.parametrize(
    ("verdicts", "found"),
    [({"pass": 30}, "no finding"), ({"error": 30}, "no finding, but only 0 of 30 examples passed")],
)
def test_a_hunt_that_found_nothing_has_a_page(tmp_path, verdicts, found):
    cell = {"build": "0.31.0", "model": "glm", "backend": "scripted"}
    ResultsFolder.create(tmp_path)
    (tmp_path / "hunt.json").write_text(json.dumps({"cell": cell, "verdicts": verdicts, "findings": []}))
    assert f"<h1>A hunt on vLLM 0.31.0: {found}</h1>" in evalkit.write_report(tmp_path).read_text()


def test_withholding_removes_the_case_files_of_an_earlier_report(stored, contents, tmp_path):
    stored("f", tmp_path, prompt="A secret of some length.", **SCRIPTED)
    assert "report-cases/case0.yaml" in contents().entries[0].commands["Rerun"]
    assert "A secret" in (tmp_path / "report-cases" / "case0.yaml").read_text()
    assert "Rerun" not in contents(withhold_prompts=True).entries[0].commands
    assert not list((tmp_path / "report-cases").iterdir())


def test_a_shell_reads_each_word_back_with_the_home_folder_filled_in(hostile, tmp_path):
    words = ["~/my patches/a.diff", "python:~/env", "t=~/t.jinja", "~", "a~/b", "~x", "", hostile]
    line = shell_line(["printf", r"%s\0", *words])
    done = subprocess.run(["sh", "-c", line], env={"HOME": "/a b"}, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split("\0")[:-1] == [
        "/a b/my patches/a.diff",
        "python:/a b/env",
        "t=/a b/t.jinja",
        "/a b",
        *words[4:],
    ]


@pytest.mark.parametrize("value", ["glm45", "5", "true", "[x", 5, False, {"a": [1, "b c"]}, ""])
def test_an_option_is_read_back_as_it_was(value):
    assert _parse_server_options([option_word("name", value)]) == {"name": value}


def test_a_bisection_that_was_broken_off_does_not_say_that_nothing_changed(stored, contents, tmp_path):
    stored("p", tmp_path, build="0.28.0", **SCRIPTED)
    results = stored("f", tmp_path, **SCRIPTED)
    steps = [Step("0.28.0", "0.28.0", 0, "pass", "", 1, 0), Step("0.31.0", "0.31.0", 2, "fail", "it broke", 1, 1)]
    Bisection(tmp_path, "case0", ["0.28.0", "0.30.0", "0.31.0"], steps).save()
    report = contents()
    assert said(report.entries[0])["Bisection"].startswith("The search has not finished.")
    assert [line[2] for line in report.sections[0].lines] == ["pass", "fail"]
    assert evalkit.plots.bisection(Bisection.saved_in(results)).get_suptitle() == "case0: not narrowed down"


def test_servers_are_named_by_the_options_that_tell_them_apart(stored, contents, tmp_path):
    stored("f", tmp_path, options={"seed": 1, "async-scheduling": True}, **SCRIPTED)
    stored("p", tmp_path, options={"seed": 1, "async-scheduling": False}, **SCRIPTED)
    (entry,) = contents().entries
    assert (said(entry)["Fails on"], entry.twin) == ("0.31.0 async-scheduling=true", "On 0.31.0 async-scheduling=false")
    assert entry.commands["Rerun"].endswith("--build 0.31.0 --option seed=1 --option async-scheduling=true")


@pytest.mark.parametrize(("prompt", "fixed_by"), [("Hello.", ["release 0.32.0"]), ("Edited.", [])])
def test_only_a_newer_release_that_ran_the_same_case_fixes_it(stored, contents, tmp_path, prompt, fixed_by):
    stored("p", tmp_path, build="0.30.0", **SCRIPTED)
    stored("f", tmp_path, **SCRIPTED)
    stored("p", tmp_path, build="0.32.0", prompt=prompt, **SCRIPTED)
    assert [piece.text for piece in contents().entries[0].in_brief.get("Fixed by", [])] == fixed_by


def test_a_build_at_home_is_a_path_to_run_and_a_label_to_draft(stored, contents, tmp_path, monkeypatch):
    monkeypatch.setattr("evalkit.servers.cells.source_fingerprint", str)
    stored("f", tmp_path, build="python:/home/bob/env/bin/python", **SCRIPTED)
    commands = contents().entries[0].commands
    assert commands["Rerun"].endswith('--build python:"$HOME"/env/bin/python')
    assert commands["Draft an issue"].endswith("--build 'python:~/env/bin/python'")


def test_a_release_does_not_clear_the_variants_that_it_still_fails(stored, contents, tmp_path):
    stored("f f", tmp_path, upstream="vllm-project/vllm#1", **SCRIPTED)
    stored("p f", tmp_path, upstream="vllm-project/vllm#1", build="0.32.0", **SCRIPTED)
    (entry,) = contents().entries
    assert said(entry)["Passes on"] == "0.32.0 Yet on 0.32.0, these of its cases fail: case1"
    assert entry.in_brief["Fixed by"][0].text == "release 0.32.0 (fails 1 other case)"
