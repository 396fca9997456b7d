"""What went wrong with an example, in few enough words that two failures can be told alike."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from evalkit.core import Verdict, overall
from evalkit.core.redaction import redact
from evalkit.protocol.endpoints import parsed_or_text
from evalkit.running.trial import Pair, Trial
from evalkit.servers.worker.settings import REQUEST_KEY

Harm = Literal["crash", "wrong value", "broken stream", "cosmetic"]
HARMS: tuple[Harm, ...] = get_args(Harm)  # the worst first
TIMED_OUT = "no answer to judge: timeout"
_DECLINED = re.compile(
    r"status 400.*(not support|unsupported|unimplemented|grammar error|unsatisfiable|cannot guarantee)", re.I
)


class Sign(NamedTuple):
    word: str  # in a finding's id
    sentence: str
    harm: Harm
    has_many_causes: bool = False  # so what the check says is a part of the symptom


# One fault fails several checks. The first of these that failed names it.
SIGNS = {
    "alive": Sign("engine-dies", "the engine dies", "crash", True),
    "hang": Sign("hang", "no answer comes", "crash"),
    "status": Sign("error", "the request fails", "crash", True),
    "calls": Sign("call-lost", "a call is lost, added or misnamed", "wrong value"),
    "expect.tool_calls": Sign("arguments-changed", "the arguments change", "wrong value"),
    "tool_choice": Sign("call-lost", "tool_choice does not hold", "wrong value"),
    "arguments": Sign("arguments-broken", "the arguments do not fit the schema", "wrong value"),
    "markers": Sign("marker-leaks", "a marker leaks", "cosmetic"),
    "constraint": Sign("constraint-broken", "the constraint does not hold", "wrong value"),
    "too_tight": Sign("value-blocked", "the grammar blocks the value", "wrong value"),
    "expect.content": Sign("content-changed", "the content changes", "wrong value"),
    "expect.reasoning": Sign("reasoning-changed", "the reasoning changes", "cosmetic"),
    "finish_reason": Sign("finish-reason", "finish_reason is wrong", "wrong value"),
    "stop": Sign("stop-text-kept", "the stop text stays in the content", "wrong value"),
    "stream_parity": Sign("streaming-differs", "the stream differs from the plain reply", "broken stream"),
    "prompt": Sign("prompt-changed", "the prompt lacks a part of the request", "wrong value", True),
    "call_ids": Sign("call-ids", "a call has no id of its own", "wrong value"),
    "sdk": Sign("sdk-fails", "the official client cannot read the stream", "broken stream", True),
    "protocol": Sign("protocol-broken", "the reply breaks the API's protocol", "broken stream", True),
    "streaming": Sign("argument-held-back", "a long argument comes in one piece", "cosmetic"),
    "usage": Sign("usage-wrong", "the usage is wrong", "cosmetic", True),
}


class Symptom(NamedTuple):
    check: str
    stream: bool
    gist: str = ""

    @property
    def sign(self) -> Sign:
        return SIGNS.get(self.check, Sign(self.check, f"the check {self.check} fails", "wrong value"))


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    reason: str = ""
    symptoms: dict[Symptom, str] = field(default_factory=dict)  # each with what its check said
    branches: tuple[int, int] = (0, 0)  # of the plain trial, and of the streamed one
    reply: dict[str, Any] = field(default_factory=dict)  # the plain one, as an `expect`

    @classmethod
    def of(cls, pair: Pair) -> "Outcome":
        for trial in pair:
            if trial.reason.startswith(TIMED_OUT):
                trial.verdict, trial.failures = "fail", {"hang": trial.reason}
            elif _DECLINED.match(trial.failures.get("status", "")):
                trial.set_aside("unsupported", "the server says that it cannot hold a reply to this request")
            elif trial.verdict == "fail" and _never_closed_its_reasoning(trial):
                trial.set_aside("inconclusive", "the grammar left the script no way on")
        verdicts = {trial.verdict for trial in pair}
        verdict = overall(verdicts - {"pass"} or verdicts)
        reason = next(trial.reason for trial in pair if trial.verdict == verdict)
        failed = [trial for trial in pair if trial.verdict == verdict == "fail"]
        if len(failed) == 2 and pair.whole.failures.keys() - pair.streamed.failures.keys():
            # The stream may be right, and differ only because the plain reply is not.
            pair.streamed.failures.pop("stream_parity", None)
        symptoms = dict(_symptom(trial) for trial in failed if trial.failures)
        return cls(verdict, redact(reason), symptoms, (pair.whole.branches, pair.streamed.branches), _reply(pair.whole))


def _never_closed_its_reasoning(trial: Trial) -> bool:
    """Whether it fell back on a line that is only for a grammar which starts at once, though none did."""
    exchange = trial.exchanges[0]
    told = json.loads(exchange.request.get("vllm_xargs", {}).get(REQUEST_KEY, "{}"))
    has_fallen_back = len(told.get("script", [])) < len(trial.case.script or [])
    is_hidden = exchange.request.get("include_reasoning") is False
    return is_hidden and has_fallen_back and bool(exchange.trace and exchange.trace.grammar[:1] == [False])


def _symptom(trial: Trial) -> tuple[Symptom, str]:
    check = next((name for name in SIGNS if name in trial.failures), next(iter(trial.failures)))
    said = redact(trial.failures[check])
    if check == "expect.tool_calls":
        wanted, got = trial.case.expect.tool_calls or [], trial.exchanges[0].reply.tool_calls
        check = check if [call.name for call in wanted] == [call.name for call in got] else "calls"
    symptom = Symptom(check, trial.stream)
    return symptom._replace(gist=gist_of(said)) if symptom.sign.has_many_causes else symptom, said


def gist_of(said: str) -> str:
    """Without the quotations and numbers that differ from one example to the next."""
    general = re.sub(r'^((step|choice) \d+: )+|"(\\.|[^"\\])*("|$)|\d+|\w+_\w{16,}', "", said)
    return " ".join(general.split())[:60]


def _reply(trial: Trial) -> dict[str, Any]:
    if not trial.exchanges or not (first := trial.exchanges[0]).has_reply:
        return {}
    texts = {"reasoning": first.reply.reasoning or None, "content": first.reply.content or None}
    calls = [{"name": call.name, "arguments": parsed_or_text(call.arguments)} for call in first.reply.tool_calls]
    # Each API has its own way to show half a call.
    is_whole = not (first.was_cut or first.met_stop) and all(isinstance(call["arguments"], dict) for call in calls)
    return texts | ({"tool_calls": calls} if is_whole else {})
