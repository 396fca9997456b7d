"""From what came back to a verdict. A fault of ours or of the network never reads as vLLM's."""

import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from evalkit.checks import checks_at
from evalkit.checks.check import Evidence, NotApplicableError, Stage
from evalkit.core import OBSTACLES, Finding, Obstacle
from evalkit.formats import KEY_PLACEHOLDER, Case, Turn
from evalkit.models.profile import ModelProfile
from evalkit.protocol.endpoints import Exchange, ToolCall, Trace, parsed_or_text, written_name
from evalkit.protocol.validation.judge import Judge, UnjudgedError
from evalkit.running.schema_tests import dead_end, judge_passage, settled_by_grammar
from evalkit.running.sending.conversation import brings_credentials
from evalkit.running.trial import Pair, Trial
from evalkit.servers.backends.protocol import Server
from evalkit.servers.serving.logs import exception_of
from evalkit.servers.worker.deltas import Pacer

_LACKING = re.compile(
    r"requires --|maximum context length|context length is only|does not support \w+ API"
    r"|not a multimodal model|at most 0 \w+\(s\)|not yet supported (by the V2|with speculative)"
    r"|builds no tool-call grammar|not available when `stream=True`|Streaming is not currently supported",
    re.IGNORECASE,
)
_AFTER_THE_REPLY = 20  # checks of a whole answer from this rank on run after those of its choices, which tell more
_NEEDS_A_REPLY = ("finish_reason", "content", "reasoning", "tool_calls", "accepted_calls", "prompt")
_Where = dict[str, Any]  # the step or turn, and the choice, that a finding is about


