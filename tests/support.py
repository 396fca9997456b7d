"""What several test modules share."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import psutil

from evalkit.checks import CHECKS
from evalkit.core import Finding
from evalkit.running.wording import sentence

EVALKIT = str(Path(sys.executable).with_name("evalkit"))


def cli(*arguments, **settings):
    """Runs the installed command, as a user would."""
    return subprocess.run([EVALKIT, *map(str, arguments)], capture_output=True, text=True, timeout=1200, **settings)


def exported_rows(folder, *options):
    done = cli("export", folder, *options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


WEATHER = {
    "type": "function",
    "function": {
        "name": "weather",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    },
}
WEATHER_CALL = "<tool_call>weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call>"


def chat_case(script, request=None, **keys):
    """A case for the glm profile, as a user would write it."""
    body = {"messages": [{"role": "user", "content": "Hello."}], "max_tokens": 200} | (request or {})
    return {"id": "case", "model": "glm", "request": body, "script": script} | keys


def verdicts(results):
    """The verdicts of a case's plain and streamed trials, without its controls'."""
    return results.where(control=False).trials["verdict"].tolist()


def survivors(processes):
    """Those that are still there after a generous wait."""
    deadline = time.monotonic() + 30
    while True:
        alive = []
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                alive += [process] if process.is_running() and process.status() != psutil.STATUS_ZOMBIE else []
        if not alive or time.monotonic() > deadline:
            return alive
        time.sleep(0.1)


def in_words(check, evidence):
    """What a check finds, as a trial would word it."""
    found = CHECKS[check].find(evidence)
    if isinstance(found, Finding):
        return sentence(found._replace(check=check))
    return found and [sentence(each._replace(check=check)) for each in found]
