"""The report, in a real Chromium."""

import csv
import json
import shutil

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright
from report_support import multiplied
from support import cli

import evalkit
from evalkit.reports.findings import findings
from evalkit.reports.survey import Survey
from evalkit.store.folder import ROWS_FILE, ResultsFolder

pytestmark = pytest.mark.e2e

PATIENCE = 300_000  # milliseconds
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, timeout=PATIENCE)


@pytest.fixture
def open_report(browser):
    """Fails the test if the page raises, or asks for anything outside itself."""
    trouble, context = [], browser.new_context(offline=True)

    def open_(path, width=1280):
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.set_viewport_size({"width": width, "height": 850})
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_
    context.close()
    assert not trouble


@pytest.fixture(scope="module")
def report(small_results, tmp_path_factory):
    folder = shutil.copytree(small_results, tmp_path_factory.mktemp("report") / "results")
    html = "<b>Shown</b><script>document.body.textContent = 'owned'</script>"
    cell = nbformat.v4.new_code_cell("results", outputs=[nbformat.v4.new_output("display_data", {"text/html": html})])
    (folder / "notebooks").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), folder / "notebooks" / "story.ipynb")
    (folder / "notebooks" / "damaged.ipynb").write_text("{")
    done = cli("report", folder)
    assert (done.returncode, done.stdout) == (0, f"{folder}/report.html\n"), done.stderr
    assert "damaged.ipynb is left out" in done.stderr
    return folder / "report.html"


def shown_cases(page):
    return page.locator("#matrix tbody th").all_inner_texts()


@pytest.mark.parametrize("width", [375, 1280])
def test_findings_come_first_and_a_cell_opens_its_trials(open_report, report, width):
    page = open_report(report, width)
    expect(page.locator("main section").first).to_contain_text("The grammar is not enforced on 0.32.0.")
    expect(page.locator("#findings")).to_contain_text("Backend: scripted.")
    page.locator("#provenance summary").click()
    expect(page.locator("#provenance dl")).to_contain_text("--reasoning-parser glm45")
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True, True]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_label("overruled on 0.32.0: pass").click()
    expect(page.locator(".sides th[scope=col]")).to_have_text(["Not streamed", "Streamed"])
    expect(page.locator(".strip .overruled del")).to_have_text("No")
    assert "".join(page.locator(".strip .off").all_inner_texts()) == "Think.</think>"
    assert page.locator(".deltas .content").all_inner_texts() == ["yes"]
    assert page.evaluate("trials.scrollWidth <= trials.clientWidth")
    page.keyboard.press("Escape")
    page.locator("#findings").get_by_role("button", name="completions-grammar").click()
    expect(page.locator("dialog")).to_contain_text(
        "No grammar was on at any token, though the request has a constraint."
    )


def test_filters(open_report, report):
    page = open_report(report)
    assert shown_cases(page) == ["completions-grammar", "hostile", "called", "overruled"]
    page.select_option("[name=check]", "constraint")
    assert shown_cases(page) == ["completions-grammar"]
    page.select_option("[name=check]", "")
    page.select_option("[name=verdict]", "pass")
    page.check("[name=controls]")
    page.fill("[name=text]", "THINKING-ON")
    assert shown_cases(page) == ["completions-grammar-chat-thinking-on (control)"]
    page.fill("[name=text]", "nothing like it")
    expect(page.locator("#pages")).to_have_text("No case matches.")


def test_hostile_output_and_notebooks_run_nothing(open_report, report, hostile):
    page = open_report(report)
    page.get_by_label("hostile on 0.32.0: fail").click()
    assert (
        page.locator(".sides tr", has=page.get_by_role("rowheader", name="content")).locator("code").text_content()
        == hostile
    )
    page.get_by_role("button", name="Close").click()
    page.get_by_text("notebooks/story.ipynb").click()
    expect(page.frame_locator("iframe").locator("b")).to_have_text("Shown")
    assert page.evaluate("[window.owned, document.scripts.length]") == [None, 2]


def test_markdown_figures_and_csv_come_with_it(report, hostile):
    text = report.with_name("report.md").read_text()
    assert "| `completions-grammar` | **fail** |" in text and "Backend `scripted`" in text
    for name in ("verdicts", "validity", "tokens"):
        assert f"(figures/{name}.png)" in text
        assert (report.parent / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert "backend: scripted" in (report.parent / f"figures/{name}.svg").read_text()
    with report.with_name("trials.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(evalkit.load(report.parent))
    assert {row["content"] for row in rows if row["case"] == "hostile"} == {f"'{hostile}"}
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]


def test_findings_tell_fixes_breaks_and_errors_apart(small_results, tmp_path):
    folder = multiplied(small_results, tmp_path, ["plain", "patched"], copies=1)
    changed = {"completions-grammar-0": "pass", "called-0": "fail", "overruled-0": "error"}
    path = folder / "cells" / "patched" / ROWS_FILE
    rows = [json.loads(line) | {"build": "plain", "patches": ["fix"]} for line in path.read_text().splitlines()]
    for row in rows:
        row["verdict"] = changed.get(row["case"], row["verdict"])
        row["failed_checks"] = row["failed_checks"] or ["markers"]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    survey = Survey(ResultsFolder(folder), withhold_prompts=False)
    list(survey.published_rows())
    told = {finding.cases[0]: finding.sentence for finding in findings(survey) if finding.cases}
    assert told["completions-grammar-0"].endswith("on plain. A patch fixes it: it passes on plain +fix.")
    assert told["called-0"].endswith("on plain +fix. A patch breaks it: unpatched, it passes on plain.")
    assert "says nothing about vLLM" in told["overruled-0"]


def test_results_in_which_no_server_started_still_give_a_report(tmp_path):
    (diff := tmp_path / "stale.diff").write_text("--- a/vllm/no.py\n+++ b/vllm/no.py\n@@ -1 +1 @@\n-a\n+b\n")
    evalkit.run("completions-grammar", "0.32.0", patches=diff, out=tmp_path / "results")
    assert "could not run" in evalkit.write_report(tmp_path / "results").read_text()
    with pytest.raises(evalkit.InputError, match="holds no trials"):
        evalkit.write_report(ResultsFolder.create(tmp_path / "empty").path)


@pytest.mark.parametrize("copies", [24, pytest.param(1430, marks=pytest.mark.slow)])  # 1,680 and 100,100 trials
def test_many_trials_are_paged_and_all_can_be_found(open_report, small_results, tmp_path, monkeypatch, copies):
    if copies < 100:
        monkeypatch.setattr("evalkit.reports.page_data.MOST_FULL_PAIRS", 20)
    folder = multiplied(small_results, tmp_path, [f"0.{minor}.0" for minor in range(28, 33)], copies)
    path = evalkit.write_report(folder)
    assert path.stat().st_size < 20 * 2**20
    page = open_report(path)
    expect(page.locator("#pages")).to_contain_text(f"Cases 1–50 of {4 * copies:,}")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#pages")).to_contain_text("Cases 51–")
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
    page.fill("[name=text]", f"overruled-{copies - 1}")
    page.get_by_label(f"overruled-{copies - 1} on 0.32.0: pass").click()
    expect(page.locator("dialog")).to_contain_text("no room for these replies")