class Judging:
    """Judges the trials of one server."""

    def __init__(self, server: Server, profile: ModelProfile, judge: Judge, template: str = "") -> None:
        self._server, self._profile, self._judge, self._template = server, profile, judge, template

    def trial(self, trial: Trial) -> None:
        case, unjudged = trial.case, list[str]()
        if case.schema_test and settled_by_grammar(trial):
            return
        trial.not_judged |= dict.fromkeys(f"check {name}: waived" for name in case.waive)
        # A schema test's earlier exchanges are spellings that the grammar blocked.
        exchanges = trial.exchanges[-1:] if case.schema_test else trial.exchanges
        for number, exchange in enumerate(exchanges, start=1):
            part = case.parts[number - 1] if case.steps else case
            if obstacle := self._obstacle(part, exchange):
                if not (case.steps and trial.findings):  # an earlier step's fault stands
                    trial.set_aside(*obstacle)
                    trial.traceback = exchange.trace.fault if exchange.trace else ""
                return
            where = {"step": number} if case.steps else {"turn": number} if case.loop else {}
            unjudged += self._exchange(trial, part, exchange, where)
        if len(exchanges) <= len(case.steps or []):
            unjudged.append(f"step {len(exchanges) + 1} had no reply to carry on from")
        if unjudged and trial.verdict == "pass":
            trial.set_aside("undecided", unjudged[0])
        if case.schema_test and exchanges[-1].has_reply:
            judge_passage(trial)

    def _exchange(self, trial: Trial, part: Case, exchange: Exchange, where: _Where) -> list[str]:
        trial.not_judged |= dict.fromkeys(part.api.demands(part.request).not_judged)
        unjudged = self._apply("answer", trial, part, exchange, where, ranks=range(_AFTER_THE_REPLY))
        is_end = not part.loop or exchange is trial.exchanges[-1]
        for choice in exchange.choices if exchange.has_reply else []:
            place = where | {"choice": choice.reply.index} if exchange.others else where
            unjudged += self._apply("reply", trial, part, choice, place)
            unjudged += self._apply("end", trial, part, choice, None if part.loop else place) if is_end else []
        if not exchange.has_reply and "status" not in trial.failed_checks:
            for key in filter(part.expect.states, _NEEDS_A_REPLY):
                trial.fail(f"expect.{key}", Finding("no_reply", "status", got=exchange.meant_status, **where))
        return unjudged + self._apply("answer", trial, part, exchange, where, ranks=range(_AFTER_THE_REPLY, 1000))

    def pair(self, pair: Pair) -> bool:
        """Returns whether the modes could be compared, which takes the same tokens in both. The stream is blamed."""
        if pair.streamed.verdict not in ("pass", "fail"):
            return False
        if pair.whole.verdict not in ("pass", "fail"):
            return _not_compared(pair, "the plain reply was not judged")
        for whole, streamed in zip(pair.whole.exchanges, pair.streamed.exchanges, strict=False):
            if whole.was_blocked and streamed.was_blocked:
                continue
            if not (whole.has_reply and streamed.has_reply):
                return False
            for plain, stream in zip(whole.choices, streamed.choices, strict=True):
                tokens = [(each.trace or each.reply).token_ids for each in (plain, stream)]
                if not self._server.token_source.follows_scripts and not (tokens[0] and tokens[0] == tokens[1]):
                    cure = "" if "seed" in whole.request else ", as no seed was sent (--seed sends one)"
                    differ = f"the modes sampled different tokens{cure}"
                    return _not_compared(pair, differ if tokens[0] else "the server gives no token ids")
                self._apply("pair", pair.streamed, pair.streamed.case, stream, plain=plain)
        return True

    def history(self, trial: Trial, send_back: Callable[[Exchange], Exchange]) -> None:
        """For a trial that has passed so far and ends in whole calls: the server must take them back."""
        last = trial.exchanges[-1]
        is_whole = last.has_reply and not (last.was_cut or last.met_stop or last.was_blocked)
        if trial.verdict != "pass" or not is_whole or not last.reply.tool_calls or "history" in trial.case.waive:
            return
        if any(
            isinstance(parsed_or_text(call.arguments), tuple)
            for call in last.reply.tool_calls
            if not _is_custom(call, last)
        ):
            trial.not_judged["check history: no agent could run these calls"] = None
            return
        trial.sent_back = exchange = send_back(last)
        obstacle = self._obstacle(trial.case, exchange) if not exchange.has_reply else None
        if obstacle and OBSTACLES[obstacle[0]].verdict == "error":
            trial.set_aside(obstacle[0], f"with the reply's calls sent back as history, {obstacle[1]}")
        elif obstacle:
            trial.not_judged[f"check history: {obstacle[1][:80]}"] = None
        else:
            self._apply("history", trial, trial.case, exchange)

    def _apply(
        self,
        stage: Stage,
        trial: Trial,
        part: Case,
        exchange: Exchange,
        where: _Where | None = None,
        ranks: range = range(1000),
        plain: Exchange | None = None,
    ) -> list[str]:
        """Runs a stage's checks. Returns why any could not be judged."""
        evidence = Evidence(
            part, self._profile, exchange, self._judge, trial.exchanges, plain, self._template, trial.scripted
        )
        unjudged = []
        for check in checks_at(stage):
            try:
                found = None if check.name in trial.case.waive or check.rank not in ranks else check.find(evidence)
                for finding in [found] if isinstance(found, Finding) else found or []:
                    trial.fail(check.name, finding._replace(**where or {}))
            except NotApplicableError as error:
                trial.not_judged[f"check {check.name}: {error}"] = None
            except UnjudgedError as error:
                trial.not_judged[f"check {check.name}: {error}"] = None
                unjudged.append(f"{check.name} could not be judged: {error}")
        return unjudged

    def _obstacle(self, case: Case, exchange: Exchange) -> tuple[Obstacle, str] | None:
        """The verdict that comes before any check, if there is one."""
        status, error = exchange.meant_status, exchange.reply.error or ""
        surprising = status != case.expect.status
        if exchange.transport and (status == 200 or surprising) and not self._is_servers_doing(case, exchange):
            said = f" ({error[:200]})" if error else ""
            kind: Obstacle = "timeout" if exchange.transport == "timeout" else "transport"
            return kind, f"no answer to judge: {exchange.transport.replace('_', ' ')}{said}"
        for choice in exchange.choices:
            if obstacle := self._obstacle_in_trace(case, choice):
                return obstacle
        if surprising and status == 404 and "model" in error.lower():
            return "failed", f"the server does not serve this model: {error[:200]}"
        if surprising and (status in (404, 405, 501) or (status == 400 and _LACKING.search(error))):
            return "lacking", f"status {status}: {error[:200]}"
        return None

    def _is_servers_doing(self, case: Case, exchange: Exchange) -> bool:
        if exchange.transport == "unauthorized":  # the case chose how to show a key that is known to be right
            has_key = KEY_PLACEHOLDER in json.dumps(case.headers)
            return brings_credentials(case) and (self._server.is_ours or has_key)
        # Between us and our own server there is no network to blame for a reply that breaks off.
        return self._server.is_ours and exchange.transport in ("dropped", "malformed")

    def _obstacle_in_trace(self, case: Case, exchange: Exchange) -> tuple[Obstacle, str] | None:
        source, trace = self._server.token_source, exchange.trace
        if not trace:
            is_lost = source.has_own_worker and exchange.has_reply and exchange.reply.completion_tokens
            if is_lost and exchange.reply.finish_reason:
                return "failed", "the request's instructions did not reach evalkit's worker"
            return None
        if trace.fault:
            return "failed", f"evalkit's worker failed: {exception_of(trace.fault)}"
        if source.follows_scripts and self._still_thinks(case, exchange):
            return "unavailable", "the request turns thinking off, but this build's prompt still opens the reasoning"
        if trace.stuck:
            return "blocked", trace.astray or dead_end(trace)
        context = (
            self._server.options.get("max-model-len") if self._profile.context and source.follows_scripts else None
        )
        is_meant = case.cut_after or len(trace.written) >= (exchange.demands.max_tokens or math.inf)
        if context == (trace.prompt_tokens or 0) + len(trace.written) and not (trace.ended or is_meant):
            return "lacking", f"the reply does not fit --max-model-len {context}"
        if (draft := case.drafts.place) and source.follows_scripts and not trace.placed and not exchange.reply.error:
            return "undecided", f"no draft could put {draft.token} in slot {draft.slot}"
        is_paced = self._server.groups_deltas and exchange.demands.choices == 1
        if is_paced and case.deltas != "parts" and not _is_grouped_as(trace, case.deltas or [1]):
            return "failed", f"the deltas were not grouped as asked: {trace.deltas[:20]}"
        return None

    def _still_thinks(self, case: Case, exchange: Exchange) -> bool:
        """Whether a turn was spelled with no reasoning, for a prompt that starts some. No model would write that."""
        end = self._profile.reasoning_end
        if not end or exchange.demands.thinking or not exchange.api.turns_thinking_off(exchange.request):
            return False
        is_spelled = any(isinstance(line, Turn) for line in case.script or []) or not case.script
        return is_spelled and not case.expect.prompt and (exchange.prompt or "").rstrip().endswith(end.replace("/", ""))


def _not_compared(pair: Pair, why: str) -> bool:
    skipped = ["stream_parity", *(["seed"] if pair.streamed.case.request.get("seed") is not None else [])]
    pair.streamed.not_judged |= dict.fromkeys(f"check {name}: {why}" for name in skipped)
    return False


def _is_custom(call: ToolCall, exchange: Exchange) -> bool:
    tool = exchange.demands.tools.get(written_name(call.namespace, call.name))
    return bool(tool and tool.is_custom)


def _is_grouped_as(trace: Trace, sizes: list[int]) -> bool:
    """Whether the parser got the steps in the groups asked for. The last delta may be cut short."""
    if len(trace.deltas) < 2:  # as in every plain reply
        return True
    pacer = Pacer(sizes, count_tokens=int)
    for step_size in Counter(trace.step).values():
        pacer.add(step_size, last=False)
    # Under the Rust front end the engine groups them, and it runs on for a while after a stop text.
    groups = itertools.takewhile(bool, (sum(pacer.take()) for _ in trace.deltas))
    return all(group == delta for group, delta in zip(groups, trace.deltas[:-1], strict=False))
