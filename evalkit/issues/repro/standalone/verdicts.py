"""Runs the controls and the case, and gives 0 or 1 only when the server's replies settle the question."""

import argparse
import traceback
from typing import Any

from evalkit.issues.repro.standalone.stand_ins import API_RULES, CHECKS, ENDPOINTS, SHORT_ANSWER, Record, checks_at
from evalkit.issues.repro.standalone.talking import Server
from evalkit.running.trial import Pair, Trial
from evalkit.running.verdict import Judging
from evalkit.sending.conversation import Conversation
from evalkit.validation.judge import UnjudgedError

_UNSEEN = "does not show"  # in the note of a check that had nothing to look at


def tell(text: str) -> None:
    """Model output must not steer the terminal."""
    print("".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in text), flush=True)


def faults_in(server: Server, case: Any, trial: Trial) -> dict[str, str]:
    """Of what evalkit's checks found wrong, the faults that this script is about."""
    last = trial.all_exchanges[-1]
    if trial.verdict == "error" and (last.trace or last.has_reply):
        raise RuntimeError(f"evalkit's worker did not follow the script: {trial.reason}")
    if not last.was_blocked and not server.is_alive():
        if "alive" in case.checks and last.status not in (502, 503, 504):
            return {"alive": "the server is down after this request"}
        raise ConnectionError("the server went down")
    is_new_status = "status" in trial.failures and [last.status, last.transport] not in (case.get("bad_replies") or [])
    if is_new_status and case.checks == ["alive"] and last.status in (200, 400, 422):
        return {}
    if (
        is_new_status
        or trial.verdict not in ("pass", "fail")
        or (last.was_blocked and trial.failures.keys() - case.checks)
    ):
        raise UnjudgedError(trial.reason)
    return {check: problem for check, problem in trial.failures.items() if check in case.checks}


def shows_fault(server: Any, case: Any, plan: Any, attempt: int = 0) -> bool:
    if attempt and isinstance(case.request.seed, int):
        case = Record(case, request=dict(case.request, seed=case.request.seed + attempt))
    pair, faults, doubts = Pair.new(case, attempt), dict[str, str](), []
    judging = Judging(server, plan.profile, plan.judge, plan.template)
    for mode, trial in zip(("plain", "streamed"), pair, strict=True):
        conversation = Conversation(server, server, plan.profile, case, 0, attempt)
        trial.exchanges, trial.excuses = conversation.hold(trial.stream), case.excuses or []
        judging.trial(trial)
        if checks_at("history") or "alive" in case.checks:
            judging.history(trial, conversation.send_back)
        doubts += [
            UnjudgedError(note)
            for note in trial.not_judged
            if note[6:].split(":")[0] in case.checks and _UNSEEN in note
        ]
        if trial.stream and not faults and checks_at("pair") and not judging.pair(pair):
            doubts.append(UnjudgedError("the model wrote different tokens in the two modes"))
        try:
            faults.update({f"{mode}, {check}": problem for check, problem in faults_in(server, case, trial).items()})
        except UnjudgedError as doubt:
            doubts.insert(0, doubt)
        if f"{mode}, alive" in faults:
            break
    if doubts and not faults:
        raise doubts[0]
    tell(f"{'FAIL' if faults else 'pass'}  {case.id}")
    for where, problem in faults.items():
        tell(f"      {where}: {problem}")
    return bool(faults)


def reproduces(server: Server, plan: Any, model: str | None, attempts: int) -> bool:
    served = [each["id"] for each in server.get("/v1/models").get("data", [])]
    server.model_name = model or (plan.model if plan.model in served or not served else served[0])
    if plan.scripted and not server.token_source.follows_scripts:
        raise UnjudgedError("this case needs a server that follows its script; start one with `evalkit serve`")
    if plan.scripted is False and server.token_source.follows_scripts:
        raise UnjudgedError("this case needs a real model, and the server is scripted")
    if plan.scripted and server.model_name != plan.model and not model:
        raise UnjudgedError(f"the script is for the model {plan.model}, and the server has {server.model_name}")
    if not served or not server.is_alive():
        raise ConnectionError("the server is not healthy, or refuses the key in EVALKIT_API_KEY")
    if plan.speculates and b"vllm:spec_decode" not in server.call("/metrics")[1]:
        raise UnjudgedError("this case needs a server with speculative decoding on")
    if any(shows_fault(server, control, plan) for control in plan.controls):
        raise UnjudgedError("a control fails, so the case says nothing about this server")
    is_there = any(shows_fault(server, plan.case, plan, attempt) for attempt in range(attempts))
    if int(is_there) in plan.in_doubt:
        raise UnjudgedError("the prompts were withheld, and the case may not be the same without them")
    return is_there


def main(**settings: Any) -> int:
    plan = Record(settings)
    CHECKS.extend(plan.checks)
    SHORT_ANSWER.update(plan.short_answer)
    API_RULES.update(plan.rules)
    ENDPOINTS.update({api.name: api for api in plan.endpoints})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", default="http://127.0.0.1:8000")
    parser.add_argument("--model", help="the served model's name")
    parser.add_argument("--attempts", type=int, default=plan.attempts, help="tries before the fault counts as gone")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for one request")
    given = parser.parse_args()
    try:
        server = Server(given.base_url, given.timeout, plan.scripted_backends)
        is_there = reproduces(server, plan, given.model, max(given.attempts, 1))
        tell("The fault is there." if is_there else "The fault is gone.")
        return int(is_there)
    except (UnjudgedError, OSError) as error:
        tell(f"Cannot tell: {error}")
        return 125 if isinstance(error, UnjudgedError) else 2
    except Exception:  # Python's own status for a crash is 1, which here means the fault
        traceback.print_exc()
        return 2
