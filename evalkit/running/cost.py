"""Measures what a request costs vLLM, and holds it to its twin's. Only ratios within one run are judged."""

import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from evalkit.core import Finding
from evalkit.formats import Case
from evalkit.formats.cost import Cost, cost_of_repeats
from evalkit.protocol.endpoints import Exchange
from evalkit.running.hot_spots import hot_spots
from evalkit.running.trial import Trial
from evalkit.servers.backends.protocol import Server

Hold = Callable[[Case], list[Exchange]]
_FEWEST_ROUNDS, _MOST_ROUNDS, _BEYOND_DOUBT = 2, 3, 1.5
_BETWEEN_NEIGHBOURS = 0.05  # seconds
_COMPILING_AT_ONCE = ((os.cpu_count() or 1) + 1) // 2  # as in vLLM, so that a larger machine gives the same verdict


def can_measure(server: Server) -> bool:
    """Elsewhere the model's work, or the interpreter's, could not be told from vLLM's."""
    return server.is_ours and server.token_source.follows_scripts and not server.token_source.has_vllms_sampler


def cost_of(case: Case) -> Cost | None:
    is_one_request = not (case.steps or case.loop or case.schema_test or "cost" in case.waive)
    return case.cost or (cost_of_repeats(case.script or []) if is_one_request else None)


class _NoReplyError(Exception):
    pass


class Meter:
    """Nothing else may be sent to the server meanwhile."""

    def __init__(self, server: Server, hold: Hold) -> None:
        self._server, self._hold = server, hold

    def judge(self, trial: Trial, case: Case, cost: Cost, first: float) -> None:
        """`first` is the CPU time of the trial's own request."""
        try:
            self._answered(trial.exchanges, first)
            trial.cpu_seconds = first
            if not (against := cost.against):
                trial.cpu_seconds = min(first, self._seconds(case))
                return
            request = {key: value for key, value in (case.request | against.request).items() if value is not None}
            twin = case.model_copy(
                update={"request": request, "script": against.script or case.script, "prompt_tokens": None}
            )
            self._seconds(twin)  # what a server does only once is no cost of the twin's
            if finding := (self._stall if cost.stalls else self._growth)(trial, case, twin, cost.at_most):
                trial.fail("cost", finding)
        except _NoReplyError:
            trial.not_judged["check cost: the request or its twin got no whole reply"] = None
            if cost.against and case.cost and trial.verdict == "pass":
                trial.set_aside("undecided", "the cost is not known, since the twin got no whole reply")

    def _answered(self, exchanges: list[Exchange], seconds: float = 0) -> None:
        if math.isnan(seconds) or not exchanges[-1].has_reply or exchanges[-1].was_blocked:
            raise _NoReplyError

    def _seconds(self, case: Case) -> float:
        start, exchanges = self._server.cpu_seconds(), self._hold(case)
        self._answered(exchanges, seconds := self._server.cpu_seconds() - start)
        return seconds

    def _growth(self, trial: Trial, case: Case, twin: Case, most: float) -> Finding | None:
        """Noise only adds time, so a failure rests on the request's cheapest run and the twin's dearest."""
        own, twins, spots = [trial.cpu_seconds or 0], [self._seconds(twin)], ""
        while (ratio := min(own) / max(twins)) > most and len(own) < _MOST_ROUNDS:
            if len(own) >= _FEWEST_ROUNDS and ratio > most * _BEYOND_DOUBT:
                break
            spots = hot_spots(self._server, lambda: own.append(self._seconds(case)))
            twins.append(self._seconds(twin))
        trial.cpu_seconds, trial.twin_cpu_seconds = min(own), min(twins)
        return Finding("grows", wanted=most, got=ratio, detail=spots) if ratio > most else None

    def _stall(self, trial: Trial, case: Case, twin: Case, most: float) -> Finding | None:
        """A busy machine slows the twin too, but does not hold it for most of the request's time, round after round."""
        ratios = []
        for _ in range(_FEWEST_ROUNDS):
            alone, waits = max(self._wait(twin) for _ in range(3)), [0.0]
            with ThreadPoolExecutor(_COMPILING_AT_ONCE) as threads:
                copies = [threads.submit(self._wait, case) for _ in range(_COMPILING_AT_ONCE)]
                while not all(each.done() for each in copies):
                    time.sleep(_BETWEEN_NEIGHBOURS)
                    waits.append(self._wait(twin))
            ratios.append(max(waits) / alone)
            if ratios[-1] <= most or max(waits) < min(each.result() for each in copies) / 3:
                return None
        return Finding("stalls", wanted=most, got=min(ratios), detail=hot_spots(self._server, lambda: self._hold(case)))

    def _wait(self, case: Case) -> float:
        self._answered(exchanges := self._hold(case))
        return exchanges[-1].seconds
