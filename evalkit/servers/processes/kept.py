"""A process group that ends when its owner does, however the owner ends."""

import contextlib
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from evalkit.core import EvalkitError
from evalkit.core.paths import KEEPER
from evalkit.core.redaction import redact


class KeptProcess:
    def __init__(
        self,
        command: list[str],
        environment: dict[str, str],
        log: Path,
        folder: Path | None = None,
        lifeline: int | None = None,
    ) -> None:
        """The group lives until `lifeline` closes: by default, a pipe that only this process holds."""
        with log.open("ab") as output:
            self._keeper = subprocess.Popen(
                [*KEEPER, *command],
                stdin=subprocess.PIPE if lifeline is None else lifeline,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=folder,
                env=os.environ | environment,
                start_new_session=True,  # Ctrl-C goes to the owner, which then closes the lifeline
            )

    def exit_status(self) -> int | None:
        """None while it runs."""
        return self._keeper.poll()

    def stop(self) -> None:
        if pipe := self._keeper.stdin:
            with contextlib.suppress(OSError):
                pipe.close()
        self._keeper.terminate()
        self._keeper.wait()


def output_of(command: Sequence[str | Path], failure: str, environment: Mapping[str, str] | None = None) -> str:
    """What a short command prints. If it fails, the error starts with `failure` and ends in the command's words."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=environment)
    except OSError as error:
        raise EvalkitError(f"{failure}: it needs {command[0]}: {error.strerror}") from None
    if done.returncode:
        raise EvalkitError(f"{failure}: {redact(' '.join(done.stderr.split())[-400:])}")
    return done.stdout.strip()
