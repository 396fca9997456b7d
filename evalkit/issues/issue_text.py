"""The body of an issue, under the headings of vLLM's bug template."""

import re
from typing import NamedTuple

from evalkit.backends import backend_of, evidence_of
from evalkit.issues import sections
from evalkit.issues.evidence import CaseHistory, Run
from evalkit.reports import markdown as md
from evalkit.reports.sentences import capitalised, circumstances, modes, server_label, symptom

GITHUB_LIMIT = 65_536
_ROOM = GITHUB_LIMIT - 2_000  # for the links that attaching a file adds


class Movable(NamedTuple):
    """A part that becomes an attachment when the body has no room for it."""

    file: str
    content: str
    text: str


def fitted(parts: list[str | Movable]) -> tuple[str, dict[str, str]]:
    """The body and its attachments. The largest parts move out first. Sizes are in bytes, to be safe."""
    texts = [part if isinstance(part, str) else part.text for part in parts]
    attachments = {}
    for index in sorted(range(len(parts)), key=lambda index: -len(texts[index].encode())):
        if isinstance(part := parts[index], Movable) and len("\n\n".join(texts).encode()) > _ROOM:
            attachments[part.file] = part.content
            texts[index] = f"{md.code(part.file)} is attached, being too long for this text."
    return "\n\n".join(filter(None, texts)) + "\n", attachments


def _movable(file: str, text: str) -> Movable:
    return Movable(file, text, text)


def _code(file: str, content: str, language: str = "text", summary: str = "") -> Movable:
    block = md.block(content, language)
    return Movable(file, content, md.collapsed(summary, block) if summary else block)


def title(run: Run) -> str:
    case, trial = run.case.as_document(), run.telling
    command = run.provenance.get("serve_command", [])
    flags = ("--reasoning-parser", "--tool-call-parser") if case["request"].get("tools") else ("--reasoning-parser",)
    parsers = dict.fromkeys(command[command.index(flag) + 1] for flag in flags if flag in command)
    context = [f"/v1{run.case.api.path}", *circumstances(trial, case)]
    context += [f"{'/'.join(parsers)} {'parsers' if len(parsers) > 1 else 'parser'}"] if parsers else [trial.model]
    return f"[Bug]: {md.prose(capitalised(symptom(trial, case)))} ({md.prose(', '.join(context), 150)})"


def _opening(run: Run) -> list[str]:
    case, trial = run.case, run.telling
    how = modes([(each.stream, ", ".join(each.failed_checks)) for each in run.pair])
    how_often = f", in {run.failed_repeats} of {run.repeats} tries" if run.repeats > 1 else ""
    is_reference = re.fullmatch(r"[\w.-]+/[\w.-]+#\d+|https://github\.com/[\w./-]+", case.upstream)
    is_stand_in = str(trial.tokenizer).startswith("stand-in")
    stand_in = " The tokenizer and chat template are stand-ins with this family's markers." if is_stand_in else ""
    return [
        f"On vLLM {md.prose(server_label(trial))}, {md.prose(symptom(trial, case.as_document()))} ({how}{how_often}).",
        f"**What should hold:** {md.prose(case.title.rstrip('.'), 300)}." if case.title else "",
        md.prose(case.notes),
        f"Related: {case.upstream if is_reference else md.prose(case.upstream, 300)}" if case.upstream else "",
        f"**Evidence:** evalkit's `{trial.backend}` backend. {evidence_of(trial)}{stand_in}",
    ]


def _steps(run: Run) -> list[str | Movable]:
    exact = sections.vllm_command(run)
    steps: list[str | Movable]
    if not backend_of(run.cell).starts_server:
        steps = ["evalkit did not start this server, so it does not know the serve command."]
    elif not backend_of(run.cell).has_own_worker:
        steps = ["Start the server:", _code("serve.sh", exact, "bash")]
    else:
        steps = [
            "Start the server with evalkit. It installs the build, and needs no GPU:",
            _code("serve.sh", sections.serve_command(run), "bash"),
            _code("vllm-serve.sh", exact, "bash", "The exact <code>vllm serve</code> command that this runs"),
        ]
    lines = "The lines of `script` in `vllm_xargs` are what the model tries to write, most wanted first."
    turn = " This is the first turn of a loop; `repro.py` plays all of it." if run.case.loop else ""
    script = f" {lines}" if run.scripted and run.case.script else ""
    return [*steps, f"Send the request.{script}{turn}", _code("request.sh", sections.curl_command(run), "bash")]


def issue_parts(
    history: CaseHistory,
    key: str,
    run: Run,
    passing: Run | None,
    environment: tuple[str, str],
    repro: str,
    notes: list[str],
) -> list[str | Movable]:
    """`key` is the stored cell that `run` stands for, and `notes` say how the case was changed."""
    failures = "\n".join(f"- {md.code(check)}: {md.code(problem, 500)}" for check, problem in run.failures.items())
    parts: list[str | Movable] = [
        f"# {title(run)}",
        "### Your current environment",
        _code("environment.txt", environment[1], summary=environment[0]),
        "### 🐛 Describe the bug",
        *_opening(run),
        "#### To reproduce",
        *_steps(run),
        " ".join(notes),
        "#### Expected and observed",
        _movable("replies.md", f"{sections.replies_table(run.case, {'observed': run.pair})}\n\n{failures}"),
    ]
    if run.case.controls:
        parts += ["#### Controls, on the same server", _movable("controls.md", sections.controls_table(run))]
    if trace := sections.trace_lines(run.telling):
        parts += ["#### Trace", _movable("trace.md", trace)]
        if passing and (good := sections.trace_lines(passing.pair[run.telling.stream])) not in ("", trace):
            where = md.prose(server_label(passing.telling))
            parts.append(_movable("trace-passing.md", f"On {where}, where it passes: {good}"))
    if run.telling.traceback:
        parts += ["#### Traceback", _code("traceback.txt", run.telling.traceback)]
    return [
        *parts,
        "#### Builds and patches",
        sections.first_bad_build(history, key),
        _movable("builds.md", sections.builds_table(history)),
        "#### To check a fix",
        f"`python repro.py --base-url {sections.BASE_URL}` sends the controls and the case, plain and streamed. "
        "It exits 1 while the fault is there and 0 when it is gone, and needs only the standard library.",
        _code("repro.py", repro, "python", "<code>repro.py</code>"),
    ]
