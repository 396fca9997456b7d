"""Writes `repro.py`: a case, its controls and the checks that failed, for the standard library alone."""

import contextlib
import json
import math
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from evalkit.analysis.statistics import wilson_interval
from evalkit.backends import BACKENDS
from evalkit.checks import CHECKS
from evalkit.checks.check import Check, Evidence, NotApplicableError
from evalkit.core import Row, UnsupportedError
from evalkit.endpoints import Exchange, Reply, ToolCall
from evalkit.endpoints.rules import API_RULES
from evalkit.formats import SET_BY_EVALKIT, Case, with_controls
from evalkit.issues.evidence import Run
from evalkit.issues.repro.bundling import bundle
from evalkit.issues.repro.literals import Code, literal
from evalkit.issues.repro.standalone import gbnf, schemas, stand_ins, verdicts
from evalkit.models.profile import ModelProfile, load_model
from evalkit.running.known_faults import excuses_on_any_version
from evalkit.running.trial import Excuse
from evalkit.sending.conversation import SHORT_ANSWER
from evalkit.sending.instructions import worker_instructions
from evalkit.validation import validators
from evalkit.validation.judge import Judge, UnjudgedError
from evalkit.worker.settings import REQUEST_KEY

_HEADER = '''\
#!/usr/bin/env python3
"""Shows a fault in vLLM. Usage: python repro.py --base-url http://127.0.0.1:8000

Exits 1 while the fault is there and 0 when it is gone. When it cannot tell, it exits 125 (a control fails,
or the server does not suit the case) or 2 (no healthy server). Needs Python 3.10, and for a fault of the
protocol the packages httpx2 and openai or anthropic.
"""'''
_MOST_ATTEMPTS, _MISS_CHANCE = 50, 0.01
_VALIDATORS: dict[str, Any] = {
    "json": schemas.json_problem,
    "grammar": gbnf.grammar_problem,
    "regex": validators.regex_problem,
    "choice": validators.choice_problem,
}


def sent_request(run: Run, case: Case) -> dict[str, Any]:
    """The first request as it was sent, less what belongs to one server or one mode."""
    exchanges = next((trial.exchanges for trial in run.trials[case.id]), None)
    sent = exchanges[0]["request"] if exchanges else case.request
    request = {key: value for key, value in sent.items() if key not in SET_BY_EVALKIT}
    others = {key: value for key, value in request.pop("vllm_xargs", {}).items() if key != REQUEST_KEY}
    return request | ({"vllm_xargs": others} if others else {})


def first_instructions(run: Run, case: Case) -> dict[str, Any]:
    """What the scripted worker was told with the first request, whether the script was written or made up."""
    sent = [each["request"].get("vllm_xargs") or {} for trial in run.trials[case.id] for each in trial.exchanges]
    profile = load_model(run.cell.model)
    # Spelled again, since the case may have lost its prompts; but a renderer of vLLM's own needs a server.
    if run.scripted and case.script and (profile.spelling is not None or profile.jinja()):
        told = worker_instructions(case, profile, case.script, run.telling.repeat)
        return told | ({"deltas": case.deltas} if case.deltas else {})
    return json.loads(sent[0][REQUEST_KEY]) if run.scripted and sent and REQUEST_KEY in sent[0] else {}


def _expect(case: Case) -> dict[str, Any]:
    expect: dict[str, Any] = {"status": 200} | case.expect.model_dump(mode="json")
    for match in (*map(expect.get, ("content", "reasoning", "prompt")), *expect.get("fields", {}).values()):
        if isinstance(match, dict) and "json" in match:
            match["json_value"] = match.pop("json")
    return expect


def _is_beside(excuse: Excuse, checks: list[str], run: Run) -> bool:
    """Whether it is for another known fault than the one to show, which must not keep the script from exiting 0."""
    return excuse.check in checks and not re.search(excuse.finding, run.failures.get(excuse.check, ""))


