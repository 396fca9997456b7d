"""What each column of a board asks of a server."""

import functools
from typing import NamedTuple

from evalkit.formats import Case
from evalkit.sources.loading import load_cases
from evalkit.sources.suites import suite_cases
from evalkit.sources.suites.features import APIS, CONSTRAINTS, DRAFTS, TOOL_CHOICE

LINE, ROUND_TRIP, AGENTS, COST, KNOWN_BUGS = "line", "round trip", "agents", "cost", "known bugs"
COLUMNS = {
    LINE: "vLLM takes the recipe's whole line, and starts",
    ROUND_TRIP: "The parsers read back what the template writes",
    TOOL_CHOICE: "required, named and none are obeyed",
    CONSTRAINTS: "Schemas and choices hold, with and without reasoning",
    APIS: "Completions, Responses and Messages serve the same turns as chat",
    DRAFTS: "Calls and schemas hold under speculation, at the recipe's depth",
    AGENTS: "Four coding agents finish a task, and hit the prefix cache",
    COST: "An output of 6,000 words costs about ten times the CPU time of 600. Longer ones were not tried",
    KNOWN_BUGS: "The catalog's wrong replies from these parsers are absent",
}
_SUITES = {
    "round-trip/chat": ROUND_TRIP,
    "round-trip/responses,messages,answer,one-call,after-result": APIS,
    "features": "",  # each case has its own
    "agents/codex,claude-code,opencode,qwen-code": AGENTS,
    "cost/argument,reasoning-under-schema": COST,
    "known-bugs": KNOWN_BUGS,
}
_COST_SIZE = "6000"


class Asked(NamedTuple):
    column: str
    case: Case
    source: str  # by which `evalkit run` finds it


@functools.cache
def line_case(model: str) -> Asked:
    source = "suite:features/completions"
    return Asked(LINE, load_cases(source, model=model)[0], source)


@functools.cache
def asked_of(model: str) -> list[Asked]:
    asked = []
    for suite, column in _SUITES.items():
        for case in suite_cases(suite, model, None, 0):
            name, part = suite.partition("/")[0], case.tags.get("part", case.id)
            source = f"suite:{name}/{part}" + f",{case.endpoint}" * (name == "round-trip")
            if case.tags.get("size", _COST_SIZE) == _COST_SIZE:
                asked.append(Asked(column or case.tags["kind"], case, source))
    return asked
