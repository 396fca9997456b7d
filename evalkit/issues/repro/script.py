"""Writes `repro.py`: a case, its controls and the checks that failed, for the standard library alone."""

import contextlib
import json
import math
from collections.abc import Sequence
from typing import Any

from evalkit.analysis.statistics import wilson_interval
from evalkit.checks import standing as checks
from evalkit.endpoints.demands import demands_of
from evalkit.endpoints.reply import Reply, ToolCall
from evalkit.formats.case import SET_BY_EVALKIT, Case
from evalkit.issues.evidence import Row, Run
from evalkit.issues.repro.bundling import bundle
from evalkit.issues.repro.literals import Code, literal
from evalkit.issues.repro.standalone import gbnf, schemas, stand_ins
from evalkit.models.profile import ModelProfile
from evalkit.running.loading import with_controls
from evalkit.sending.client import Exchange
from evalkit.sending.conversation import worker_instructions
from evalkit.validation import validators
from evalkit.validation.judge import Judge, UnjudgedError
from evalkit.worker.settings import REQUEST_KEY

_HEADER = '''\
#!/usr/bin/env python3
"""Shows a fault in vLLM. Usage: python repro.py --base-url http://127.0.0.1:8000

Exits 1 while the fault is there and 0 when it is gone. When it cannot tell, it exits 125 (a control fails,
or the server does not suit the case) or 2 (no healthy server). Needs Python 3.10 and nothing else.
"""'''
_MOST_ATTEMPTS, _MISS_CHANCE = 50, 0.01
_VALIDATORS: dict[str, Any] = {
    "json": schemas.json_problem,
    "grammar": gbnf.grammar_problem,
    "regex": validators.regex_problem,
    "choice": validators.choice_problem,
}
_READERS = {"_read_responses": "responses", "_read_messages": "messages"}


def sent_request(run: Run, case: Case) -> dict[str, Any]:
    """The first request as it was sent, less what belongs to one server or one mode."""
    exchanges = (run.trials[case.id] or [{}])[0].get("exchanges")
    sent = exchanges[0]["request"] if exchanges else case.request
    request = {key: value for key, value in sent.items() if key not in SET_BY_EVALKIT}
    others = {key: value for key, value in request.pop("vllm_xargs", {}).items() if key != REQUEST_KEY}
    return request | ({"vllm_xargs": others} if others else {})


def worker_turns(run: Run, case: Case, profile: ModelProfile) -> list[dict[str, Any]]:
    """What the scripted worker is told in each turn; the last repeats."""
    if not run.scripted:
        return []
    if not case.script:  # one that was improvised is in the request that was sent
        sent = [each["request"].get("vllm_xargs", {}) for trial in run.trials[case.id] for each in trial["exchanges"]]
        return [json.loads(sent[0][REQUEST_KEY])] if sent and REQUEST_KEY in sent[0] else []
    scripts = [case.script, *(case.schema_test.respellings if case.schema_test else [])]
    for turn in case.loop.turns if case.loop else []:
        scripts.append(turn.script or scripts[-1])
    deltas = {"deltas": case.deltas} if case.deltas else {}
    return [worker_instructions(case, profile, script, run.telling["repeat"]) | deltas for script in scripts]


def _entry(run: Run, case: Case, profile: ModelProfile) -> dict[str, Any]:
    expect = {"status": 200} | case.expect.model_dump(mode="json")
    for match in (expect.get("content"), expect.get("reasoning")):
        if isinstance(match, dict) and "json" in match:
            match["json_value"] = match.pop("json")
    names = list(run.failures)
    if case is not run.case:  # a control must meet all that it expects, too
        names = [name for name in names if not name.startswith("expect.") and name not in case.waive]
        names += [f"expect.{key}" for key in expect if key != "status"]
    failed = [trial for trial in run.pair if "status" in trial["failures"] and case is run.case]
    entry = {
        "id": case.id,
        "endpoint": case.endpoint,
        "request": sent_request(run, case),
        "worker": worker_turns(run, case, profile),
        "loop": case.loop and case.loop.model_dump(mode="json", exclude={"turns": {"__all__": {"script"}}}),
        "schema_test": case.schema_test and {"valid": case.schema_test.valid},
        "places_draft": run.scripted and bool(case.drafts.place),
        "expect": expect,
        "checks": names,
        "bad_replies": [[trial["status"], trial["transport"]] for trial in failed],
    }
    return {key: value for key, value in entry.items() if value or key in ("request", "checks")}


class _Comparing(Judge):
    """Notes where the standard library's validators fall short of evalkit's."""

    def __init__(self) -> None:
        super().__init__()
        self.known: list[list[Any]] = []

    def problem(self, kind: str, constraint: Any, text: str, cut: bool = False) -> str | None:
        answer = super().problem(kind, constraint, text, cut)
        with contextlib.suppress(UnjudgedError):
            if kind == "regex":
                agrees = bool(stand_ins.regex.fullmatch(constraint, text, cut)) != bool(answer)
            else:
                agrees = bool(_VALIDATORS[kind](constraint, text, cut)) == bool(answer)
            if agrees:
                return answer
        if (entry := [kind, constraint, text, cut, answer]) not in self.known:
            self.known.append(entry)
        return answer


