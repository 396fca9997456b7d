"""Sends examples to real servers, and tells what went wrong with each."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from evalkit.backends import backend_of
from evalkit.core import Cell, RunSettings, Verdict, overall
from evalkit.formats import Case
from evalkit.paths import digest
from evalkit.progress import say
from evalkit.running.runner import Runner
from evalkit.running.trial import Pair, Trial

_SETTINGS = RunSettings(concurrency=16, timeout=120)
# One fault fails several checks. The first of these that failed names it.
SYMPTOMS = {
    "alive": ("engine-dies", "the engine dies"),
    "status": ("error", "the request fails"),
    "calls": ("call-lost", "a call is lost, added or misnamed"),
    "expect.tool_calls": ("arguments-changed", "the arguments change"),
    "tool_choice": ("call-lost", "tool_choice does not hold"),
    "arguments": ("arguments-broken", "the arguments do not fit the schema"),
    "markers": ("marker-leaks", "a marker leaks"),
    "constraint": ("constraint-broken", "the constraint does not hold"),
    "expect.content": ("content-changed", "the content changes"),
    "expect.reasoning": ("reasoning-changed", "the reasoning changes"),
    "finish_reason": ("finish-reason", "finish_reason is wrong"),
    "stream_parity": ("streaming-differs", "the stream differs from the plain reply"),
}


class Symptom(NamedTuple):
    check: str
    stream: bool


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    reason: str = ""
    symptoms: tuple[Symptom, ...] = ()

    @classmethod
    def of(cls, pair: Pair) -> "Outcome":
        verdicts = {trial.verdict for trial in pair}
        verdict = overall(verdicts - {"pass"} or verdicts)
        reason = next(trial.reason for trial in pair if trial.verdict == verdict)
        failed = [trial for trial in pair if trial.verdict == verdict == "fail"]
        if len(failed) == 2 and list(pair.streamed.failures) == ["stream_parity"]:
            failed.pop()  # the stream is right, and differs only because the plain reply is not
        return cls(verdict, reason, tuple(Symptom(_telling_check(trial), trial.stream) for trial in failed))


def _telling_check(trial: Trial) -> str:
    check = next((name for name in SYMPTOMS if name in trial.failures), next(iter(trial.failures)))
    if check != "expect.tool_calls":
        return check
    wanted, got = trial.case.expect.tool_calls or [], trial.exchanges[-1].reply.tool_calls
    return check if [call.name for call in wanted] == [call.name for call in got] else "calls"


class Servers:
    """One build's servers: with speculation and without, each started when a case first needs it."""

    def __init__(self, cell: Cell, resources: contextlib.ExitStack) -> None:
        self._cell, self._resources = cell, resources
        self._runners: dict[int, Runner] = {}
        self._outcomes: dict[str, Outcome] = {}

    @property
    def sent(self) -> int:
        return len(self._outcomes)

    def send(self, cases: list[Case]) -> list[Outcome]:
        keys = [digest(case.as_document()) for case in cases]
        fresh = {
            key: case.model_copy(update={"id": key})
            for key, case in zip(keys, cases, strict=True)
            if key not in self._outcomes
        }
        for spec in sorted({case.spec for case in fresh.values()}):
            for pair in self._run(spec, [case for case in fresh.values() if case.spec == spec]):
                self._outcomes[pair.whole.case.id] = Outcome.of(pair)
        return [self._outcomes[key] for key in keys]

    def _run(self, spec: int, cases: list[Case]) -> Iterator[Pair]:
        if spec not in self._runners:
            cell = self._cell.model_copy(update={"spec": spec})
            say(f"Starting {cell.label}")
            server = self._resources.enter_context(backend_of(cell).server(cell))
            self._runners[spec] = self._resources.enter_context(contextlib.closing(Runner(server, cell, _SETTINGS)))
        return self._runners[spec].run(cases)


class Target:
    """The build that is hunted in. With a baseline, only what the baseline gets right can fail."""

    def __init__(self, servers: Servers, baseline: Servers | None) -> None:
        self.servers, self._baseline = servers, baseline

    def send(self, cases: list[Case]) -> list[Outcome]:
        outcomes = self.servers.send(cases)
        failed = [index for index, outcome in enumerate(outcomes) if outcome.verdict == "fail"]
        if self._baseline:
            for index, other in zip(failed, self._baseline.send([cases[index] for index in failed]), strict=True):
                if other.verdict == "error":
                    outcomes[index] = other
                elif other.verdict != "pass":
                    outcomes[index] = Outcome("inconclusive", "the baseline does not pass it either")
        return outcomes
