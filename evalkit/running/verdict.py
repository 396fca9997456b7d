"""From what came back to a verdict. A fault of ours or of the network never reads as vLLM's."""

import re

from evalkit.backends.protocol import Server
from evalkit.backends.serving.local import LocalServer
from evalkit.backends.serving.logs import exception_of
from evalkit.checks import standing as checks
from evalkit.checks.expectations import unmet_expectations
from evalkit.endpoints.demands import demands_of
from evalkit.models.profile import ModelProfile
from evalkit.running import schema_tests
from evalkit.running.blowup import blowup_kind
from evalkit.running.trial import Trial
from evalkit.sending.client import Exchange
from evalkit.sending.conversation import next_messages, spent_tokens, was_cut
from evalkit.validation.judge import Judge, UnjudgedError

_LACKING = re.compile(r"requires --|maximum context length|context length is only|does not support \w+ API", re.I)


def judge_trial(trial: Trial, server: Server, profile: ModelProfile, judge: Judge) -> None:
    case, last = trial.case, trial.exchanges[-1]
    if case.schema_test and schema_tests.settled_by_grammar(trial):
        return
    if _set_aside(trial, last, server):
        return
    unjudged = []
    # A schema test's earlier exchanges are spellings that the grammar blocked.
    for turn, exchange in enumerate([last] if case.schema_test else trial.exchanges, start=1):
        evidence = checks.Evidence(case, profile, demands_of(case.endpoint, exchange.request), exchange, judge)
        where = f"turn {turn}: " if case.loop else ""
        if problem := checks.status(evidence):
            trial.fail("status", where + problem)
        if exchange.status != 200 or exchange.reply.error or exchange.transport:
            return
        for check in checks.REPLY_CHECKS:
            try:
                if check.__name__ not in case.waive and (problem := check(evidence)):
                    trial.fail(check.__name__, where + problem)
            except UnjudgedError as error:
                unjudged.append(f"{check.__name__} could not be judged: {error}")
    unfinished_loop = bool(case.loop) and next_messages(case, trial.exchanges) is not None
    trial.blowup = blowup_kind(trial.exchanges, profile, unfinished_loop or was_cut(last, case))
    if unfinished_loop:
        spent = f"{spent_tokens(trial.exchanges) or 0:,} tokens in {len(trial.exchanges)} turns"
        trial.fail("budget", f"the loop was still unfinished after {spent}")
    try:
        for name, problem in unmet_expectations(case.expect, last.reply):
            trial.fail(name, problem)
    except UnjudgedError as error:
        unjudged.append(str(error))
    if unjudged and trial.verdict == "pass":
        trial.set_aside("inconclusive", unjudged[0])
    if case.schema_test:
        schema_tests.judge_passage(trial)


def _set_aside(trial: Trial, last: Exchange, server: Server) -> bool:
    """Gives the verdicts that come before any check. Returns whether one was given."""
    case, trace, error = trial.case, last.trace, last.reply.error or ""
    surprising = last.status != case.expect.status
    # Between us and our own server there is no network to blame for a reply that breaks off.
    servers_doing = server.is_ours and last.transport in ("dropped", "malformed")
    if last.transport and not servers_doing:
        trial.set_aside(
            "error", f"no answer to judge: {last.transport.replace('_', ' ')}" + f" ({error[:200]})" * bool(error)
        )
    elif trace and trace.fault:
        trial.traceback = trace.fault
        trial.set_aside("error", f"evalkit's worker failed: {exception_of(trace.fault)}")
    elif trace and trace.stuck:
        written = "".join(trace.written[:-1])
        trial.set_aside(
            "inconclusive",
            f"the grammar left the script no way on: it forbids {trace.wanted[-1]!r} after {written[-60:]!r}",
        )
    elif surprising and last.status == 404 and "model" in error.lower():
        trial.set_aside("error", f"the server does not serve this model: {error[:200]}")
    elif surprising and (last.status in (404, 405, 501) or (last.status == 400 and _LACKING.search(error))):
        trial.set_aside("unsupported", f"status {last.status}: {error[:200]}")
    elif server.worker and last.status == 200 and not trace and not error and last.reply.completion_tokens:
        trial.set_aside("error", "the request's instructions did not reach evalkit's worker")
    elif trace and case.drafts.place and server.worker == "scripted" and not trace.placed and not error:
        trial.set_aside(
            "inconclusive", f"no draft could put {case.drafts.place.token} in slot {case.drafts.place.slot}"
        )
    elif trace and case.deltas != "parts" and _controls_grouping(server) and not trace.grouped_as(case.deltas or [1]):
        trial.set_aside("error", f"the deltas were not grouped as asked: {trace.deltas[:20]}")
    return trial.verdict != "pass"


def _controls_grouping(server: Server) -> bool:
    return isinstance(server, LocalServer) and "stream-interval" not in server.launch.options


def judge_parity(whole: Trial, streamed: Trial, server: Server) -> None:
    """The modes are compared only where both had the same tokens to parse; the streamed trial takes the blame."""
    if {whole.verdict, streamed.verdict} - {"pass", "fail"}:
        return
    for plain, stream in zip(whole.exchanges, streamed.exchanges, strict=False):
        if schema_tests.was_blocked(plain) and schema_tests.was_blocked(stream):
            continue
        if any(each.status != 200 or each.reply.error or each.transport for each in (plain, stream)):
            return
        tokens = [each.trace.token_ids if each.trace else each.reply.token_ids for each in (plain, stream)]
        if server.worker != "scripted" and (not tokens[0] or tokens[0] != tokens[1]):
            return
        if problem := checks.stream_parity(stream.reply, plain.reply):
            streamed.fail("stream_parity", problem)
            return
