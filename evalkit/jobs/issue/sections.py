"""The tables and commands that an issue and a pull request share."""

import json
import re
import shlex
from typing import Any

from evalkit.analysis.sentences import trace_summary
from evalkit.analysis.tables import trace_table
from evalkit.core import AXES, FullRow, Row, flag_of
from evalkit.formats import Case
from evalkit.jobs.hunt.summary import stored_hunt
from evalkit.jobs.issue.evidence import CaseHistory, Run, attachment_name
from evalkit.jobs.issue.repro.script import BASE_URL, sent_request
from evalkit.models.sources.documents import FRONTEND_VARIABLE
from evalkit.pages import markdown as md
from evalkit.protocol.endpoints import ToolCall, quoted_calls
from evalkit.running.sending.instructions import with_instructions

_FIELDS = ("status", "finish_reason", "content", "reasoning", "tool_calls", "completion_tokens")
_MOST_TRACE_LINES, _MOST_BUILD_LINES = 8, 60


def serve_command(run: Run) -> str:
    cell, words = run.cell, ["evalkit", "serve"]
    values = {axis: [str(value)] for axis, value in cell.model_dump(exclude_defaults=True).items()} | {
        "model": [attachment_name(cell.model, "model")],
        "patches": [attachment_name(patch, "patch") for patch in cell.patches],
        "options": [f"{name}={json.dumps(value)}" for name, value in cell.options.items()],
    }
    for axis in sorted(AXES, key=lambda axis: axis not in ("build", "model")):
        words += [word for value in values.get(axis, []) for word in (flag_of(axis), value)]
    return shlex.join(words)


def vllm_command(run: Run) -> str:
    """With the port that the issue's other commands use, and a line for each option."""
    words = list(run.provenance.get("serve_command", []))
    if "--port" in words:
        words[words.index("--port") + 1] = BASE_URL.rpartition(":")[2]
    quoted = ["~/" + shlex.quote(word[2:]) if word.startswith("~/") else shlex.quote(word) for word in words]
    quoted[:0] = [f"{FRONTEND_VARIABLE}=1"] if quoted and run.telling.frontend == "rust" else []
    return "".join((" \\\n  " if word.startswith("--") else " ") + word for word in quoted).strip()


def curl_command(run: Run) -> str:
    """The body goes in a quoted here-document, where a shell expands nothing. No line of JSON can end it."""
    request, instructions = sent_request(run)
    body = {"model": run.telling.exchanges[0]["request"]["model"]} | request
    body |= {"stream": True} if run.telling.stream else {}
    if instructions:
        body = with_instructions(body, instructions)
    address = f"{BASE_URL}/v1{run.case.api.path}"
    return f"curl -s {address} -H 'Content-Type: application/json' -d @- <<'EOF'\n{md.json_text(body)}\nEOF"


def _shown(value: Any) -> str:
    return md.code(json.dumps(value, ensure_ascii=False))


def _observed(trial: Row, field: str) -> str:
    if field == "tool_calls" and trial.tool_calls:
        return md.code(quoted_calls([ToolCall(**call) for call in trial.tool_calls]))
    return _shown(getattr(trial, field))


def _expected(case: Case, field: str) -> str:
    stated = {"status": 200} | case.expect.model_dump(mode="json")
    value = stated.get(field, stated.get("accepted_calls") if field == "tool_calls" else None)
    if isinstance(value, dict):
        return " and ".join(
            f"{'the JSON value' if how == 'json' else how} {_shown(what)}" for how, what in value.items()
        )
    return _shown(value) if field in stated or value else ""


def replies_table(case: Case, columns: dict[str, list[FullRow]]) -> str:
    """What is expected, beside each pair of trials. The two modes share a column where they agree."""
    shown: dict[str, list[str]] = {"expected": [_expected(case, field) for field in _FIELDS]}
    for name, pair in columns.items():
        plain, streamed = ([_observed(trial, field) for field in _FIELDS] for trial in pair)
        same = all((getattr(pair[0], field) or None) == (getattr(pair[1], field) or None) for field in _FIELDS)
        shown |= {name: plain} if same else {f"{name}, plain": plain, f"{name}, streamed": streamed}
    lines = zip(map(md.code, _FIELDS), *shown.values(), strict=True)
    return md.table(["", *shown], [line for line in lines if set(line[1:]) - {"", "`null`", "`[]`"}])


