"""The report, in a real Chromium."""

import csv
import os
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright
from report_support import multiplied
from support import cli

import evalkit
from evalkit.core.paths import cache_root
from evalkit.core.store.folder import ResultsFolder

pytestmark = pytest.mark.e2e

UPSTREAM = "https://github.com/vllm-project/vllm/issues/57726"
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
        page.on(
            "request", lambda request: request.url.partition("#")[0] == path.as_uri() or trouble.append(request.url)
        )
        page.goto(path.as_uri())
        return page

    yield open_
    context.close()
    assert not trouble


@pytest.fixture(scope="module")
def report(small_results, tmp_path_factory):
    folder = shutil.copytree(small_results, tmp_path_factory.mktemp("report") / "results")
    html = f"<b>Shown</b><a href='{UPSTREAM}'>upstream</a><script>document.body.textContent = 'owned'</script>"
    cell = nbformat.v4.new_code_cell("results", outputs=[nbformat.v4.new_output("display_data", {"text/html": html})])
    (folder / "notebooks").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), folder / "notebooks" / "story.ipynb")
    (folder / "notebooks" / "damaged.ipynb").write_text("{")
    done = cli("report", folder)
    assert (done.returncode, done.stdout) == (0, f"{folder}/report.html\n"), done.stderr
    assert "damaged.ipynb is left out" in done.stderr
    return folder / "report.html"


def shown_cases(page):
    return page.locator("#matrix tbody th span").all_inner_texts()


def fact(entry, label):
    return entry.locator(f"dt:text-is('{label}') + dd")


@pytest.mark.parametrize("width", [375, 1280])
def test_bugs_come_first_and_a_verdict_opens_its_trial(open_report, report, width):
    page = open_report(report, width)
    expect(page.locator("h1")).to_have_text("2 bugs on vLLM 0.32.0")
    entry = page.locator("main section").first.locator("#bug-completions-grammar")
    expect(entry.locator("h2")).to_have_text("The grammar is not enforced")
    expect(fact(entry, "Model")).to_have_text("glm, on the scripted backend")
    expect(fact(entry, "Upstream").locator("a")).to_have_attribute("href", UPSTREAM)
    expect(entry.locator("mark")).to_have_text(["1969-07-20", "It landed on 20 July 1969."])
    page.locator("#provenance summary").click()
    expect(page.locator("#provenance dl")).to_contain_text("--reasoning-parser glm45")
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True, True]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_label("overruled on 0.32.0: pass").click()
    expect(page.locator(".sides th[scope=col]")).to_have_text(["Not streamed", "Streamed"])
    expect(page.locator(".strip .overruled del")).to_have_text("No")
    assert "".join(page.locator(".strip .off").all_inner_texts()) == "Think.</think>"
    assert page.locator(".deltas .content").all_inner_texts() == ["yes"]
    page.keyboard.press("Escape")
    entry.get_by_role("link", name="See the trial").click()
    expect(page.locator(".contrast th[scope=col]")).to_contain_text(["Expected", "Got", "Control completions-grammar"])
    expect(page.locator("dialog")).to_contain_text("No grammar was on at any token, though the request has a")
    assert page.evaluate("trials.scrollWidth <= trials.clientWidth")


def test_by_keyboard_alone_each_step_has_an_address_and_back_undoes_it(open_report, report):
    page = open_report(report)
    page.focus("[name=verdict]")
    page.keyboard.type("f")
    page.keyboard.press("Tab")
    expect(page.locator("#pages")).to_have_text("Cases 1–2 of 2")
    while not page.evaluate("document.activeElement.closest('#matrix, #provenance')"):
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("dialog h2")).to_have_text("hostile")
    address = page.url
    page.keyboard.press("Escape")
    expect(page).to_have_url(f"{report.as_uri()}#verdict=fail")
    expect(page.get_by_label("hostile on 0.32.0: fail")).to_be_focused()
    page.go_back()
    expect(page.locator("dialog")).to_be_visible()
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    page.go_back()
    expect(page.locator("#pages")).to_have_text("Cases 1–4 of 4")
    page.goto(address.replace("stream=0", "stream=1"))
    page.reload()
    expect(page.locator("dialog [aria-current]")).to_have_text("Streamed fail")
    assert shown_cases(page) == ["completions-grammar", "hostile"]
    page.goto(address.replace("repeat=0", "repeat=7"))
    expect(page.locator("dialog")).to_contain_text("no trial at that address")


