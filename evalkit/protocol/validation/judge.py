"""Asks the validators, which run in a process that a runaway validation cannot take us down with."""

import contextlib
import json
import subprocess
import sys
import threading
from typing import Any

from evalkit.core import EvalkitError

VALIDATION_SECONDS = 10


class UnjudgedError(EvalkitError):
    """The output could be neither accepted nor rejected."""


class Judge:
    def __init__(self, seconds: int = VALIDATION_SECONDS) -> None:
        self._seconds = seconds
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None

    def start(self) -> subprocess.Popen[str]:
        """Does not wait for the process's imports. `problem` calls this too."""
        if self._process is None:
            command = [sys.executable, "-P", "-m", "evalkit.protocol.validation.validators", str(self._seconds)]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
            )
        return self._process

    def problem(self, kind: str, constraint: Any, text: str, cut: bool = False) -> str | None:
        """Why `text` breaks the constraint, or None. Text that was `cut` short need only be a good start."""
        with self._lock:
            process = self.start()
            assert process.stdin and process.stdout
            with contextlib.suppress(BrokenPipeError):
                print(json.dumps([kind, constraint, text, cut]), file=process.stdin, flush=True)
            line = process.stdout.readline()
            if not line:
                self.close()
                raise UnjudgedError(f"the validator gave no answer within {self._seconds} s")
        answer = json.loads(line)
        if "unjudged" in answer:
            raise UnjudgedError(answer["unjudged"])
        return str(answer["problem"]) if answer["problem"] else None

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with contextlib.suppress(OSError, ValueError):
                process.communicate()
