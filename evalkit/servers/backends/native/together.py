"""Runs the commands of one server, such as a container's client and `ssh` to a peer, until the first ends.

Each gets an input that closes when this process ends, however it ends. Usage: `python together.py JSON`.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys

_STOP_SECONDS = 25


def main(commands: list[list[str]]) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    running: list[subprocess.Popen[bytes]] = []
    try:
        running.extend(subprocess.Popen(command, stdin=subprocess.PIPE) for command in commands)
        return os.waitstatus_to_exitcode(os.wait()[1])
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for process in running:
            if process.stdin:
                process.stdin.close()
        if running and commands[0][0] == "vllm":  # it runs here, and does not read its input
            running[0].terminate()
        for process in running:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)


if __name__ == "__main__":
    sys.exit(main(json.loads(sys.argv[1])))