def _entry(run: Run, case: Case, profile: ModelProfile) -> dict[str, Any]:
    def spelled(script: Any, part: Case = case) -> Any:
        return worker_instructions(part, profile, script, run.telling.repeat) if script and run.scripted else None

    expect = _expect(case)
    names = list(run.failures)
    if case is not run.case:  # a control must meet all that it expects, too
        names = [name for name in names if not name.startswith("expect.") and name not in case.waive]
        names += [f"expect.{key}" for part in case.parts for key in _expect(part) if key != "status"]
    failed = [trial for trial in run.pair if "status" in trial.failures and case is run.case]
    steps, before = [], case
    for step, part in zip(case.steps, case.parts[1:], strict=True):
        before = part.model_copy(update={"request": before.request | part.request}) if step.continues else part
        own = {"endpoint": part.endpoint, "headers": part.headers, "script": spelled(part.script, before)}
        steps.append(step.model_dump(exclude={"script", "expect"}) | own | {"expect": _expect(part)})
    entry = {
        "id": case.id,
        "endpoint": case.endpoint,
        "request": sent_request(run, case),
        "script": first_instructions(run, case),
        "headers": case.headers,
        "steps": steps,
        "deltas": case.deltas,
        "loop": case.loop
        and case.loop.model_dump()
        | {"turns": [{"script": spelled(t.script), "user": t.user} for t in case.loop.turns]},
        "schema_test": case.schema_test
        and {"valid": case.schema_test.valid, "respellings": list(map(spelled, case.schema_test.respellings))},
        "drafts": case.drafts.model_dump(include={"place"}, exclude_none=True),
        "waive": [name for name in case.waive if name in names],
        "expect": expect,
        "checks": names,
        "excuses": [asdict(excuse) for excuse in excuses_on_any_version(case) if _is_beside(excuse, names, run)],
        "bad_replies": [[trial.status, trial.transport] for trial in failed],
    }
    return {key: value for key, value in entry.items() if value or key in ("request", "checks", "drafts", "waive")}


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
    calls = [ToolCall(**call) for call in trial.tool_calls]
    return Reply(trial.content, trial.reasoning, calls, trial.finish_reason, None, trial.completion_tokens)


def _known_verdicts(runs: list[Run], profile: ModelProfile, failed: list[Check]) -> list[list[Any]]:
    """Judges the replies that were seen, and those that a script's other lines would give."""
    with contextlib.closing(_Comparing()) as judge:
        for case in with_controls([runs[0].case]):
            replies = [_reply_of(trial) for run in runs for trial in run.trials.get(case.id, [])]
            lines = first_instructions(runs[0], case).get("script", [])
            end = profile.reasoning_end or "\0"
            replies += [Reply(line.rpartition(end)[2]) for line in lines[1:] if isinstance(line, str)]
            for reply in replies:
                evidence = Evidence(case, profile, Exchange(case.api, case.request, 200, reply=reply), judge)
                for check in failed:
                    with contextlib.suppress(UnjudgedError, NotApplicableError):
                        check.find(evidence)
        return judge.known


def _short_answer(run: Run, profile: ModelProfile) -> dict[str, Any]:
    """What the worker is told to write when the reply's calls are sent back."""
    with contextlib.suppress(UnsupportedError):
        return worker_instructions(run.case, profile, SHORT_ANSWER) if run.scripted else {}
    return {}


def attempts(run: Run) -> int:
    """Enough that a sampled fault is missed once in a hundred runs, at the lowest rate that the trials allow."""
    if run.scripted or not run.telling.completion_tokens:
        return 1
    rate = wilson_interval(run.failed_repeats, run.repeats)[0]
    return min(math.ceil(math.log(_MISS_CHANCE) / math.log(1 - rate)), _MOST_ATTEMPTS)


