"""A real Ray cluster of two nodes on loopback, which cannot see the sweep's folder."""

import contextlib
import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from support import cli
from sweep_support import (
    assert_each_trial_once,
    greeting,
    notebook_with,
    start_sweep,
    stored_rows,
    survivors,
    wait_until,
    write_sweep,
)

from evalkit.core.paths import CATALOG, cache_root
from evalkit.servers.backends.protocol import Needs
from evalkit.servers.processes.kept import KeptProcess

pytestmark = pytest.mark.e2e
pytest.importorskip("ray")
LOOPBACK_ONLY = {
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
}


def hiding(folder):
    """A prefix under which `folder` is empty, where this user may make mount namespaces."""
    prefix = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', str(folder)]
    return prefix if subprocess.run(["env", *prefix, "true"], capture_output=True).returncode == 0 else []


@pytest.fixture
def cluster(tmp_path):
    """Yields the address, and the folder that each node's processes run in."""
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as name, contextlib.ExitStack() as stack:
        home = Path(name)
        nodes = {"head": home / "head", "second": home / "second"}
        for folder in nodes.values():
            folder.mkdir()
            stack.callback(kill_node, folder)
        # Without this file in HOME, Ray asks the clouds' metadata services where it runs.
        (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        environment = LOOPBACK_ONLY | {"HOME": name, "RAY_TMPDIR": name, "EVALKIT_CACHE": str(cache_root())}
        command = [*hiding(tmp_path), sys.executable, str(Path(__file__).with_name("two_nodes.py"))]
        process = KeptProcess([*command, *map(str, nodes.values())], environment, home / "log", home)
        stack.callback(process.stop)
        wait_until(lambda: (nodes["head"] / "address").exists() or process.exit_status() is not None)
        assert process.exit_status() is None, (home / "log").read_text()
        yield wait_until((nodes["head"] / "address").read_text), nodes


def kill_node(folder):
    for process in survivors(folder):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def kernels_of(folder):
    commands = (
        " ".join(each.info["cmdline"] or [])
        for each in psutil.process_iter(["cmdline", "cwd"])
        if each.info["cwd"] == str(folder)
    )
    return [command for command in commands if "kernel_host" in command]


@pytest.mark.slow
def test_files_travel_results_return_and_a_lost_node_costs_nothing(tmp_path, cluster):
    address, nodes = cluster
    (tmp_path / "mine.diff").write_text((CATALOG / "patches/schema-only-on-auto/from-0.32.diff").read_text())
    (tmp_path / "mine.jinja").write_text("TRAVELLED" + (CATALOG / "models/glm.jinja").read_text())
    (tmp_path / "my-glm.yaml").write_text("extends: glm\nchat_template: mine.jinja\n")
    (tmp_path / "hello.json").write_text(json.dumps(greeting("hello") | {"model": "my-glm.yaml"}))
    stall = "import os, time\nif os.environ['NODE'] == 'second':\n    open('stalled', 'w')\n    time.sleep(3600)"
    keys = {"builds": ["0.32.0"], "patches": [[], ["mine.diff"]], "models": ["my-glm.yaml"]}
    keys |= {"cases": ["schema-with-tools", "hello.json"], "notebook": notebook_with(tmp_path, before=stall)}
    write_sweep(tmp_path, **keys)
    environment = os.environ | LOOPBACK_ONLY | {"RAY_ADDRESS": address}

    sweep = start_sweep(tmp_path, "--executor", "ray", env=environment)
    wait_until(lambda: (nodes["second"] / "stalled").exists() or sweep.poll() is not None)
    kill_node(nodes["second"])
    output = sweep.communicate()[0]

    assert sweep.returncode == 0, output
    assert (nodes["second"] / "stalled").exists()
    assert_each_trial_once(tmp_path / "out", 16)
    rows = stored_rows(tmp_path / "out")
    verdicts = {(tuple(row["patches"]), row["verdict"]) for row in rows if row["case"] == "schema-with-tools"}
    assert verdicts == {((), "fail"), (("mine",), "pass")}
    for cell in (tmp_path / "out/cells").iterdir():
        assert "/parcels/" in (cell / "notebook.ipynb").read_text()
        assert "$ vllm serve" in (cell / "server.log").read_text()

    # What came back counts as done on any executor, and a changed case alone runs again.
    assert "left to run: 0 cells" in start_sweep(tmp_path).communicate()[0]
    (tmp_path / "hello.json").write_text(json.dumps(greeting("hello", "Hi.")))
    output = start_sweep(tmp_path, "--executor", "ray", env=environment).communicate()[0]
    assert "left to run: 2 cells, 4 trials" in output
    assert_each_trial_once(tmp_path / "out", 16)
    again = stored_rows(tmp_path / "out")
    assert {row["content"] for row in again if row["case"] == "hello"} == {"Hi."}
    assert [row for row in again if row["case"] != "hello"] == [row for row in rows if row["case"] != "hello"]
    wait_until(lambda: not kernels_of(nodes["head"]), 120)


def test_with_no_cluster_one_is_started_and_ended(tmp_path, glm_server):
    write_sweep(tmp_path, url=glm_server.base_url, cases=[greeting("a")])
    with tempfile.TemporaryDirectory(dir="/tmp") as ray_folder:  # where Ray looks for a cluster on this machine
        environment = os.environ | {"RAY_ADDRESS": "", "RAY_TMPDIR": ray_folder, "SWEEP_UNDER_TEST": str(tmp_path)}
        sweep = start_sweep(tmp_path, "--executor", "ray", env=environment)
        output = sweep.communicate()[0]
        assert sweep.returncode == 0, output
        wait_until(lambda: not survivors(tmp_path), 120)
    assert_each_trial_once(tmp_path / "out", 2)


def test_a_cell_with_pinned_devices_books_all_of_a_nodes_gpus(monkeypatch):
    from evalkit.running.sweeps.executors import on_ray

    nodes = [{"Alive": True, "Resources": {"CPU": 16, "GPU": gpus, "memory": 2**40}} for gpus in (2, 8)]
    monkeypatch.setattr(on_ray.ray, "nodes", lambda: nodes)
    assert on_ray._request(Needs(3, 1, gpus=2))["num_gpus"] == 2
    assert on_ray._request(Needs(3, 1, gpus=2, alone=True))["num_gpus"] == 8


@pytest.mark.slow
def test_an_audit_runs_on_the_cluster(tmp_path, cluster):
    log = Path(__file__).parents[1] / "auditing" / "glm.jsonl"
    asked = ["--model", "glm", "--from", "0.31.0", "--to", "0.32.0", "--no-known-bugs", "--out", tmp_path / "out"]
    environment = os.environ | LOOPBACK_ONLY | {"RAY_ADDRESS": cluster[0]}
    done = cli("audit", log, *asked, "--executor", "ray", env=environment)
    assert done.returncode == 1, done.stderr
    assert json.loads((tmp_path / "out" / "audit.json").read_text())["at_risk"] == ["schema-and-tools"]
