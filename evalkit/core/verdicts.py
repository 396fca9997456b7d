"""The five verdicts, why a trial may get none of the first two, and how several become one."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Verdict = Literal["pass", "fail", "inconclusive", "unsupported", "error"]
BY_WEIGHT: tuple[Verdict, ...] = ("error", "fail", "inconclusive", "pass", "unsupported")
# Made for `git bisect run`, which skips a commit on 125.
EXIT_STATUS = {"pass": 0, "fail": 1, "error": 2, "inconclusive": 125, "unsupported": 125}

Obstacle = Literal[
    "failed", "timeout", "transport", "control_error", "blocked", "control", "undecided", "no_start", "lacking",
    "unavailable",
]  # fmt: skip


class Meaning(NamedTuple):
    verdict: Verdict
    words: str


OBSTACLES: dict[Obstacle, Meaning] = {
    "failed": Meaning("error", "evalkit, its worker or the set-up failed"),
    "timeout": Meaning("error", "no answer came in time"),
    "transport": Meaning("error", "no answer reached evalkit"),
    "control_error": Meaning("error", "a control ended in an error"),
    "blocked": Meaning("inconclusive", "the grammar left the script no way on"),
    "control": Meaning("inconclusive", "a control did not pass"),
    "undecided": Meaning("inconclusive", "the checks could not decide"),
    "no_start": Meaning("inconclusive", "this commit of vLLM could not be started"),
    "lacking": Meaning("unsupported", "the build cannot serve the request"),  # vLLM itself says so
    "unavailable": Meaning("unsupported", "this backend, model or patch cannot run the case"),
}


def overall(verdicts: Iterable[str]) -> Verdict:
    present = set(verdicts)
    return next((verdict for verdict in BY_WEIGHT if verdict in present), "inconclusive")
