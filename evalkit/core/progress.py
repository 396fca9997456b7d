"""Progress notes for long work. They go to standard error, so that standard output stays data."""

import sys


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
