"""Lets trials share a server, and lets one have it alone."""

import contextlib
import threading
from collections.abc import Iterator


class Turnstile:
    def __init__(self) -> None:
        self._entrance, self._changed, self._inside = threading.Lock(), threading.Condition(), 0

    @contextlib.contextmanager
    def shared(self) -> Iterator[None]:
        with self._entrance, self._changed:
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        with self._entrance:
            with self._changed:
                self._changed.wait_for(lambda: not self._inside)
            yield
