"""Ties the errors in a server's log to the trial that caused them, and judges them."""

from collections.abc import Callable

from evalkit.core import Finding
from evalkit.core.redaction import redact
from evalkit.formats import Turn
from evalkit.running.trial import Trial
from evalkit.servers.serving.logs import LoggedError

_MOST_KEPT = 4000  # characters


def judge_log(trial: Trial, errors: list[LoggedError], ran_alone: bool, again: Callable[[], list[LoggedError]]) -> None:
    """`errors` were logged while the trial ran. `again` sends it once more, alone, and gives those of that time."""
    is_at_stake = trial.verdict == "pass" and "log" not in trial.case.waive and _faults_among(errors, trial)
    if is_at_stake and trial.scripted:  # they may be a neighbour's, or late ones of the request before
        errors, ran_alone = again(), True
    if not ran_alone:
        trial.not_judged |= {"check log: errors were logged while several requests ran": None} if is_at_stake else {}
        return
    trial.traceback = trial.traceback or redact("\n\n".join(dict.fromkeys(e.text for e in errors)))[-_MOST_KEPT:]
    if is_at_stake and (faults := _faults_among(errors, trial)):
        trial.fail("log", Finding("error", faults[0].place, error=redact(faults[0].summary)))
    elif errors and trial.verdict == "pass" and "log" not in trial.case.waive:
        trial.not_judged["check log: an error was logged for a refused request, or a turn that may be malformed"] = None


def _faults_among(errors: list[LoggedError], trial: Trial) -> list[LoggedError]:
    """A server may well log a request that it refuses, and a parser a turn that is cut or malformed."""
    if not all(exchange.has_reply for exchange in trial.exchanges):
        return []
    lines = [line for part in trial.case.parts for line in part.script or []]
    is_well_formed = trial.scripted and all(
        isinstance(line, Turn) and line.layout != "calls-in-reasoning" for line in lines
    )
    is_whole = not any(exchange.was_cut or exchange.met_stop for exchange in trial.exchanges)
    return [error for error in errors if error.is_engines or (is_well_formed and is_whole)]
