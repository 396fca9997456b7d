"""Real coding agents finish a task against `evalkit serve`. npm fetches them, and they then see only loopback."""

import json
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import evalkit
from evalkit.core.paths import cache_root
from evalkit.servers.processes.warm import POOL_VARIABLE

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not all(map(shutil.which, ("npm", "unshare", "ip"))), reason="needs npm, unshare and ip"),
]
MACHINE = "arm64" if platform.machine() == "aarch64" else "x64"
AGENTS = {
    "codex": ("@openai/codex@0.177.4", ".bin/codex"),
    "opencode": ("opencode-ai@1.19.5", f"opencode-linux-{MACHINE}/bin/opencode"),
}


@pytest.mark.parametrize("agent", AGENTS)
def test_it_reads_a_file_and_answers(agent, tmp_path, monkeypatch):
    (package, program), folder = AGENTS[agent], cache_root() / "agents" / agent
    subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", folder, package], check=True, capture_output=True)
    assert (
        evalkit.run("suite:agents/opencode", "0.36.0", model="qwen3.5").verdict == "pass"
    )  # fetches all that is needed
    script = [
        sys.executable,
        Path(__file__).with_name("run_agent.py"),
        agent,
        folder / "node_modules" / program,
        tmp_path,
    ]
    monkeypatch.delenv(POOL_VARIABLE)  # its servers would be forked outside the namespace
    done = subprocess.run(["unshare", "--map-root-user", "--net", *script], capture_output=True, text=True)
    assert done.returncode == 0 and "It says that the ferry leaves at noon." in done.stdout, done.stderr
    records = [json.loads(line) for line in (tmp_path / "traffic.jsonl").read_text().splitlines()]
    assert {each["status"] for each in records} == {200} and "The ferry leaves" in json.dumps(records[-1]["request"])