def test_dark_on_a_screen_and_whole_in_print(open_report, small_results, tmp_path, monkeypatch):
    monkeypatch.setattr("evalkit.jobs.report.figures.pictures", lambda *_, **__: [])
    builds = [f"0.{minor}.0" for minor in range(17, 37)]
    page = open_report(evalkit.write_report(multiplied(small_results, tmp_path, builds, 1)), 700)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 23, 23)")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("#matrix thead b")).to_have_text(builds)
    expect(page.locator("summary", has_text="UTC").first).to_contain_text("vllm 0.32.0", use_inner_text=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= 700


def test_the_rerun_command_runs_as_pasted(open_report, small_results, tmp_path, monkeypatch):
    """The case is in no catalog, and its report lies in a home folder whose name has a space."""
    monkeypatch.setattr("evalkit.jobs.report.figures.pictures", lambda *_, **__: [])
    folder = shutil.copytree(small_results, tmp_path / "my home" / "results")
    draft = folder / "issues" / "completions-grammar" / "issue.md"
    draft.parent.mkdir(parents=True)
    draft.touch()
    cache = cache_root()
    monkeypatch.setenv("EVALKIT_CACHE", str(cache))
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")))
    monkeypatch.setenv("HOME", str(folder.parent))
    page = open_report(evalkit.write_report(folder))
    assert page.get_by_role("link", name="issue.md").evaluate("(link) => link.href") == draft.as_uri()
    assert "issue . hostile --out ./issues/hostile" in fact(page.locator("#bug-hostile"), "Draft an issue").inner_text()
    command = fact(page.locator("#bug-hostile"), "Rerun").locator("code").inner_text()
    assert " ./report-cases/hostile.yaml " in command and str(tmp_path) not in command
    done = subprocess.run(["sh", "-c", command], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    (again,) = (folder / "results").iterdir()
    first, second = (evalkit.load(each).where(case="hostile").trials for each in (folder, again))
    columns = ["cell", "case_hash", "reason"]
    assert first[columns].to_numpy().tolist() == second[columns].to_numpy().tolist()


def test_print_has_the_notebooks_and_the_provenance(open_report, report):
    page = open_report(report)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".notebook b")).to_be_visible()
    expect(page.get_by_text("serve command").first).to_be_visible()


def test_filters(open_report, report):
    page = open_report(report)
    assert shown_cases(page) == ["completions-grammar", "hostile", "called", "overruled"]
    expect(page.locator("#key")).to_contain_text("fail a check was broken")
    counts = [
        f"{text.split()[1]} ({text.split()[0]} trials)" for text in page.locator("header .badge").all_inner_texts()
    ]
    assert sorted(page.locator("[name=verdict] option").all_inner_texts()[1:]) == sorted(counts)
    expect(page.locator("#hidden-controls")).to_contain_text("hidden")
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
    assert not page.locator("#bug-hostile a:not([href^='#'])").count()
    page.get_by_label("hostile on 0.32.0: fail").click()
    expect(page.locator("dialog")).to_be_visible()
    assert (
        page.locator(".modes tr", has=page.locator("th:text-is('content')")).locator("code").text_content() == hostile
    )
    page.get_by_role("button", name="Close").click()
    page.get_by_text("notebooks/story.ipynb").click()
    expect(page.locator(".notebook").locator("b")).to_have_text("Shown")
    assert page.evaluate("[window.owned, document.scripts.length]") == [None, 2]
    page.context.route(UPSTREAM, lambda route: route.fulfill(body="The issue"))
    with page.context.expect_page() as opened:
        page.locator(".notebook").get_by_role("link").click()
    expect(opened.value.locator("body")).to_have_text("The issue")


def test_markdown_figures_and_csv_come_with_it(report, hostile):
    text = report.with_name("report.md").read_text()
    assert "| `completions-grammar` | **fail** |" in text and "Backend: scripted" in text
    for name in ("verdicts", "validity", "tokens"):
        assert f"(figures/{name}.png)" in text
        assert (report.parent / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert "backend: scripted" in (report.parent / f"figures/{name}.svg").read_text()
    with report.with_name("trials.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(evalkit.load(report.parent))
    assert {row["content"] for row in rows if row["case"] == "hostile"} == {f"'{hostile}"}
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]


def test_results_in_which_no_server_started_still_give_a_report(tmp_path):
    (diff := tmp_path / "stale.diff").write_text("--- a/vllm/no.py\n+++ b/vllm/no.py\n@@ -1 +1 @@\n-a\n+b\n")
    evalkit.run("completions-grammar", "0.32.0", patches=diff, out=tmp_path / "results")
    assert "could not run" in evalkit.write_report(tmp_path / "results").read_text()
    with pytest.raises(evalkit.InputError, match="holds no trials"):
        evalkit.write_report(ResultsFolder.create(tmp_path / "empty").path)


@pytest.mark.parametrize("copies", [24, pytest.param(1430, marks=pytest.mark.slow)])  # 1,680 and 100,100 trials
def test_many_trials_are_paged_and_all_can_be_found(open_report, small_results, tmp_path, monkeypatch, copies):
    if copies < 100:
        monkeypatch.setattr("evalkit.jobs.report.details.MOST_FULL_PAIRS", 20)
    folder = multiplied(small_results, tmp_path, [f"0.{minor}.0" for minor in range(28, 33)], copies)
    path = evalkit.write_report(folder)
    assert path.stat().st_size < 20 * 2**20
    page = open_report(path)
    expect(page.locator("#pages")).to_contain_text(f"Cases 1–50 of {4 * copies:,}")
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#pages")).to_contain_text("Cases 51–")
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
    page.fill("[name=text]", f"overruled-{copies - 1}")
    page.get_by_label(f"overruled-{copies - 1} on 0.32.0: pass").click()
    expect(page.locator("dialog")).to_contain_text("no room for these replies")
