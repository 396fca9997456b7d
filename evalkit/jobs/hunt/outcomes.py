"""How an example ended on one server."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from evalkit.analysis.compare.change import Failure, Seen, failures_of
from evalkit.core import OBSTACLES, Finding, Obstacle, Verdict, overall
from evalkit.core.redaction import redact_value
from evalkit.protocol.endpoints import parsed_or_text
from evalkit.running.trial import Pair, Trial
from evalkit.servers.worker.settings import REQUEST_KEY

# vLLM's own words for a schema that its grammar backend cannot hold a reply to.
_DECLINED = re.compile(r"not support|unsupported|unimplemented|grammar error|unsatisfiable|cannot guarantee", re.I)


@dataclass(frozen=True)
class Outcome:
    obstacle: Obstacle | None = None
    reason: str = ""  # for the obstacle
    findings: tuple[Finding, ...] = ()
    branches: tuple[int, int] = (0, 0)  # of the plain trial, and of the streamed one
    reply: dict[str, Any] = field(default_factory=dict)  # the plain one, as an `expect`
    written: str = ""  # by the model, for that reply
    prompt: str = ""  # as the engine got it
    prompt_tokens: int | None = None

    @classmethod
    def of(cls, pair: Pair) -> "Outcome":
        for trial in pair:
            if trial.obstacle == "timeout":  # on a server of our own, with one request in flight
                trial.set_aside(None)
                trial.fail("alive", Finding("hung"))
            elif trial.findings and _never_closed_its_reasoning(trial):
                trial.set_aside("blocked")
        verdict = overall({trial.verdict for trial in pair} - {"pass"} or ["pass"])
        telling = next(trial for trial in pair if trial.verdict == verdict)
        findings = (Finding(**redact_value(each._asdict())) for trial in pair for each in trial.findings)
        branches = pair.whole.branches, pair.streamed.branches
        trace = next((each.trace for each in pair.whole.exchanges[:1]), None)
        reason, written = redact_value([telling.why_set_aside, "".join(trace.written) if trace else ""])
        prompt = (redact_value(trace.prompt), trace.prompt_tokens) if trace else ("", None)
        return cls(telling.obstacle, reason, tuple(findings), branches, _reply(pair.whole), written, *prompt)

    @property
    def verdict(self) -> Verdict:
        return OBSTACLES[self.obstacle].verdict if self.obstacle else "fail" if self.findings else "pass"

    @property
    def trials(self) -> list[Seen]:
        faults = {mode: [str(each.fault) for each in self.findings if each.stream == mode] for mode in (False, True)}
        return [
            Seen(self.verdict if own or self.obstacle else "pass", self.obstacle, own, mode)
            for mode, own in faults.items()
        ]

    @property
    def symptoms(self) -> dict[Failure, Finding]:
        """One cause fails several checks, so each mode has only its most telling failure."""
        telling = {failure.stream: failure for failure in reversed(failures_of(self.trials))}
        return {
            failure: next(each for each in self.findings if (each.fault, each.stream) == failure)
            for _, failure in sorted(telling.items())
        }

    @property
    def is_declined(self) -> bool:
        return any(each.kind == "refused" and _DECLINED.search(each.error) for each in self.findings)


def _never_closed_its_reasoning(trial: Trial) -> bool:
    """Whether it fell back on a line that is only for a grammar which starts at once, though none did."""
    exchange = trial.exchanges[0]
    told = json.loads(exchange.request.get("vllm_xargs", {}).get(REQUEST_KEY, "{}"))
    has_fallen_back = len(told.get("script", [])) < len(trial.case.script or [])
    is_hidden = exchange.request.get("include_reasoning") is False
    return is_hidden and has_fallen_back and bool(exchange.trace and exchange.trace.grammar[:1] == [False])


def _reply(trial: Trial) -> dict[str, Any]:
    if not trial.exchanges or not (first := trial.exchanges[0]).has_reply:
        return {}
    texts = {"reasoning": first.reply.reasoning or None, "content": first.reply.content or None}
    calls = [{"name": call.name, "arguments": parsed_or_text(call.arguments)} for call in first.reply.tool_calls]
    # Each API has its own way to show half a call.
    is_whole = not (first.was_cut or first.met_stop) and all(isinstance(call["arguments"], dict) for call in calls)
    return texts | ({"tool_calls": calls} if is_whole else {})
