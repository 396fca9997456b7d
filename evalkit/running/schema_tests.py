"""Judges a case that tests the grammar which the server makes of a schema."""

import re

from evalkit.core import Finding
from evalkit.formats import Turn
from evalkit.protocol.endpoints import Exchange, Trace
from evalkit.running.trial import Trial

_TOO_LONG = re.compile(r"context length", re.IGNORECASE)


def _was_refused(exchange: Exchange) -> bool:
    return exchange.meant_status in (400, 422) and not _TOO_LONG.search(exchange.reply.error or "")


def _before_the_end(trace: Trace) -> str:
    return "".join(trace.written[:-1])[-60:]


def dead_end(trace: Trace) -> str:
    return f"the grammar left the script no way on: it forbids {trace.wanted[-1]!r} after {_before_the_end(trace)!r}"


def settled_by_grammar(trial: Trial) -> bool:
    """Gives the verdict if the schema was refused or the script blocked, which leaves no reply to check."""
    test, last = trial.case.schema_test, trial.exchanges[-1]
    assert test
    if _was_refused(last):
        trial.set_aside("lacking", f"the server refused the schema: {(last.reply.error or '')[:200]}")
        trial.outcome = "refused"
        return True
    if not last.was_blocked:
        return False
    trace = trial.exchanges[0].trace
    assert trace
    if test.valid is None:
        trial.set_aside("blocked", dead_end(trace))
    elif test.valid:
        trial.fail("too_tight", Finding("blocked", "content", wanted=trace.wanted[-1], got=_before_the_end(trace)))
    trial.outcome = {True: "too_tight", False: "blocked", None: "script_blocked"}[test.valid]
    return True


def judge_passage(trial: Trial) -> None:
    """For an output that the grammar let through, once the standing checks have seen it."""
    test, last = trial.case.schema_test, trial.exchanges[-1]
    assert test
    content = (last.reply.content or "").strip()
    first = next(iter(trial.case.script or []), None)
    if last.reply.finish_reason == "length":
        trial.outcome = "cut_off"
        if trial.verdict == "pass":
            trial.set_aside("undecided", "the token limit cut the value, so it is neither valid nor invalid")
    elif test.valid is False:
        trial.fail("too_loose", Finding("allowed", "content", got=content))
        trial.outcome = "too_loose"
    elif "constraint" in trial.failed_checks:
        trial.outcome = "too_loose"
    elif trial.verdict == "pass" and test.valid and isinstance(first, Turn) and content != first.content:
        trial.set_aside("undecided", f"blocked only for key order or white space; allowed as {content[:100]}")
        trial.outcome = "order_or_space"
    elif trial.verdict == "pass":
        trial.outcome = "allowed"
