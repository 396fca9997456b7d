"""Cuts a failing case down, on a running server, while it fails for the same reason and its controls pass.

Failing alike is not enough: a case that expects a call still fails once its tools are gone, and then
blames the server for nothing. So a cut that may change the right answer is made only if something
vouches for it: a second server on which the case still passes, or a control that takes the same cut.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError

from evalkit.analysis.shrinking import shrink
from evalkit.core import EvalkitError, Fault, FullRow
from evalkit.core.paths import digest
from evalkit.formats import Case
from evalkit.jobs.issue.cuts import Cut, cuts_of, value_at
from evalkit.models.profile import ModelProfile
from evalkit.pages.pseudonyms import with_pseudonyms
from evalkit.running.runner import Runner
from evalkit.running.trial import Pair, Trial

MOST_TRIES = 200
_WRONG_FOR_ANY_REQUEST = {"alive", "stream_parity"}


class NotReproducedError(EvalkitError):
    """The case does not fail on this server, so there is nothing to shrink."""


class Shrunk(NamedTuple):
    case: Case
    pairs: dict[str, Pair]
    """The trials of the smaller case and of its controls, by case id."""
    witness_pairs: dict[str, Pair]
    """The same on the witness; empty without one."""
    tries: int
    complete: bool
    """No cut was left untried."""


def fails_alike(
    first: Iterable[Trial | FullRow], second: Iterable[Trial | FullRow], masked: Callable[[str], str] = str
) -> bool:
    """With the same faults in the same modes. `masked` hides the words in which the server's errors may differ."""

    def faults(trial: Trial | FullRow) -> set[Fault]:
        found = (each._replace(error=masked(each.error)).fault for each in trial.findings)
        return {fault if is_known else Fault(fault.check) for fault in found}

    is_known = all(finding.kind for trial in (*first, *second) for finding in trial.findings)  # not in older formats
    return list(map(faults, first)) == list(map(faults, second))


def _outline(pair: Pair) -> list[tuple[object, ...]]:
    """A cut that loses the reply's text or calls may fail the same check for another cause."""
    replies = (trial.exchanges[-1].reply for trial in pair if trial.exchanges and "alive" not in trial.failed_checks)
    return [(reply.finish_reason, bool(reply.content), bool(reply.tool_calls)) for reply in replies]


def _is_alike(pair: Pair, other: Pair, masked: Callable[[str], str] = str) -> bool:
    return fails_alike(pair, other, masked) and _outline(pair) == _outline(other)


def _passes(pair: Pair) -> bool:
    return all(trial.verdict == "pass" for trial in pair)


def shrink_case(
    case: Case, runner: Runner, *, witness: Runner | None = None, tries: int = MOST_TRIES, seconds: float = 120
) -> Shrunk:
    """`witness` runs on a server where the case passes. One on which it does not pass is left unused."""
    pairs = runner.judge(case)
    failed = {check for trial in pairs[case.id] for check in trial.failed_checks}
    if not failed:
        trial = pairs[case.id].whole
        raise NotReproducedError(f"{case.id} does not fail now: {trial.verdict} {trial.reason}".strip())
    witnessed = witness.judge(case) if witness else {}
    if witness and not _passes(witnessed[case.id]):
        witness, witnessed = None, {}
    first, trust = pairs[case.id], _Trust.of(case, pairs[case.id], failed)

    def holds(smaller: Case) -> bool:
        nonlocal pairs, witnessed
        # Most cuts lose the fault, which the case alone shows at a fraction of the cost.
        if smaller.controls and not _is_alike(
            runner.judge(smaller.model_copy(update={"controls": []}))[case.id], first
        ):
            return False
        if not _is_alike((outcome := runner.judge(smaller))[case.id], first):
            return False
        confirmed = witness.judge(smaller) if witness else {}
        if witness and not _passes(confirmed[case.id]):
            return False
        pairs, witnessed = outcome, confirmed
        return True

    least = shrink(case, lambda each: _smaller(each, trust, witness is not None), holds, tries, seconds)
    return Shrunk(least.value, pairs, witnessed, least.tries, least.is_complete)


def without_its_texts(
    shrunk: Shrunk, profile: ModelProfile, runner: Runner, witness: Runner | None
) -> tuple[Shrunk, str]:
    """The case with its words replaced, once that is seen to fail alike; and what had to stay as it was."""
    before, witness = shrunk.pairs[shrunk.case.id], witness if shrunk.witness_pairs else None
    for disguised in with_pseudonyms(shrunk.case, profile):
        pairs = runner.judge(case := disguised.case)
        if _is_alike(pairs[case.id], before, disguised.masked):
            witnessed = witness.judge(case) if witness else {}
            if not witness or _passes(witnessed[case.id]):
                return shrunk._replace(case=case, pairs=pairs, witness_pairs=witnessed), disguised.kept
    raise NotReproducedError("it does not fail in the same way once its texts are replaced")


class _Trust(NamedTuple):
    """Which cuts may be made with no witness."""

    any_cut: bool
    neutral_cuts: bool
    shared_cuts: bool

    @classmethod
    def of(cls, case: Case, pair: Pair, failed: set[str]) -> "_Trust":
        scripted = pair.whole.scripted
        by_itself = not any(check.startswith("expect.") or check in ("status", "budget") for check in failed)
        is_valid = case.expect.status == 200  # if not, any part of the request may be what is wrong with it
        any_cut = failed <= _WRONG_FOR_ANY_REQUEST or (by_itself and not scripted)
        if case.schema_test:  # any cut may turn a valid instance into an invalid one, or back
            return cls(False, False, False)
        return cls(any_cut, is_valid and scripted, is_valid)

    def allows(self, cut: Cut, shared: bool) -> bool:
        return self.any_cut or (self.neutral_cuts and cut.neutral) or (self.shared_cuts and shared)


def _smaller(case: Case, trust: _Trust, has_witness: bool) -> Iterator[tuple[str, Case]]:
    document = case.as_document()
    controls: list[dict[str, Any]] = document.pop("controls", [])
    for cut in cuts_of(document):
        name = digest([(place, value_at(document, place), new) for place, new in cut.changes.items()])
        # A control with controls of its own may stand in the case twice, and both copies must stay equal.
        nested = any("controls" in control for control in controls)
        takes = [not nested and cut.fits(control, document) for control in controls]
        shared = any(took and "expect" in control for took, control in zip(takes, controls, strict=True))
        if not has_witness and not trust.allows(cut, shared):
            continue
        smaller = [cut.applied(each) if took else each for took, each in zip(takes, controls, strict=True)]
        with contextlib.suppress(ValidationError):
            yield name, Case.model_validate(cut.applied(document) | {"controls": smaller})
