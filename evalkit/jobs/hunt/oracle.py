"""Judges an example. One with no right reply of its own is held to the reply that it gets elsewhere."""

from collections.abc import Callable
from dataclasses import replace

from evalkit.analysis.compare.change import changes_by_mode, failures_of
from evalkit.formats import Case
from evalkit.jobs.hunt.outcomes import Outcome
from evalkit.sources.turns.cases import case_of
from evalkit.sources.turns.twists import Example, Repertoire, Twist, kinds_of

Send = Callable[[Case], Outcome]
_CHANGE_NOTHING = ("responses", "messages", "drafts", "guidance", "engine-setting", "neighbour")  # in a right reply
_UNSPELLABLE = Outcome("unavailable", "the family cannot spell it")


class Oracle:
    def __init__(self, repertoire: Repertoire, model: str, send: Send, baseline: Send | None = None) -> None:
        """With a baseline, only what gets worse fails."""
        self.repertoire, self._model, self._send, self._baseline = repertoire, model, send, baseline
        self._waived: list[tuple[frozenset[str], dict[str, str]]] = []
        self.no_longer_served = 0  # examples that the baseline serves, and this build says that it cannot
        self._written: dict[str, Case | None] = {}

    def waive(self, check: str, kinds: frozenset[str]) -> None:
        """For every later example with these kinds, since the check would leave none of them a control."""
        self._waived.append((kinds, {check: "Another fault fails this check on every such request."}))

    def written(self, example: Example) -> Case | None:
        """Asks no server for a reply."""
        if (key := repr(example)) not in self._written:
            self._written[key] = case_of(example, self.repertoire, self._model)
        return self._written[key]

    def case(self, example: Example) -> Case | None:
        if (case := self.written(example)) is None:
            return None
        for kinds, waived in self._waived:
            case = case.model_copy(update={"waive": case.waive | waived}) if kinds <= kinds_of(example) else case
        may_be_refused = "status" in case.waive  # and then has no reply to hold to another
        if not (case.expect.model_fields_set or case.steps or may_be_refused) and (
            reply := self._reference(example, case).reply
        ):
            return case.replace(expect=reply)
        if self._is_allowed_elsewhere(example, case):
            return case.replace(schema_test={"valid": True})
        return case

    def outcome(self, example: Example) -> Outcome:
        if (case := self.case(example)) is None:
            return _UNSPELLABLE
        outcome = self._send(case)
        if outcome.verdict != "fail" and outcome.obstacle != "lacking":
            return outcome
        if not self._baseline:
            declined = replace(outcome, obstacle="lacking", reason="the server cannot hold a reply to it", findings=())
            return declined if outcome.is_declined else outcome
        before = self._baseline(case)
        changes = changes_by_mode(before.trials, outcome.trials)
        if outcome.obstacle:
            self.no_longer_served += "worse" in changes.values()
            return outcome
        was = failures_of(before.trials)
        if new := [f for f in outcome.findings if changes[f.stream] == "worse" and (f.fault, f.stream) not in was]:
            return replace(outcome, findings=tuple(new))
        if before.obstacle and before.obstacle != "lacking":
            return replace(before, branches=outcome.branches)
        return replace(
            outcome, obstacle="control", reason="it fails on the baseline too, and is no worse here", findings=()
        )

    def is_a_control(self, example: Example) -> bool:
        """It passes on the baseline too, or the finding could not be run there, nor be bisected."""
        case = self.case(example)
        return case is not None and all(send(case).verdict == "pass" for send in (self._send, self._baseline) if send)

    def _reference(self, example: Example, case: Case) -> Outcome:
        """The same turn on the baseline, or else on the chat endpoint with vLLM's defaults."""
        plain = tuple(twist for twist in example if twist.kind not in _CHANGE_NOTHING)
        other = self._baseline(case) if self._baseline else self.outcome(plain) if plain != example else _UNSPELLABLE
        if other.verdict != "pass":
            return _UNSPELLABLE
        # Where a grammar made the model write something else, another reply is right.
        shorter, longer = sorted((other.written, self._send(case).written), key=len)
        return other if longer.startswith(shorter) else _UNSPELLABLE

    def _is_allowed_elsewhere(self, example: Example, case: Case) -> bool:
        """Whether this grammar backend blocks an answer that the other one lets through."""
        own = [twist for twist in example if self.repertoire.group_of(twist) == "grammar"]
        is_answer = kinds_of(example) & {"json-answer", "call"} == {"json-answer"} and case.expect.states("content")
        if not own or not is_answer or case.steps or self._send(case).obstacle != "blocked":
            return False
        other = (*(twist for twist in example if twist not in own), *([] if case.options else [Twist("guidance")]))
        rival = self.written(other) if "guidance" in self.repertoire.kinds else None
        return rival is not None and self._send(rival).verdict == "pass"
