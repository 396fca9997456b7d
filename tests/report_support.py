"""What the tests of reports share."""

import contextlib
import json
import shutil
import subprocess
import sys

import evalkit
from evalkit.core.store.folder import ROWS_FILE, ResultsFolder


def run_into(server, folder, cases, **settings):
    """Runs cases on a server that is already up, with the results in a folder of their own."""
    evalkit.Server(server._served, server._cell, ResultsFolder.create(folder), contextlib.ExitStack()).run(
        cases, **settings
    )
    return folder


def run_repro(script, url, *options, packages=False):
    """With no site packages unless asked, so that only the standard library can be imported."""
    command = [sys.executable, "-I", *([] if packages else ["-S"]), str(script), "--base-url", url, *options]
    return subprocess.run(command, capture_output=True, text=True, timeout=900)


def multiplied(source, target, builds, copies):
    """A larger folder: the source's one cell as several builds, with each case under many ids."""
    small, large = ResultsFolder(source), ResultsFolder.create(target)
    (key,) = small.cell_keys()
    rows = [row.model_dump(mode="json") for row in small.rows()]
    for build in builds:
        cell = shutil.copytree(small.cell_path(key), large.cell_path(build))
        with (cell / ROWS_FILE).open("w") as file:
            for copy in range(copies):
                for row in rows:
                    reason = row["reason"] and f"{row['reason']} ({copy})"
                    changes = {"case": f"{row['case']}-{copy}", "build": build, "cell": build, "reason": reason}
                    file.write(json.dumps(row | changes) + "\n")
    return target