def repro_script(run: Run, passing: Run | None = None, in_doubt: Sequence[int] = ()) -> str:
    """`in_doubt` are the exit statuses that mean nothing, since the case has lost its prompts."""
    profile, cases = load_model(run.cell.model), with_controls([run.case])
    entries = [_entry(run, case, profile) for case in cases]
    names = {"status", *(name for entry in entries for name in entry["checks"])}
    used = [check for check in CHECKS.values() if check.name in names and check.stage != "runner"]
    failed = [check for check in used if check.stage == "reply"]
    parts = [part for case in cases for part in case.parts]
    constraints = [each for part in parts for each in part.api.demands(part.request).constraints]
    kinds = {each.kind for each in constraints if "constraint" in run.failures}
    if "structural_tag" in kinds:
        tags = json.dumps([each.value for each in constraints])
        leaves = {"json": "schema", "choice": "const_string", "regex": "regex", "grammar": "grammar"}
        kinds |= {kind for kind, word in leaves.items() if word in tags}
    kinds |= {"json"} if "arguments" in run.failures else set()
    has_steps, sends_back = len(parts) > len(cases), bool({"history", "alive"} & names)
    reads_prompt = bool({"prompt", "history"} & names)
    needed = {kind: use for kind, use in _VALIDATORS.items() if kind in kinds}
    loops = any(case.loop for case in cases)
    is_used = {"structural_tag_problem": "structural_tag" in kinds, "loop_is_spent": loops, "next_messages": loops}
    is_used |= dict.fromkeys(("settled_by_grammar", "judge_passage"), any(case.schema_test for case in cases))
    is_used |= dict.fromkeys(("_hold_steps", "_continued"), has_steps) | dict.fromkeys(["send_back"], sends_back)
    is_used |= dict.fromkeys(("history", "results", "extended", "_as_asked"), has_steps or sends_back or loops)
    is_used |= {"said": reads_prompt or has_steps or any(part.request.get("echo") for part in parts)}
    is_used |= {"assembled": "expect.fields" in names, "has_media": False, "_count_prompt": False, "grouped_as": False}
    has_stops = any(part.api.demands(part.request).stops for part in parts)
    is_used |= {"cut_at": has_stops, "read_alone": "streaming" in names}
    is_used |= {"pair": "stream_parity" in names, "_is_custom": sends_back}
    is_used |= {"pad": False, "Pacer": False, "unaccepted": "expect.accepted_calls" in names}
    parts_needed: list[Any] = [*(type(part.api) for part in parts), *(check.find for check in used), *needed.values()]
    rules = {part.endpoint: type(API_RULES[part.endpoint]) for part in parts if {"protocol", "sdk"} & names}
    parts_needed += rules.values()
    is_used |= {"sdk_replies": "sdk" in names}
    is_used |= dict.fromkeys(("body_types", "body_rules", "event_types", "stream_rules"), "protocol" in names)
    roots = [(each.__module__, each.__name__) for each in [*parts_needed, stand_ins.Judge, verdicts.main]]
    imports, definitions = bundle(roots, {name for name, is_needed in is_used.items() if not is_needed})
    settings = {
        "case": Code("CASE"),
        "controls": Code("CONTROLS"),
        "model": run.telling.exchanges[0]["request"]["model"],
        # A request that is refused, or that kills the engine, needs no script: any server will do.
        "scripted": None if run.scripted and not any("script" in entry for entry in entries) else run.scripted,
        "scripted_backends": {name: each.has_vllms_sampler for name, each in BACKENDS.items() if each.follows_scripts},
        "speculates": bool(run.cell.spec),
        "attempts": attempts(run),
        "checks": [
            {"name": check.name, "rank": check.rank, "stage": check.stage, "find": Code(check.find.__name__)}
            for check in used
        ],
        "endpoints": [Code(f"{name}()") for name in sorted({type(part.api).__name__ for part in parts})],
        "rules": {name: Code(f"{each.__name__}()") for name, each in rules.items()},
        "profile": {key: value for key, value in profile.model_dump().items() if f"profile.{key}" in definitions},
        "template": (profile.template_text() or "") if reads_prompt and run.scripted else "",
        "short_answer": _short_answer(run, profile) if sends_back else {},
        "in_doubt": list(in_doubt),
    }
    if failed:
        known = _known_verdicts([run, *filter(None, [passing])], profile, failed)
        named = {kind: Code(use.__name__) for kind, use in needed.items()}
        settings["judge"] = Code(f"Judge({literal(named)}, known={literal(known, 8)})")
    arguments = "".join(f"        {key}={literal(value, 8, len(key))},\n" for key, value in settings.items())
    sections = [
        f"{_HEADER}\n\n{imports}\n\nCASE = {literal(entries[-1])}",
        f"# These must pass for the case to count.\nCONTROLS = {literal(entries[:-1])}",
        f"# The rest sends them, plain and streamed, and judges the replies as evalkit does.\n{definitions}",
        f'if __name__ == "__main__":\n    raise SystemExit(main(\n{arguments}    ))\n',
    ]
    return "\n\n\n".join(sections)