def controls_table(run: Run) -> str:
    def difference(control: Case) -> str:
        own, other = run.case.request, control.request
        words = [f"no {md.code(key)}" for key in own if key not in other]
        words += [
            f"another {md.code(key)}" if key in own else md.code(key) for key in other if own.get(key) != other[key]
        ]
        words = [f"the {control.endpoint} endpoint"] if control.endpoint != run.case.endpoint else words
        return ", ".join(words + (["another script"] if control.script != run.case.script and run.scripted else []))

    lines = []
    for control in run.case.control_cases:
        for trial in run.trials[control.id][:1]:
            reply = _observed(trial, "tool_calls" if trial.tool_calls else "content")
            lines.append([md.prose(control.title or control.id), difference(control), trial.verdict, reply])
    return md.table(["control", "differs by", "verdict", "reply"], lines)


def trace_lines(trial: FullRow) -> str:
    """A sentence and the few lines around the grammar's first move; nothing if the worker kept no trace."""
    trace = trial.exchanges[-1]["trace"] if trial.exchanges else None
    if not trace or not trace["written"]:
        return ""
    lines = trace_table(trace).to_numpy().tolist()
    rows = [[at, grammar, "the same" if wanted == "(the same)" else md.code(wanted), md.code(written)]
            for at, grammar, wanted, written in lines[:_MOST_TRACE_LINES]]  # fmt: skip
    rows += [["…", "", "", f"{len(lines) - len(rows)} more lines"]] if len(lines) > len(rows) else []
    summary = trace_summary(trace, bool(trial.constraint))
    return f"{summary}\n\n{md.table(['tokens', 'grammar', 'the model wanted', 'it wrote'], rows)}"


def builds_table(history: CaseHistory) -> str:
    lines = []
    for key, rows in list(history.rows.items())[-_MOST_BUILD_LINES:]:
        first, verdict = rows[0], history.outcomes[key].verdict
        telling = [row for row in rows if row.verdict == verdict]
        tally = f" ({len(telling)} of {len(rows)} trials)" if len(telling) < len(rows) or len(rows) > 2 else ""
        why = ", ".join(map(md.code, telling[0].failed_checks)) or md.prose(telling[0].reason, 120)
        server = first.words(axis for axis in AXES if axis not in ("build", "patches", "backend"))
        cells = [first.build, ", ".join(first.patches) or "none", server, first.backend]
        outcome = f"**fail**{tally}" if verdict == "fail" else verdict + tally
        lines.append([*(md.prose(cell, 200) for cell in cells), outcome, why])
    return md.table(["build", "patches", "server", "backend", "verdict", "why"], lines)


def first_bad_build(history: CaseHistory, failing: str) -> str:
    """From a bisection or a hunt if the folder holds one, else from the releases that the folder has tried."""
    found = history.bisection()
    if changed := found.get("first_different"):
        is_bad = any(step["verdict"] == "fail" for step in found["steps"] if changed in (step["build"], step["label"]))
        kind = "bad" if is_bad else "fixed"
        return f"**First {kind} build: {md.prose(changed)}**, by bisection. {md.prose(found['summary'], 300)}"
    for finding in (stored_hunt(history.folder.path) or {}).get("findings", []):
        if finding["id"] == history.case_id and finding.get("first_bad"):
            return f"**First bad release: {md.prose(finding['first_bad'], 100)}.**"
    tried = {each.server.build: each.verdict for each in history.alike(failing, "build")}
    builds = [build for build, verdict in tried.items() if verdict in ("pass", "fail") and re.match(r"\d", build)]
    if (own := history.rows[failing][0].build) not in builds:
        return ""
    before, after = builds[: builds.index(own)], builds[builds.index(own) :]
    sentences = []
    if good := [build for build in before if tried[build] == "pass"]:
        first = builds[builds.index(good[-1]) + 1]
        sentences.append(f"**First bad build: {md.prose(first)}**, of those tried; {md.prose(good[-1])} passes.")
    else:
        oldest = "It fails as far back as" if before else "No earlier release was tried than"
        sentences.append(f"{oldest} {md.prose(builds[0])}.")
    if fixed := [build for build in after if tried[build] == "pass"]:
        sentences.append(f"It passes on the later {md.prose(fixed[0])}.")
    return " ".join(sentences)
