"""Writes `repro.py`: one request, and an assertion of the one thing that is wrong with its reply."""

import json
import math
from collections.abc import Sequence
from typing import Any

from evalkit.analysis.statistics import wilson_interval
from evalkit.formats import KEY_PLACEHOLDER, SET_BY_EVALKIT, Case
from evalkit.jobs.issue.evidence import Run, attachment_name
from evalkit.jobs.issue.repro.claims import Claim
from evalkit.jobs.issue.repro.literals import Code, literal
from evalkit.jobs.issue.repro.templates import modules_in, rendered
from evalkit.models.profile import load_model
from evalkit.running.sending.conversation import brings_credentials
from evalkit.running.sending.instructions import worker_instructions
from evalkit.servers.backends import BACKENDS
from evalkit.servers.worker.settings import REQUEST_KEY

BASE_URL = "http://127.0.0.1:8000"
_MOST_ATTEMPTS, _MISS_CHANCE = 50, 0.01


def sent_request(run: Run, turn: int = 0) -> tuple[dict[str, Any], dict[str, Any]]:
    """A request as it was sent, less what belongs to one server or one mode; and what the scripted worker was told."""
    case, profile = run.case, load_model(run.cell.model)
    request = {key: value for key, value in run.telling.exchanges[turn]["request"].items() if key not in SET_BY_EVALKIT}
    others = dict(request.pop("vllm_xargs", None) or {})
    told = json.loads(others.pop(REQUEST_KEY, "{}")) if run.scripted else {}
    # Spelled again, since the case may have lost its prompts; but a renderer of vLLM's own needs a server.
    if told and case.script and not turn and (profile.spelling is not None or profile.jinja()):
        told |= worker_instructions(case, profile, case.script, run.telling.repeat)
    return request | ({"vllm_xargs": others} if others else {}), told


def attempts(run: Run) -> int:
    """Enough that a sampled fault is missed once in a hundred runs, at the lowest rate that the trials allow."""
    if run.scripted or not run.telling.completion_tokens:
        return 1
    rate = wilson_interval(run.failed_repeats, run.repeats)[0]
    return min(math.ceil(math.log(_MISS_CHANCE) / math.log(1 - rate)), _MOST_ATTEMPTS)


def _first_seed(run: Run) -> int | None:
    """None if the attempts go without, as the trials did. Two modes can only be compared on the same draw."""
    if run.scripted:
        return None
    seed = run.telling.exchanges[0]["request"].get("seed") if run.telling.exchanges else None
    if type(seed) is int:
        return seed
    return 0 if "stream_parity" in run.failures else None


def repro_script(run: Run, claim: Claim | None, portable: dict[str, Any], in_doubt: Sequence[int] = ()) -> str:
    """`portable` is the case as its file holds it. `in_doubt` are the exit statuses that mean nothing, since the case
    has lost its prompts."""
    shared = {"base_url": BASE_URL, "attempts": attempts(run), "in_doubt": in_doubt, "is_scripted": run.scripted}
    shared["first_seed"] = _first_seed(run)
    # Only evalkit's worker shows a prompt to a plain client.
    if claim is None or (claim.field == "prompt" and not run.scripted):
        case = {key: value for key, value in portable.items() if key not in ("title", "notes", "rust_notes")}
        own = run.cell.model_dump(exclude_defaults=True, exclude={"build", "patches"}) | {
            "model": attachment_name(run.cell.model, "model")
        }
        starts = {"server": literal(own) if run.needs_own_server else "", "build": repr(run.cell.build)}
        return rendered("by_evalkit", case=literal(case), checks=list(run.failures), **starts, **shared)
    request, told = sent_request(run, claim.turn)
    is_traced = bool(told) and claim.field not in ("status", "alive")
    constants = (
        {"SCRIPT": literal(told | ({"trace": "repro"} if is_traced else {})) + "  # what the model tries to write"}
        if told
        else {}
    )
    constants["REQUEST"] = literal(_with_script(request, Code("json.dumps(SCRIPT)")) if told else request)
    if "previous_response_id" in request and claim.turn:
        earlier = (sent_request(run, turn) for turn in range(claim.turn))
        constants["EARLIER"] = literal([_with_script(each, json.dumps(its)) if its else each for each, its in earlier])
    shared["is_scripted"] = bool(told)  # a request that is refused needs no script: any server will do
    return rendered(
        "repro",
        claim=claim,
        constants=constants,
        imports=sorted({"argparse", "http.client", "json", "os", "sys", "urllib.parse", *modules_in(claim.holds)}),
        model=repr(run.telling.exchanges[0]["request"]["model"]),
        backend=BACKENDS[run.provenance.get("worker") or run.cell.backend].name,
        endpoint=run.case.endpoint,
        path=run.case.api.path,
        headers=_headers(run.case),
        is_traced=is_traced,
        uses_parsed=claim.field == "calls" or "parsed(" in claim.holds,
        wanted_status=run.case.parts[claim.turn if run.case.steps else 0].expect.status,
        wrong_status=repr(claim.values(run.pair)[0]),
        **shared,
    )


def _with_script(request: dict[str, Any], script: str) -> dict[str, Any]:
    return request | {"vllm_xargs": request.get("vllm_xargs", {}) | {REQUEST_KEY: script}}


def _headers(case: Case) -> str:
    given = {} if brings_credentials(case) else {"Authorization": f"Bearer {KEY_PLACEHOLDER}"}
    headers = {"Content-Type": "application/json"} | given | {name.title(): text for name, text in case.headers.items()}

    def with_key(text: str) -> Code:
        return Code(
            " + key + ".join(map(repr, text.split(KEY_PLACEHOLDER))).removesuffix(" + ''").removeprefix("'' + ")
        )

    return literal({name: with_key(text) for name, text in headers.items() if text is not None}, 4, 10)
