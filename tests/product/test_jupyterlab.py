"""A researcher's session in JupyterLab, in real Chromium."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import time

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from support import EVALKIT, cli, survivors

from evalkit.servers.processes.warm import POOL_VARIABLE

pytestmark = [
    pytest.mark.e2e,
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium"),
]

PATIENCE_MS = 900_000  # one wait covers three cold starts, and on a first run their installs and bytecode
ERROR = '[data-mime-type="application/vnd.jupyter.stderr"]'
KERNEL_IS_IDLE = "() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"


@pytest.fixture
def lab(tmp_path):
    """JupyterLab on a new workspace, with no settings and no registered kernel."""
    cli("init", tmp_path)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    own = {f"JUPYTER_{kind}_DIR": str(tmp_path / ".jupyter") for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = [EVALKIT, "lab", tmp_path, "--", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--LabApp.expose_app_in_browser=True", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    # A user's kernel has no shared pool, whose warm processes rightly outlive an interrupt.
    environment = os.environ | own | {"JUPYTER_TOKEN": token, POOL_VARIABLE: ""}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as process:
        try:
            while process.poll() is None and not (
                list((tmp_path / ".jupyter").glob("jpserver-*.json")) and listens(port)
            ):
                time.sleep(0.2)
            yield psutil.Process(process.pid), f"http://127.0.0.1:{port}/{{}}?token={token}"
        finally:
            process.terminate()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def command(page, name):
    page.evaluate("name => { window.jupyterapp.commands.execute(name) }", name)


def set_parameters(page, text):
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(f"\n{text}")


def engines(process):
    return [each for each in descendants(process) if "EngineCore" in each.info["name"]]


def run_in_a_new_cell(page, code):
    page.locator(".jp-Cell").last.click(position={"x": 30, "y": 10})
    page.evaluate("() => window.jupyterapp.commands.execute('notebook:insert-cell-below')")
    page.locator(".jp-CodeCell .cm-content").last.click()
    page.keyboard.insert_text(code)
    command(page, "notebook:run-cell")
    return page.locator(".jp-CodeCell").last.locator(".jp-OutputArea")


def test_from_the_start_notebook_to_a_report(lab, tmp_path):
    process, address = lab
    expect.set_options(timeout=PATIENCE_MS / 10)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1366, "height": 6000})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(address.format(""))
        page.wait_for_function(KERNEL_IS_IDLE)
        command(page, "notebook:run-all-cells")
        page.wait_for_selector("progress")
        page.wait_for_selector(f"a:text('results/start/report.html'), {ERROR}")
        assert page.locator(ERROR).all_inner_texts() == [] and page.locator(".jp-Cell").count() == 10
        reason = page.locator("td", has_text="but should").first.bounding_box()
        assert reason["x"] + reason["width"] < 1366

        expect(run_in_a_new_cell(page, "server.run(case.replace(script=case.script[1:]))")).to_contain_text(
            re.compile(r"before.*fail\s*pass\s*pass", re.DOTALL)
        )
        expect(run_in_a_new_cell(page, "evalkit.Case(id='a', model='glm', reqest={})")).to_have_text(
            "InputError: Case: unknown key 'reqest' (did you mean 'request'?)"
        )
        shown = run_in_a_new_cell(page, "server.run('schema-with-tools', repeat=2).explore()")
        expect(shown).to_contain_text("Control schema-with-tools-no-tools")
        expect(shown.locator("select").last).to_contain_text("its control")
        shown = run_in_a_new_cell(page, "server.run(['schema-with-tools', 'completions-grammar']).explore()")
        shown.locator("select").first.select_option(index=1)
        expect(shown.locator("b", has_text="completions-grammar").first).to_be_visible()

        page.evaluate("() => window.jupyterapp.commands.execute('docmanager:save').then(() => 0)")
        exported = page.request.get(address.format("nbconvert/html/start.ipynb") + "&sanitize_html=true").text()
        assert "completions-grammar" in exported and not re.search("&lt;/?(th|p|h.|div|mark)&gt;", exported)

        [first] = engines(process)
        page.locator(".jp-CodeCell .cm-content").nth(1).click()
        page.evaluate("() => window.jupyterapp.commands.execute('notebook:run-cell').then(() => 0)")
        assert survivors([first]) == [] and len(second := engines(process)) == 1
        page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        assert survivors(second) == []


@pytest.mark.slow
def test_change_a_parameter_run_all_and_interrupt(lab, tmp_path):
    process, address = lab
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1300, "height": 3000})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(address.format("lab/tree/notebooks/3-measure/blowup.ipynb"))
        page.wait_for_function(KERNEL_IS_IDLE)

        set_parameters(page, "turn_tokens, token_budget = 100, 300")
        command(page, "notebook:run-all-cells")
        page.wait_for_selector(f".jp-RenderedImage img, {ERROR}")
        assert page.locator(ERROR).all_inner_texts() == []
        expect(page.locator(".jp-RenderedHTML table").first).to_contain_text("300")
        page.wait_for_function(KERNEL_IS_IDLE)
        page.screenshot(path=tmp_path / "lab.png")

        set_parameters(page, "turn_tokens, token_budget = 4096, 130_000")
        command(page, "notebook:run-all-cells")
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not engines(process):
            assert time.monotonic() < deadline
            time.sleep(0.2)
        # The kernel stays, and so does the janitor of its results.
        servers = [
            each
            for each in descendants(process)
            if not re.search("ipykernel|rm -rf", " ".join(each.info["cmdline"] or []))
        ]
        command(page, "notebook:interrupt-kernel")
        page.wait_for_selector("text=KeyboardInterrupt")
        assert survivors(servers) == []


def descendants(process):
    family = {child.pid for child in process.children(recursive=True)}
    return [each for each in psutil.process_iter(["name", "cmdline"]) if each.pid in family]
