"""The five verdicts, and how several become one."""

from collections.abc import Iterable
from typing import Literal

Verdict = Literal["pass", "fail", "inconclusive", "unsupported", "error"]
BY_WEIGHT: tuple[Verdict, ...] = ("error", "fail", "pass", "inconclusive", "unsupported")
# Made for `git bisect run`, which skips a commit on 125.
EXIT_STATUS = {"pass": 0, "fail": 1, "error": 2, "inconclusive": 125, "unsupported": 125}


def overall(verdicts: Iterable[str]) -> Verdict:
    present = set(verdicts)
    return next((verdict for verdict in BY_WEIGHT if verdict in present), "inconclusive")
