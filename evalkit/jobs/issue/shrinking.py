"""Cuts a failing case down, on a running server, while it fails for the same reason and its controls pass.

Failing alike is not enough: a case that expects a call still fails once its tools are gone, and then
blames the server for nothing. So a cut that may change the right answer is made only if something
vouches for it: a second server on which the case still passes, or a control that takes the same cut.
"""

import time
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from pydantic import ValidationError

from evalkit.analysis.sentences import reason_kind
from evalkit.core import EvalkitError
from evalkit.core.paths import digest
from evalkit.formats import Case, with_controls
from evalkit.jobs.issue.cuts import Cut, cuts_of, value_at
from evalkit.jobs.issue.pseudonyms import with_pseudonyms
from evalkit.models.profile import ModelProfile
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


def _trial_signature(trial: Trial, masked: Callable[[str], str]) -> Hashable:
    reasons = tuple((check, masked(reason_kind(problem))) for check, problem in trial.failures.items())
    if not trial.exchanges or "alive" in trial.failures:
        return trial.verdict, reasons
    reply = trial.exchanges[-1].reply
    return trial.verdict, reasons, reply.finish_reason, bool(reply.content), bool(reply.tool_calls)


def fault_signature(pair: Pair, masked: Callable[[str], str] = str) -> Hashable:
    """Equal for two pairs when the same checks failed, in the same modes, for the same reasons."""
    return tuple(_trial_signature(trial, masked) for trial in pair)


def run_with_controls(runner: Runner, case: Case) -> dict[str, Pair]:
    return {pair.whole.case.id: pair for pair in runner.run(with_controls([case]))}


def _passes(pair: Pair) -> bool:
    return all(trial.verdict == "pass" for trial in pair)


def shrink_case(
    case: Case, runner: Runner, *, witness: Runner | None = None, tries: int = MOST_TRIES, seconds: float = 120
) -> Shrunk:
    """`witness` runs on a server where the case passes. One on which it does not pass is left unused."""
    pairs = run_with_controls(runner, case)
    failed = {check for trial in pairs[case.id] for check in trial.failures}
    if not failed:
        trial = pairs[case.id].whole
        raise NotReproducedError(f"{case.id} does not fail now: {trial.verdict} {trial.reason}".strip())
    witnessed = run_with_controls(witness, case) if witness else {}
    if witness and not _passes(witnessed[case.id]):
        witness, witnessed = None, {}
    signature, trust = fault_signature(pairs[case.id]), _Trust.of(case, pairs[case.id], failed)
    deadline, tried = time.monotonic() + seconds, set[str]()
    while found := _next_candidate(case, tried, trust, witness is not None):
        if len(tried) > tries or time.monotonic() > deadline:
            return Shrunk(case, pairs, witnessed, len(tried) - 1, complete=False)
        # Most cuts lose the fault, which the case alone shows at a fraction of the cost.
        if found.controls:
            alone = run_with_controls(runner, found.model_copy(update={"controls": []}))
            if fault_signature(alone[case.id]) != signature:
                continue
        outcome = run_with_controls(runner, found)
        if fault_signature(outcome[case.id]) != signature:
            continue
        confirmed = run_with_controls(witness, found) if witness else {}
        if not witness or _passes(confirmed[case.id]):
            case, pairs, witnessed = found, outcome, confirmed
    return Shrunk(case, pairs, witnessed, len(tried), complete=True)


def without_its_texts(
    shrunk: Shrunk, profile: ModelProfile, runner: Runner, witness: Runner | None
) -> tuple[Shrunk, str]:
    """The case with its words replaced, once that is seen to fail alike; and what had to stay as it was."""
    before, witness = shrunk.pairs[shrunk.case.id], witness if shrunk.witness_pairs else None
    for disguised in with_pseudonyms(shrunk.case, profile):
        pairs = run_with_controls(runner, case := disguised.case)
        if fault_signature(pairs[case.id], disguised.masked) == fault_signature(before, disguised.masked):
            witnessed = run_with_controls(witness, case) if witness else {}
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
        scripted = any("script" in str(e.request.get("vllm_xargs")) for e in pair.whole.exchanges)
        by_itself = not any(check.startswith("expect.") or check in ("status", "budget") for check in failed)
        is_valid = case.expect.status == 200  # if not, any part of the request may be what is wrong with it
        any_cut = failed <= _WRONG_FOR_ANY_REQUEST or (by_itself and not scripted)
        if case.schema_test:  # any cut may turn a valid instance into an invalid one, or back
            return cls(False, False, False)
        return cls(any_cut, is_valid and scripted, is_valid)

    def allows(self, cut: Cut, shared: bool) -> bool:
        return self.any_cut or (self.neutral_cuts and cut.neutral) or (self.shared_cuts and shared)


def _next_candidate(case: Case, tried: set[str], trust: _Trust, has_witness: bool) -> Case | None:
    document = case.as_document()
    controls: list[dict[str, Any]] = document.pop("controls", [])
    for cut in cuts_of(document):
        name = digest([(place, value_at(document, place), new) for place, new in cut.changes.items()])
        if name in tried:
            continue
        # A control with controls of its own may stand in the case twice, and both copies must stay equal.
        nested = any("controls" in control for control in controls)
        takes = [not nested and cut.fits(control, document) for control in controls]
        shared = any(took and "expect" in control for took, control in zip(takes, controls, strict=True))
        if not has_witness and not trust.allows(cut, shared):
            continue
        tried.add(name)
        smaller = [cut.applied(each) if took else each for took, each in zip(takes, controls, strict=True)]
        try:
            return Case.model_validate(cut.applied(document) | {"controls": smaller})
        except ValidationError:
            continue
    return None
