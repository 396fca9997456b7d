import os
import subprocess
import sys
import time

import pytest
from typer.testing import CliRunner

from evalkit import InputError
from evalkit.cli import app
from evalkit.core.paths import COMPLETE_MARK, cached_folder

USE = """
import sys
from evalkit.core.paths import cached_folder
def wait(_=None):
    print(flush=True)
    sys.stdin.read()
cached_folder("builds", sys.argv[1], wait)
wait()
"""


def cache(*arguments):
    return CliRunner().invoke(app, ["cache", *arguments], catch_exceptions=False).stdout


@pytest.fixture
def entry(host, tmp_path):
    def make(name, days=0, complete=True):
        folder = tmp_path / "cache" / name
        folder.mkdir(parents=True)
        folder.with_name(f"{folder.name}.lock").touch()
        (folder / "file").write_bytes(bytes(5000))
        if complete:
            (folder / COMPLETE_MARK).touch()
            os.utime(folder / COMPLETE_MARK, (time.time() - days * 86400,) * 2)
        return folder

    return make


def test_the_list_counts_a_linked_file_once(entry):
    os.link(entry("builds/0.32.0") / "file", entry("overlays/0.32.0-abc") / "link")
    entry("builds/0.31.0", complete=False)
    lines = [line.split() for line in cache().splitlines()]
    assert [line[4:] for line in lines[:3]] == [
        ["builds/0.31.0", "unfinished"],
        ["builds/0.32.0"],
        ["overlays/0.32.0-abc"],
    ]
    assert [line[0] for line in lines] == ["5.0", "5.0", "5.0", "15.0"]


def test_prune_takes_what_is_stale_or_unfinished_or_named(entry, tmp_path):
    for name, days in {"builds/0.30.0": 31, "builds/0.32.0": 29, "overlays/0.32.0-abc": 0, "models/glm-abc": 0}.items():
        entry(name, days)
    entry("builds/0.31.0", complete=False)
    (tmp_path / "cache" / "photos" / "2026").mkdir(parents=True)
    assert cache("prune", "--dry-run") == "Would remove builds/0.30.0\nWould remove builds/0.31.0\n"
    assert cache("prune") == "Removed builds/0.30.0\nRemoved builds/0.31.0\n"
    with pytest.raises(InputError, match=r"no entry '0\.3'"):
        cache("prune", "0.32.0", "0.3")
    assert cache("prune", "0.32.0") == "Removed builds/0.32.0\nRemoved overlays/0.32.0-abc\n"
    assert cache("prune", "--all") == "Removed models/glm-abc\n"
    assert [path.name for path in (tmp_path / "cache").glob("*/*/")] == ["2026"]


@pytest.mark.parametrize("is_installed", [True, False])
def test_what_another_process_uses_or_installs_is_kept_until_it_ends(entry, is_installed):
    folder = entry("builds/0.32.0", complete=is_installed)
    with subprocess.Popen([sys.executable, "-c", USE, "0.32.0"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        user.stdout.readline()
        assert cache("prune", "--all") == "Kept builds/0.32.0: in use\n"
        assert "builds/0.32.0  in use" in cache("list")
        user.kill()
    assert cache("prune", "--all") == "Removed builds/0.32.0\n"
    assert not folder.exists()


def test_using_an_entry_makes_it_recent(entry):
    entry("builds/0.32.0", days=100)
    cached_folder("builds", "0.32.0", pytest.fail)
    assert cache("prune").startswith("Nothing to remove")
