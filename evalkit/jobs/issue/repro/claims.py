"""The one thing that is wrong with a failing trial, as a Python expression that a short script can assert."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jsonschema

from evalkit.analysis.compare.replies import reply_of
from evalkit.core import Finding, FullRow
from evalkit.formats import Case, TextMatch
from evalkit.formats.expect import Bounds
from evalkit.jobs.issue.evidence import Run
from evalkit.jobs.issue.repro.literals import literal
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import parsed_or_text
from evalkit.protocol.validation.judge import Judge, UnjudgedError
from evalkit.running.wording import telling_first
from evalkit.servers.worker.settings import REQUEST_KEY


class Claim(NamedTuple):
    field: str  # what `got` is: content, reasoning, calls, finish_reason, usage, prompt, status or alive
    holds: str  # an expression of `got`; if `modes` has both, of `plain` and `streamed`
    in_words: str
    modes: tuple[bool, ...] = ()  # whether each request is streamed
    turn: int = 0  # which of the trial's requests

    def values(self, pair: list[FullRow]) -> list[Any]:
        """What the script would see, in each of its modes."""
        return [
            _observed(self.field, pair[stream], min(self.turn, len(pair[stream].exchanges) - 1))
            for stream in self.modes
        ]

    def values_in_words(self, pair: list[FullRow]) -> list[str]:
        if self.field in ("status", "alive"):
            return [pair[stream].failures[self.field] for stream in self.modes]
        return [_calls_in_words(got) if self.field == "calls" else _text(got) for got in self.values(pair)]

    def is_met(self, pair: list[FullRow]) -> bool:
        got = self.values(pair)
        names = {"got": got[0], "plain": got[0], "streamed": got[-1], "parsed": parsed}
        # The expression is evalkit's own, and all else in it is a literal.
        return bool(eval(self.holds, names | {"json": json, "re": re, "jsonschema": jsonschema}))


def parsed(text: str) -> Any:
    value = parsed_or_text(text)
    return text if isinstance(value, tuple) else value


def _observed(field: str, trial: FullRow, turn: int) -> Any:
    exchange, reply = trial.exchanges[turn], reply_of(trial.endpoint, trial.exchanges[turn])
    is_last = turn == len(trial.exchanges) - 1
    is_broken = reply.error or (is_last and trial.transport in ("dropped", "malformed"))
    return {
        "content": (reply.content or "").strip(),
        "reasoning": (reply.reasoning or "").strip(),
        "calls": [[call.name, parsed(call.arguments)] for call in reply.tool_calls],
        "finish_reason": reply.finish_reason,
        "usage": reply.usage.get("reasoning_tokens"),
        "prompt": exchange["prompt"] or "",
        "status": "an error" if exchange["status"] in (200, None) and is_broken else exchange["status"],
        "alive": "alive" not in trial.failures,
    }[field]


def claim_of(run: Run, passing: Run | None) -> Claim | None:
    """The first that the failing trial breaks and its passing twin meets. None if no short one says it."""
    parts = run.case.parts
    if (
        run.case.schema_test
        or any(step.together for step in run.case.steps)
        or len({part.endpoint for part in parts}) > 1
    ):
        return None
    if any(part.headers != run.case.headers or part.api.demands(part.request).choices > 1 for part in parts):
        return None
    has_bounds = any(isinstance(each, Bounds) for part in parts for each in (part.expect.fields or {}).values())
    if has_bounds or any(tool.namespace for part in parts for tool in part.api.demands(part.request).tools.values()):
        return None
    found = ((finding, trial) for trial in run.pair if trial.exchanges for finding in trial.findings)
    for finding, trial in sorted(found, key=lambda each: telling_first(each[0])):
        turn = (finding.step or finding.turn or len(trial.exchanges)) - 1
        failure = _Failure(run, parts[turn] if run.case.steps else run.case, trial, finding, turn, passing)
        for claim in _WRITERS[finding.check](failure) if finding.check in _WRITERS and finding.kind else ():
            claim = claim._replace(modes=claim.modes or (trial.stream,), turn=turn)
            if not claim.is_met(run.pair) and (not passing or claim.is_met(passing.pair)):
                return claim
    return None


class _Failure(NamedTuple):
    run: Run
    part: Case
    trial: FullRow
    finding: Finding
    turn: int
    passing: Run | None

    def got(self, field: str) -> Any:
        return _observed(field, self.trial, self.turn)

    @property
    def request(self) -> dict[str, Any]:
        return dict(self.trial.exchanges[self.turn]["request"])


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _calls_in_words(calls: list[list[Any]]) -> str:
    return ", ".join(f"{name}({a if isinstance(a, str) else _text(a)})" for name, a in calls) or "no call"


def _status(failure: _Failure) -> Iterator[Claim]:
    wanted = failure.part.expect.status
    yield Claim("status", f"got == {wanted}", f"status {wanted}" + (" and a whole reply" if wanted == 200 else ""))


def _alive(failure: _Failure) -> Iterator[Claim]:
    yield Claim("alive", "got", "a server that is still up")


def _expected_calls(failure: _Failure) -> Iterator[Claim]:
    calls = failure.part.expect.tool_calls or []
    if all(call.states("arguments") for call in calls):
        wanted = [[call.name, call.arguments] for call in calls]
        words = _calls_in_words(wanted)
        yield Claim("calls", f"got == {literal(wanted)}", words)
        # In Python, 1 equals True.
        yield Claim("calls", f"json.dumps(got, sort_keys=True) == {json.dumps(wanted, sort_keys=True)!r}", words)
    names = [call.name for call in calls]
    yield Claim("calls", f"[name for name, _ in got] == {names!r}", f"calls of {', '.join(names)}")


def _expected_text(failure: _Failure) -> Iterator[Claim]:
    field, kind, wanted = failure.finding.place, failure.finding.kind, failure.finding.wanted
    if kind in ("lacks", "holds"):
        yield _holding(field, wanted, kind == "lacks")
    elif kind == "no_match" and _compiles(wanted):
        yield Claim(field, f"re.search({wanted!r}, got)", f"text that matches {wanted}")
    elif kind in ("other_json", "lost") and isinstance(getattr(failure.part.expect, field), TextMatch):
        yield Claim(field, f"parsed(got) == {literal(wanted)}", _text(wanted))
    elif kind in ("differs", "lost"):
        yield Claim(field, f"got == {literal((wanted or '').strip())}", _text(wanted) if wanted else f"no {field}")


def _holding(field: str, text: str, must: bool) -> Claim:
    holds = f"{text!r} {'in' if must else 'not in'} {'str(got)' if field == 'calls' else 'got'}"
    return Claim(field, holds, f"{field} {'with' if must else 'without'} {_text(text)}")


def _unwanted(failure: _Failure) -> Iterator[Claim]:
    yield _holding("content" if failure.finding.place == "content" else "calls", failure.finding.wanted, False)


def _compiles(pattern: str) -> bool:
    try:
        return bool(re.compile(pattern))
    except re.error:
        return False


def _tool_choice(failure: _Failure) -> Iterator[Claim]:
    claims = {"unwanted_call": ("got == []", "no call"), "no_call": ("len(got) > 0", "a call")}
    claims["several_calls"] = "len(got) <= 1", "one call at most"
    yield from [Claim("calls", *claims[kind])] if (kind := failure.finding.kind) in claims else []


def _fits(schema: Any, value: str) -> str:
    return f"jsonschema.Draft202012Validator({literal(schema)}).is_valid({value})"


def _arguments(failure: _Failure) -> Iterator[Claim]:
    tools = failure.part.api.demands(failure.request).tools
    yield Claim("calls", f"all(name in {list(tools)!r} for name, _ in got)", "calls of the tools on offer")
    if failure.got("finish_reason") != "length":
        yield Claim(
            "calls", "got and all(isinstance(arguments, dict) for _, arguments in got)", "arguments that are JSON"
        )
        for name, tool in tools.items():
            if tool.input and tool.input.kind == "json" and "://" not in _text(tool.input.value):
                each = _fits(tool.input.value, "arguments")
                fits = f"got and all({each} for name, arguments in got if name == {name!r})"
                yield Claim("calls", fits, f"arguments that fit the schema of {name}")


def _valid_answers(failure: _Failure) -> list[str]:
    """The answers of a script that fit the constraint. A scripted model can write no others."""
    told = failure.request.get("vllm_xargs", {}).get(REQUEST_KEY, "{}")
    profile, constraints = load_model(failure.run.cell.model), failure.part.api.demands(failure.request).constraints
    lines = [line for line in json.loads(told).get("script", []) if isinstance(line, str)]
    answers = [line.rpartition(profile.reasoning_end or "\0")[2] for line in lines]
    if any(each.kind == "structural_tag" for each in constraints):
        return []
    with contextlib.closing(Judge()) as judge, contextlib.suppress(UnjudgedError):
        fitting = (text for text in answers if not any(judge.problem(c.kind, c.value, text) for c in constraints))
        return list(dict.fromkeys(text.strip() for text in fitting))
    return []


def _constraint(failure: _Failure) -> Iterator[Claim]:
    if failure.got("finish_reason") == "length" and not failure.passing:  # then the start of a valid text would do
        return
    if right := _valid_answers(failure):
        yield Claim("content", f"got in {literal(right)}", " or ".join(map(_text, right)))
    for wanted in failure.part.api.demands(failure.request).constraints:
        if wanted.kind == "choice":
            yield Claim("content", f"got in {literal(wanted.value)}", f"one of {_text(wanted.value)}")
        elif wanted.kind == "regex" and _compiles(wanted.value):
            yield Claim("content", f"re.fullmatch({wanted.value!r}, got)", f"text that matches {wanted.value}")
        elif wanted.kind == "json" and "://" not in _text(wanted.value):  # a validator might fetch that address
            yield Claim(
                "content",
                f"parsed(got) is not got and {_fits(wanted.value, 'parsed(got)')}",
                "JSON that fits the schema",
            )


def _finish_reason(failure: _Failure) -> Iterator[Claim]:
    expect, trace = failure.part.expect, failure.trial.exchanges[failure.turn]["trace"]
    if expect.states("finish_reason"):
        yield Claim("finish_reason", f"got == {expect.finish_reason!r}", f"finish_reason {expect.finish_reason}")
    elif trace and not trace["ended"] and not trace["met_stop"]:
        yield Claim("finish_reason", "got == 'length'", "finish_reason length")


def _budget(failure: _Failure) -> Iterator[Claim]:
    if failure.got("calls"):
        yield Claim("calls", "got == []", "an answer, which ends the agent's loop")


def _prompt(failure: _Failure) -> Iterator[Claim]:
    text = failure.finding.wanted
    if failure.finding.kind == "lacking" and re.fullmatch(r"[^\W_][\w .]{0,97}", text):  # no template escapes it
        yield Claim("prompt", f"{text!r} in got", f"a prompt with {_text(text)}")


def _usage(failure: _Failure) -> Iterator[Claim]:
    if failure.finding.kind == "reasoning_not_counted":
        yield Claim("usage", "got != 0", "reasoning_tokens above 0")


def _parity(failure: _Failure) -> Iterator[Claim]:
    for field in ("content", "reasoning", "finish_reason", "calls") if failure.run.scripted else ():
        yield Claim(field, "streamed == plain", f"the same {field}, streamed or not", (False, True))


_WRITERS: dict[str, Callable[[_Failure], Iterator[Claim]]] = {
    "alive": _alive,
    "status": _status,
    "expect.tool_calls": _expected_calls,
    "tool_choice": _tool_choice,
    "expect.content": _expected_text,
    "markers": _unwanted,
    "constraint": _constraint,
    "arguments": _arguments,
    "expect.reasoning": _expected_text,
    "expect.prompt": _expected_text,
    "expect.finish_reason": _finish_reason,
    "finish_reason": _finish_reason,
    "budget": _budget,
    "stop": _unwanted,
    "prompt": _prompt,
    "stream_parity": _parity,
    "usage": _usage,
}
