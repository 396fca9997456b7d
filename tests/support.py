"""What several test modules share."""

import json
import subprocess
import sys
from pathlib import Path

EVALKIT = str(Path(sys.executable).with_name("evalkit"))


def cli(*arguments, **settings):
    """Runs the installed command, as a user would."""
    return subprocess.run([EVALKIT, *map(str, arguments)], capture_output=True, text=True, timeout=1200, **settings)


def exported_rows(folder, *options):
    done = cli("export", folder, *options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]
