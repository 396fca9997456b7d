"""A process group that ends when its owner does, however the owner ends."""

import contextlib
import os
import subprocess
from pathlib import Path
from typing import IO, Protocol

from evalkit.paths import KEEPER


class Process(Protocol):
    def exit_status(self) -> int | None:
        """None while it runs."""

    def stop(self) -> None:
        """Ends the whole group, and waits for that."""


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
        return self._keeper.poll()

    def stop(self) -> None:
        pipe: IO[bytes] | None = self._keeper.stdin
        if pipe is not None:
            with contextlib.suppress(OSError):
                pipe.close()
        self._keeper.terminate()
        self._keeper.wait()
