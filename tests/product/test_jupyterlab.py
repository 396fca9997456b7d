"""A researcher's session in JupyterLab, in real Chromium."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from support import cli, survivors

from evalkit.servers.processes.warm import POOL_VARIABLE

pytestmark = [
    pytest.mark.e2e,
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium"),
]

PATIENCE_MS = 900_000  # one wait covers three cold starts, and on a first run their installs and bytecode
ERROR = '[data-mime-type="application/vnd.jupyter.stderr"]:has-text("Traceback")'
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
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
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
            yield psutil.Process(process.pid), f"http://127.0.0.1:{port}/lab/tree/notebooks/blowup.ipynb?token={token}"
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


def test_change_a_parameter_run_all_and_interrupt(lab, tmp_path):
    process, address = lab
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1300, "height": 3000})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(address)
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
        while not any("EngineCore" in each.info["name"] for each in descendants(process)):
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
