"""From what came back to a verdict. A fault of ours or of the network never reads as vLLM's."""

import re

from evalkit.backends.protocol import Server
from evalkit.backends.serving.logs import exception_of
from evalkit.checks import checks_at
from evalkit.checks.check import Evidence, Stage
from evalkit.endpoints import Exchange
from evalkit.models.profile import ModelProfile
from evalkit.running.schema_tests import judge_passage, settled_by_grammar
from evalkit.running.trial import Pair, Trial
from evalkit.validation.judge import Judge, UnjudgedError

_LACKING = re.compile(r"requires --|maximum context length|context length is only|does not support \w+ API", re.I)


def judge_trial(trial: Trial, server: Server, profile: ModelProfile, judge: Judge) -> None:
    case, last = trial.case, trial.exchanges[-1]
    if case.schema_test and settled_by_grammar(trial):
        return
    if _set_aside(trial, last, server):
        return
    unjudged = []
    # A schema test's earlier exchanges are spellings that the grammar blocked.
    for turn, exchange in enumerate([last] if case.schema_test else trial.exchanges, start=1):
        evidence = Evidence(case, profile, exchange, judge, trial.exchanges)
        where = f"turn {turn}: " if case.loop else ""
        _apply("answer", evidence, trial, where)
        if not exchange.has_reply:
            return
        unjudged += _apply("reply", evidence, trial, where)
    unjudged += _apply("end", evidence, trial)
    if unjudged and trial.verdict == "pass":
        trial.set_aside("inconclusive", unjudged[0])
    if case.schema_test:
        judge_passage(trial)


def _apply(stage: Stage, evidence: Evidence, trial: Trial, where: str = "") -> list[str]:
    """Runs a stage's checks. Returns why any could not be judged."""
    unjudged = []
    for check in checks_at(stage):
        try:
            found = None if check.name in trial.case.waive else check.find(evidence)
            for problem in [found] if isinstance(found, str) else found or []:
                trial.fail(check.name, where + problem)
        except UnjudgedError as error:
            unjudged.append(f"{check.name} could not be judged: {error}")
    return unjudged


def _set_aside(trial: Trial, last: Exchange, server: Server) -> bool:
    """Gives the verdicts that come before any check. Returns whether one was given."""
    case, trace, error = trial.case, last.trace, last.reply.error or ""
    source, surprising = server.token_source, last.status != case.expect.status
    # Between us and our own server there is no network to blame for a reply that breaks off.
    servers_doing = server.is_ours and last.transport in ("dropped", "malformed")
    if last.transport and not servers_doing:
        said = f" ({error[:200]})" if error else ""
        trial.set_aside("error", f"no answer to judge: {last.transport.replace('_', ' ')}{said}")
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
    elif source.has_own_worker and last.status == 200 and not trace and not error and last.reply.completion_tokens:
        trial.set_aside("error", "the request's instructions did not reach evalkit's worker")
    elif trace and case.drafts.place and source.follows_scripts and not trace.placed and not error:
        trial.set_aside(
            "inconclusive", f"no draft could put {case.drafts.place.token} in slot {case.drafts.place.slot}"
        )
    elif trace and case.deltas != "parts" and server.groups_deltas and not trace.grouped_as(case.deltas or [1]):
        trial.set_aside("error", f"the deltas were not grouped as asked: {trace.deltas[:20]}")
    return trial.verdict != "pass"


def judge_pair(pair: Pair, server: Server, profile: ModelProfile, judge: Judge) -> bool:
    """Returns whether the modes could be compared, which takes the same tokens in both. The stream takes the blame."""
    if {pair.whole.verdict, pair.streamed.verdict} - {"pass", "fail"}:
        return False
    for plain, stream in zip(pair.whole.exchanges, pair.streamed.exchanges, strict=False):
        if plain.was_blocked and stream.was_blocked:
            continue
        tokens = [(each.trace or each.reply).token_ids for each in (plain, stream)]
        same_tokens = server.token_source.follows_scripts or (tokens[0] and tokens[0] == tokens[1])
        if not (plain.has_reply and stream.has_reply and same_tokens):
            return False
        _apply("pair", Evidence(pair.streamed.case, profile, stream, judge, plain=plain), pair.streamed)
    return True