def _reply_of(trial: Row) -> Reply:
    calls = [ToolCall(**call) for call in trial["tool_calls"]]
    return Reply(trial["content"], trial["reasoning"], calls, trial["finish_reason"], None, trial["completion_tokens"])


def _known_verdicts(runs: list[Run], profile: ModelProfile, failed: list[Any]) -> list[list[Any]]:
    """Judges the replies that were seen, and those that a script's other lines would give."""
    with contextlib.closing(_Comparing()) as judge:
        for case in with_controls([runs[0].case]):
            replies = [_reply_of(trial) for run in runs for trial in run.trials.get(case.id, [])]
            lines = [line for turn in worker_turns(runs[0], case, profile) for line in turn.get("script", [])]
            end = profile.reasoning_end or "\0"
            replies += [Reply(line.rpartition(end)[2]) for line in lines[1:] if isinstance(line, str)]
            demands = demands_of(case.endpoint, case.request)
            for reply in replies:
                evidence = checks.Evidence(case, profile, demands, Exchange(case.request, 200, reply=reply), judge)
                for check in failed:
                    with contextlib.suppress(UnjudgedError):
                        check(evidence)
        return judge.known


def attempts(run: Run) -> int:
    """Enough that a sampled fault is missed once in a hundred runs, at the lowest rate that the trials allow."""
    if run.scripted or not run.telling["completion_tokens"]:
        return 1
    rate = wilson_interval(run.failed_repeats, run.repeats)[0]
    return min(math.ceil(math.log(_MISS_CHANCE) / math.log(1 - rate)), _MOST_ATTEMPTS)


def repro_script(run: Run, passing: Run | None = None, in_doubt: Sequence[int] = ()) -> str:
    """`in_doubt` are the exit statuses that mean nothing, since the case has lost its prompts."""
    profile, cases = run.cell.profile, with_controls([run.case])
    failed = [check for check in checks.REPLY_CHECKS if check.__name__ in run.failures]
    constraints = [each for case in cases if (each := demands_of(case.endpoint, case.request).constraint)]
    kinds = {each.kind for each in constraints if "constraint" in run.failures}
    if "structural_tag" in kinds:
        tags = json.dumps([each.value for each in constraints])
        leaves = {"json": "schema", "choice": "const_string", "regex": "regex", "grammar": "grammar"}
        kinds |= {kind for kind, word in leaves.items() if word in tags}
    kinds |= {"json"} if "arguments" in run.failures else set()
    needed = {kind: use for kind, use in _VALIDATORS.items() if kind in kinds}
    expected, loops = json.dumps([case.expect.model_dump() for case in cases]), any(case.loop for case in cases)
    is_used = {name: any(case.endpoint == endpoint for case in cases) for name, endpoint in _READERS.items()} | {
        "structural_tag_problem": "structural_tag" in kinds,
        "stream_parity": "stream_parity" in run.failures,
        "unaccepted": "accepted_calls" in expected,
        "regex": bool(failed) or "matches" in expected,
        **dict.fromkeys(("loop_is_spent", "next_messages"), loops),
        **dict.fromkeys(("demands_of", "was_cut"), bool(failed) or loops),
    }
    unused = {name for name, used in is_used.items() if not used}
    roots = [
        (each.__module__, each.__name__) for each in [*failed, *needed.values(), *[stand_ins.Judge] * bool(failed)]
    ]
    imports, definitions = bundle([*roots, ("evalkit.issues.repro.standalone.verdicts", "main")], unused)
    settings = {
        "case": Code("CASE"),
        "controls": Code("CONTROLS"),
        "model": run.telling["exchanges"][0]["request"]["model"],
        # A request that is refused, or that kills the engine, needs no script: any server will do.
        "scripted": None
        if run.scripted and not any(worker_turns(run, each, profile) for each in cases)
        else run.scripted,
        "speculates": bool(run.cell.spec),
        "attempts": attempts(run),
        "checks": [Code(check.__name__) for check in failed],
        "profile": {key: value for key, value in profile.model_dump().items() if f"profile.{key}" in definitions},
        "in_doubt": list(in_doubt),
    }
    if failed:
        known = _known_verdicts([run, *filter(None, [passing])], profile, failed)
        named = {kind: Code(use.__name__) for kind, use in needed.items()}
        settings["judge"] = Code(f"Judge({literal(named)}, known={literal(known, 8)})")
    arguments = "".join(f"        {key}={literal(value, 8, len(key))},\n" for key, value in settings.items())
    parts = [
        f"{_HEADER}\n\n{imports}\n\nCASE = {literal(_entry(run, run.case, profile))}",
        "# These must pass for the case to count.\n"
        f"CONTROLS = {literal([_entry(run, control, profile) for control in cases[:-1]])}",
        f"# The rest sends them, plain and streamed, and judges the replies as evalkit does.\n{definitions}",
        f'if __name__ == "__main__":\n    raise SystemExit(main(\n{arguments}    ))\n',
    ]
    return "\n\n\n".join(parts)
