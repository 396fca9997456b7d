"""Notes and a bar for long work. Outside a notebook they go to standard error, so that standard output stays data."""

import contextlib
import html
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TextIO

from evalkit.core.notebook import in_notebook, is_watched, with_parameters

TRIAL, START, FIRST_START = "trial", "start", "first start"  # of a build, which imports it
_QUIET_SECONDS, _TICK_SECONDS, _FEWEST_TRIALS = 30, 0.5, 4


class Bar:
    """Its estimate rests only on what each kind of step has taken so far."""

    def __init__(self, steps: Counter[str], now: Callable[[], float] = time.monotonic) -> None:
        self.step, self.detail, self._now = "", "", now
        self._all, self._done, self._seconds = +steps, Counter[str](), dict.fromkeys(steps, 0.0)
        self._start = self._last = now()

    def advance(self, kind: str, count: int = 1) -> None:
        if kind in self._all and count:
            self._seconds[kind] += self._now() - self._last
            self._done[kind] += count
            self._last, self.detail = self._now(), ""

    @property
    def share(self) -> float:
        return min(self._done[TRIAL] / self._all[TRIAL], 1) if self._all[TRIAL] else 0

    def seconds_left(self) -> float | None:
        """None until each kind of step has been timed, and while one takes longer than all that was left."""
        left = self._all - self._done
        if self._done[TRIAL] < _FEWEST_TRIALS or not all(map(self._done.get, left)):
            return None
        seconds = sum(count * self._seconds[kind] / self._done[kind] for kind, count in left.items())
        waited = self._now() - self._last
        longest = max((self._seconds[kind] / self._done[kind] for kind in left), default=0)
        return seconds - min(waited, longest) if waited < seconds else None

    def __str__(self) -> str:
        left = self.seconds_left()
        counts = f"{self._done[TRIAL]:,} of {self._all[TRIAL]:,} trials, " if self._all[TRIAL] else ""
        times = _duration(self._now() - self._start) + (f", about {_duration(left)} left" if left and left > 2 else "")
        return ": ".join(filter(None, [self.step, counts + times])) + (f" ({self.detail})" if self.detail else "")


_shown: list[Bar] = []  # one at most: work within other work has no bar of its own
_lock = threading.Lock()


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def say(message: str) -> None:
    """JupyterLab shows standard error in an error's red."""
    print(with_parameters(message) if in_notebook() else message, file=_stream(), flush=True)


def doing(step: str) -> None:
    """What is under way. A bar shows it until the next."""
    for bar in _shown:
        bar.step = step
    if not (_shown and (is_watched() or _stream().isatty())):
        say(step)


def meanwhile(detail: str, step: str = "") -> None:
    """What only a bar shows, such as how far one long trial has come."""
    for bar in _shown:
        bar.detail, bar.step = detail, step or bar.step


def advance(kind: str, count: int = 1) -> None:
    for bar in _shown:
        bar.advance(kind, count)


def _stream() -> TextIO:
    return sys.stdout if in_notebook() else sys.stderr


@contextlib.contextmanager
def working(steps: Counter[str] | None = None) -> Iterator[None]:
    """Shows a bar until the block ends. Where nobody watches, a line now and then stands for it."""
    with contextlib.ExitStack() as stack:
        with _lock:
            if not _shown:
                _shown.append(bar := Bar(steps or Counter()))
                stack.callback(_shown.clear)
                stack.enter_context((_in_notebook if is_watched() else _in_terminal)(bar))
        yield


@contextlib.contextmanager
def every(seconds: float, act: Callable[[], object]) -> Iterator[None]:
    def repeat() -> None:
        while not ended.wait(seconds):
            act()

    ended, thread = threading.Event(), threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


@contextlib.contextmanager
def _in_terminal(bar: Bar) -> Iterator[None]:
    if not _stream().isatty():
        with every(_QUIET_SECONDS, lambda: say(f"  {bar}")):
            yield
        return
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.text import Text

    def drawn() -> Group:
        return Group(Text(str(bar)), ProgressBar(1, bar.share, 40, pulse=not bar.share, complete_style="blue"))

    with Live(get_renderable=drawn, console=Console(stderr=True), transient=True, redirect_stdout=False):
        yield


@contextlib.contextmanager
def _in_notebook(bar: Bar) -> Iterator[None]:
    from IPython.display import display

    def drawn() -> dict[str, str]:
        value = f' value="{bar.share:.3f}"' if bar.share else ""
        return {"text/html": f'<div><progress aria-label="Progress"{value}></progress> {html.escape(str(bar))}</div>'}

    shown = display(drawn(), raw=True, display_id=True)
    try:
        with every(_TICK_SECONDS, lambda: shown.update(drawn(), raw=True)):
            yield
    finally:
        shown.update({"text/html": "", "text/plain": ""}, raw=True)
