"""Runs the controls and the case, and gives 0 or 1 only when the server's replies settle the question."""

import argparse
import traceback
from types import SimpleNamespace
from typing import Any

from evalkit.checks.expectations import unmet_expectations
from evalkit.checks.standing import status, stream_parity
from evalkit.endpoints.demands import demands_of
from evalkit.issues.repro.standalone.stand_ins import Record
from evalkit.issues.repro.standalone.talking import Server
from evalkit.running.verdict import _LACKING
from evalkit.sending.conversation import loop_is_spent, next_messages, was_cut
from evalkit.validation.judge import UnjudgedError


def tell(text: str) -> None:
    """Model output must not steer the terminal."""
    print("".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in text), flush=True)


def converse(server: Server, case: Any, stream: bool, attempt: int) -> list[Any]:
    request, workers = dict(case["request"]), case.get("worker") or [{}]
    if attempt and isinstance(request.get("seed"), int):
        request["seed"] += attempt
    exchanges = [server.send(case, request, workers[0], stream)]
    for respelling in workers[1:] if case.schema_test else []:  # the same value, with its keys in another order
        if exchanges[0].trace and exchanges[0].trace.stuck:
            exchanges = [server.send(case, request, respelling, stream)]
    while case.loop and not loop_is_spent(case, exchanges) and (more := next_messages(case, exchanges)) is not None:
        request = {**request, "messages": request["messages"] + more}
        exchanges.append(server.send(case, request, workers[min(len(exchanges), len(workers) - 1)], stream))
    return exchanges


def faults_in(server: Server, case: Any, exchanges: list[Any], plan: Any) -> dict[str, str]:
    """What each of the case's checks finds wrong with one conversation."""
    last = exchanges[-1]
    found: dict[str, Any] = {}
    valid = (case.schema_test or {}).get("valid")
    if last.trace and last.trace.stuck:
        if valid is False or (valid and "too_tight" in case.checks):
            return {"too_tight": "the grammar blocks a valid instance"} if valid else {}
        raise UnjudgedError("the grammar left the script no way on")
    if last.trace and last.trace.fault:
        raise RuntimeError("evalkit's worker did not follow the script")
    if not server.is_alive():
        if "alive" in case.checks and last.status not in (502, 503, 504):
            return {"alive": "the server is down after this request"}
        raise ConnectionError("the server went down")
    if problem := status(SimpleNamespace(case=case, exchange=last)):  # type: ignore[arg-type]
        if [last.status, last.transport] in (case.get("bad_replies") or []) and not _LACKING.search(problem):
            return {"status": problem}
        if case.checks != ["alive"] or last.status not in (200, 400, 422):
            raise UnjudgedError(problem)
    if last.status != 200 or last.reply.error:
        return {}
    if last.trace and case.places_draft and not last.trace.placed:
        raise UnjudgedError("no draft fell where the case needs one")
    if valid is not None and last.reply.finish_reason == "length":
        raise UnjudgedError("the token limit cut the value")
    found["too_loose"] = valid is False and "the grammar lets an invalid instance through"
    doubts = []
    for exchange in exchanges:
        evidence = SimpleNamespace(case=case, exchange=exchange, reply=exchange.reply, profile=plan.profile)
        for check in [check for check in plan.checks if check.__name__ in case.checks]:
            evidence.demands, evidence.hit_limit = demands_of(case.endpoint, exchange.request), was_cut(exchange, case)
            evidence.judge = plan.judge
            try:
                found[check.__name__] = found.get(check.__name__) or check(evidence)
            except UnjudgedError as doubt:
                doubts.append(doubt)
    if case.loop and next_messages(case, exchanges) is not None:
        found["budget"] = f"the loop was still unfinished after {len(exchanges)} turns"
    found.update(unmet_expectations(case.expect, last.reply))
    found = {check: problem for check, problem in found.items() if problem and check in case.checks}
    if doubts and not found:
        raise doubts[0]
    return found


def shows_fault(server: Server, case: Any, plan: Any, attempt: int = 0) -> bool:
    conversations, faults, doubts = [], {}, []
    for mode in ("plain", "streamed"):
        conversations.append(converse(server, case, mode == "streamed", attempt))
        try:
            found = faults_in(server, case, conversations[-1], plan)
        except UnjudgedError as doubt:
            doubts.append(doubt)
            continue
        faults.update({f"{mode}, {check}": problem for check, problem in found.items()})
        if "alive" in found:
            break
    compared = "stream_parity" in case.checks and not doubts and not faults
    for plain, streamed in zip(*conversations, strict=False) if compared else ():
        tokens = [(each.trace or each.reply).token_ids for each in (plain, streamed)]
        if server.worker != "scripted" and (not tokens[0] or tokens[0] != tokens[1]):
            doubts.append(UnjudgedError("the model wrote different tokens in the two modes"))
        elif problem := stream_parity(streamed.reply, plain.reply):
            faults["stream_parity"] = problem
    if doubts and not faults:
        raise doubts[0]
    tell(f"{'FAIL' if faults else 'pass'}  {case.id}")
    for where, problem in faults.items():
        tell(f"      {where}: {problem}")
    return bool(faults)


def reproduces(server: Server, plan: Any, model: str | None, attempts: int) -> bool:
    served = [each["id"] for each in server.get("/v1/models").get("data", [])]
    server.model = model or (plan.model if plan.model in served or not served else served[0])
    if plan.scripted and server.worker != "scripted":
        raise UnjudgedError("this case needs a server that follows its script; start one with `evalkit serve`")
    if plan.scripted is False and server.worker == "scripted":
        raise UnjudgedError("this case needs a real model, and the server is scripted")
    if plan.scripted and server.model != plan.model and not model:
        raise UnjudgedError(f"the script is for the model {plan.model}, and the server has {server.model}")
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", default="http://127.0.0.1:8000")
    parser.add_argument("--model", help="the served model's name")
    parser.add_argument("--attempts", type=int, default=plan.attempts, help="tries before the fault counts as gone")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for one request")
    given = parser.parse_args()
    try:
        is_there = reproduces(Server(given.base_url, given.timeout), plan, given.model, max(given.attempts, 1))
        tell("The fault is there." if is_there else "The fault is gone.")
        return int(is_there)
    except (UnjudgedError, OSError) as error:
        tell(f"Cannot tell: {error}")
        return 125 if isinstance(error, UnjudgedError) else 2
    except Exception:  # Python's own status for a crash is 1, which here means the fault
        traceback.print_exc()
        return 2
