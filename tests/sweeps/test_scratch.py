"""Temporary folders go with their owner."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from sweep_support import wait_until

from evalkit.core.scratch import scratch_folder

HOLD = """
import sys
from evalkit.core.scratch import scratch_folder
with scratch_folder(sys.argv[1]) as folder:
    (folder / "file").touch()
    print(folder, flush=True)
    input()
"""


@pytest.fixture
def owner(tmp_path):
    (parent := tmp_path / "it's $HERE").mkdir()
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", HOLD, parent], stdin=pipe, stdout=pipe, text=True) as process:
        yield process, Path(process.stdout.readline().strip()), parent
        process.kill()


def test_a_killed_owner_leaves_nothing(owner):
    process, folder, parent = owner
    assert (folder / "file").exists()
    process.kill()
    wait_until(lambda: not any(parent.iterdir()), 30)


def test_the_next_run_clears_up_if_the_janitor_was_killed_too(owner):
    process, folder, parent = owner
    (parent / "evalkit-of-the-user").mkdir()
    for each in (*psutil.Process(process.pid).children(), process):
        each.kill()
    process.wait()
    assert folder.exists()
    with scratch_folder(str(parent)):
        pass
    assert [each.name for each in parent.iterdir()] == ["evalkit-of-the-user"]


def test_a_living_owners_folder_stays(owner):
    _, folder, parent = owner
    with scratch_folder(str(parent)):
        pass
    assert (folder / "file").exists()
