"""Sweeps that are really killed. `make test-kill` runs the long one."""

import contextlib
import os
import random
import signal
import time

import psutil
import pytest
from sweep_support import assert_each_trial_once, greeting, start_sweep, stored_rows, survivors, wait_until, write_sweep

from evalkit.servers.processes.warm import POOL_VARIABLE

pytestmark = pytest.mark.e2e


def size_of(folder, name):
    return sum(file.stat().st_size for file in folder.glob(f"out/cells/*/{name}"))


def scratch_folders_of(sweep):
    """Each has a janitor, whose last argument names it."""
    found = []
    for child in psutil.Process(sweep.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += child.cmdline()[-1:] if child.name() == "sh" else []
    return found


def kill_and_finish(folder, moments, trials, environment):
    """Kills the sweep at each moment: a delay after a file of the cells grows, or after the start."""
    kept = []
    (temporary := folder / "temporary").mkdir()
    environment = environment | {"TMPDIR": str(temporary)}
    for name, delay in moments:
        before = size_of(folder, name) if name else -1
        sweep = start_sweep(folder, env=environment, start_new_session=True)
        wait_until(lambda: not name or size_of(folder, name) > before or sweep.poll() is not None)  # noqa: B023
        time.sleep(delay)
        assert sweep.poll() is None, sweep.communicate()[0]
        scratch = scratch_folders_of(sweep)
        (os.killpg if len(kept) % 4 else os.kill)(sweep.pid, signal.SIGKILL)
        sweep.communicate()
        wait_until(lambda: not survivors(folder), 60)
        assert scratch or not name
        wait_until(lambda: not any(map(os.path.exists, scratch)) and not any(temporary.glob("evalkit-*")), 60)  # noqa: B023
        rows = stored_rows(folder / "out")
        assert all(row in rows for row in kept)
        kept = [row for row in rows if row["stream"]]
    sweep = start_sweep(folder, env=environment)
    output = sweep.communicate()[0]
    assert sweep.returncode == 0, output
    assert_each_trial_once(folder / "out", trials)
    rows = stored_rows(folder / "out")
    assert kept
    assert not list(folder.glob("out/**/.writing-*"))
    assert all(row in rows for row in kept)
    assert {row["verdict"] for row in rows} == {"pass"}
    wait_until(lambda: not survivors(folder), 60)


def test_killed_while_the_server_starts_and_while_trials_run(tmp_path):
    write_sweep(tmp_path, builds="0.32.0", cases=[greeting("a")], repeat=30)
    kill_and_finish(tmp_path, [("server.log", 0.5), ("trials.jsonl", 0.1)], 60, os.environ)


@pytest.mark.slow
def test_killed_at_twenty_seeded_moments(tmp_path):
    write_sweep(tmp_path, builds="0.32.0", spec=[0, 2, 4], cases=[greeting("a"), greeting("b")], repeat=40)
    chance = random.Random(20)
    longest_delays = {None: 3, "server.log": 3, "trials.jsonl": 0.3}
    moments = [(name, chance.uniform(0, longest_delays[name])) for name in chance.choices([*longest_delays], k=20)]
    kill_and_finish(tmp_path, moments, 480, os.environ)


@pytest.mark.slow
def test_warm_imports_die_with_a_killed_sweep(tmp_path):
    write_sweep(tmp_path, builds="0.32.0", cases=[greeting("a")], repeat=30)
    environment = {key: value for key, value in os.environ.items() if key != POOL_VARIABLE}
    environment["SWEEP_UNDER_TEST"] = str(tmp_path)
    kill_and_finish(tmp_path, [("server.log", 2), ("trials.jsonl", 0.1)], 60, environment)
