"""Writes a pytest file for a fault that lies in a parser, and offers it only once it is seen to show that fault."""

import codecs
import json
import os
import re
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.core import Cell, FullRow
from evalkit.core.progress import say
from evalkit.core.scratch import scratch_folder
from evalkit.jobs.issue.evidence import Run
from evalkit.jobs.issue.repro.claims import Claim
from evalkit.jobs.issue.repro.literals import literal
from evalkit.jobs.issue.repro.script import sent_request
from evalkit.jobs.issue.repro.templates import modules_in, rendered
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import Trace, as_mapping
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.cells import make_cell
from evalkit.servers.coverage.branch_map import root_of
from evalkit.servers.serving.launch import COMMON_ENVIRONMENT

_REQUESTS = {"chat": ("chat_completion", "ChatCompletionRequest"), "responses": ("responses", "ResponsesRequest")}
# How vLLM's parsers are called: as one from 0.23 on, before that one by one, and before 0.18 with no tools.
_STYLES = ("joint", "separate", "oldest")
_NOT_RUN: tuple[list[dict[str, Any]], None] = ([], None)
_PROMPT_END, _SECONDS = 200, 300
# For each file: what the parser returned or raised in each mode, and whether its test passes.
_TRY_FILES = """
import json, runpy, sys
def attempt(action):
    try:
        return {"value": action()}
    except Exception as error:
        return {"raised": str(error)}
def tried(file):
    names = runpy.run_path(file)
    test = next(value for name, value in names.items() if name.startswith("test_"))
    return [attempt(lambda: names["run_parser"](mode)) for mode in json.loads(sys.argv[1])], "value" in attempt(test)
print(json.dumps([attempt(lambda: tried(file)).get("value") for file in sys.argv[2:]]))
"""


class ParserTest(NamedTuple):
    file: str
    source: str


def parser_test(run: Run, passing: Run | None, claim: Claim | None) -> ParserTest | None:
    """None unless the parser alone gives the very value that the server gave."""
    if not claim or not (sources := list(_sources(run, claim))):
        return None
    say(f"Trying {run.case.id} on vLLM's parsers alone")
    cells = [make_cell(**dict(each.cell)) for each in (run, passing) if each]
    with scratch_folder() as scratch, ThreadPoolExecutor() as threads:
        files = [scratch / f"test_{number}.py" for number in range(len(sources))]
        for file, source in zip(files, sources, strict=True):
            file.write_text(source, encoding="utf-8", errors="backslashreplace")
        bad, *good = threads.map(lambda cell: _tried_on(cell, claim, files), cells)
    for number, source in enumerate(sources):
        outcomes, has_passed = bad[number]
        is_alike = has_passed is False and _is_as_served(outcomes, run, claim)
        if is_alike and all(each[number][1] for each in good):
            return ParserTest(f"{_name(run)}.py", source)
    return None


def _name(run: Run) -> str:
    return "test_" + re.sub(r"\W", "_", run.case.id)


def _is_as_served(outcomes: list[dict[str, Any]], run: Run, claim: Claim) -> bool:
    if claim.field == "status":
        raised = outcomes[0].get("raised", "")
        return bool(raised) and any(raised[:40] in each.error for each in run.pair[claim.modes[0]].findings)
    return [each.get("value", each) for each in outcomes] == claim.values(run.pair)


def _tried_on(cell: Cell, claim: Claim, files: list[Path]) -> list[tuple[list[dict[str, Any]], bool | None]]:
    """In the build's own environment, with nothing of evalkit's on the path."""
    build = ensure_build(cell.build)
    is_apart = build.is_snapshot or root_of(cell) != build.package.parent
    environment = os.environ | COMMON_ENVIRONMENT | {"PYTHONPATH": str(root_of(cell)) if is_apart else ""}
    command = [str(build.python), "-c", _TRY_FILES, json.dumps(claim.modes), *map(str, files)]
    try:
        done = subprocess.run(command, env=environment, capture_output=True, timeout=_SECONDS, check=True)
        return [each or _NOT_RUN for each in json.loads(done.stdout.splitlines()[-1])]
    except (subprocess.SubprocessError, ValueError, IndexError):
        return [_NOT_RUN] * len(files)


def _sources(run: Run, claim: Claim) -> Iterator[str]:
    trial, profile = run.pair[claim.modes[-1]], load_model(run.cell.model)
    exchange = trial.exchanges[claim.turn]
    tool_parser, reasoning_parser = map(run.served_with, ("--tool-call-parser", "--reasoning-parser"))
    deltas, is_parsed = _deltas(trial, claim.turn), claim.field in ("content", "reasoning", "calls", "status")
    if not deltas or not is_parsed or run.case.endpoint not in _REQUESTS or not (tool_parser or reasoning_parser):
        return
    request, stand_in = sent_request(run, claim.turn)[0], profile.stand_in
    end = next((at + 1 for at, delta in enumerate(deltas) if delta == profile.reasoning_end), 0)
    written = (exchange["trace"] or {}).get("written", [])
    special = [*(stand_in.special_tokens if stand_in else []), *profile.stop_tokens()]
    added = stand_in.added_tokens if stand_in else [m for m in profile.markers if m in written]
    for style in _STYLES if tool_parser else _STYLES[:1]:
        yield rendered(
            "parser_test",
            style=style,
            name=_name(run),
            claim=claim,
            read="reasoning" if claim.field == "reasoning" else "content",
            modules=modules_in(claim.holds),
            request_module=_REQUESTS[run.case.endpoint][0],
            request_class=_REQUESTS[run.case.endpoint][1],
            request=literal(request),
            settings=literal(profile.template_settings | as_mapping(request.get("chat_template_kwargs"))),
            prompt_end=literal((exchange["prompt"] or "")[-_PROMPT_END:]),
            # By itself, a tool parser is streamed only what follows the reasoning.
            deltas=literal(deltas[end:] if style != "joint" and claim.modes == (True,) else deltas),
            added_tokens=literal([token for token in added if token not in special], 4, 16),
            special_tokens=literal(list(dict.fromkeys(special)), 4, 24),
            tokenizer_settings=literal(stand_in.settings if stand_in else {}, 4, 60),
            tool_parser=tool_parser,
            reasoning_parser=reasoning_parser,
        )


def _deltas(trial: FullRow, turn: int) -> list[str]:
    """The output in the pieces that the parser got. None if a grammar had a say, since then the fix may lie there."""
    trace = trial.exchanges[turn]["trace"]
    if not trace:  # the parser may have raised as it was set up, before any output
        return [""] if "status" in trial.failures else []
    if trace["wanted"] != trace["written"]:
        return []
    pieces = Trace(**trace).written_bytes()
    decoder, deltas = codecs.getincrementaldecoder("utf-8")("replace"), []
    for size in trace["deltas"] if trial.stream else [len(pieces)]:
        deltas.append(decoder.decode(b"".join(pieces[:size])))
        del pieces[:size]
    return deltas
