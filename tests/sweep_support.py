"""What the tests of sweeps share."""

import contextlib
import json
import subprocess
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import nbformat
import psutil
from support import EVALKIT

from evalkit.core.store.folder import ResultsFolder
from evalkit.running.sweeps.notebooks import shipped_notebook


def greeting(name, word="Hello."):
    """A case that passes on any build."""
    request = {"messages": [{"role": "user", "content": "Greet me."}]}
    return {"id": name, "model": "glm", "request": request, "script": [f"Easy.</think>{word}"]}


def write_sweep(folder, **keys):
    (folder / "sweep.json").write_text(json.dumps(keys))
    return folder / "sweep.json"


def notebook_with(folder, before="", after=""):
    """The shipped notebook, with code around its run."""
    notebook = nbformat.read(shipped_notebook("cell"), as_version=4)
    notebook.cells.insert(2, nbformat.v4.new_code_cell(before))
    notebook.cells.append(nbformat.v4.new_code_cell(after))
    nbformat.write(notebook, folder / "own.ipynb")
    return str(folder / "own.ipynb")


def start_sweep(folder, *options, **settings):
    """Runs in `folder`, which is how `survivors` knows its kernels and servers."""
    command = [EVALKIT, "sweep", "sweep.json", "--out", "out", *options]
    return subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **settings
    )


def wait_until(condition, seconds=900):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def survivors(folder):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if Path(process.cwd()) == folder or process.environ().get("SWEEP_UNDER_TEST") == str(folder):
                found.append(process)
    return found


def stored_rows(out):
    return [row.model_dump(mode="json") for row in ResultsFolder(out).rows()] if (out / "evalkit.json").exists() else []


def assert_each_trial_once(out, count):
    rows = stored_rows(out)
    times = Counter((row["cell"], row["case"], row["repeat"], row["stream"]) for row in rows)
    assert (len(times), set(times.values())) == (count, {1})
    folder = ResultsFolder(out)
    for row in rows:
        assert row["run"] in folder.cell_record(row["cell"])["runs"]
        assert bool(folder.detail(SimpleNamespace(**row))["exchanges"][0]["request"].get("stream")) == row["stream"]
    assert all((folder.cell_path(key) / "notebook.ipynb").exists() for key in folder.cell_keys())
