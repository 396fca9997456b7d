"""What a failure is, in words of evalkit's own: they hold no model output, so they can go in a title."""

import re
from typing import Any

from evalkit.analysis.frames import build_order
from evalkit.checks import CHECKS
from evalkit.core import AXES, Row
from evalkit.protocol.endpoints import ENDPOINTS
from evalkit.servers.backends import DEFAULT_BACKEND

# Quoted text (which may be cut short) and numbers, but for a status: these differ between two showings of one fault.
_PARTICULARS = re.compile(r"""status \d+|"(?:\\.|[^"\\…])*["…]|(?<!\w)'[^']*'|\d+""")
_CONSTRAINTS = {"json": "JSON schema", "structural_tag": "structural tag", "choice": "list of choices"}


def reason_kind(problem: str) -> str:
    return _PARTICULARS.sub(lambda found: found[0] if found[0].startswith("status") else "_", problem)


def symptom(trial: Row, case: dict[str, Any]) -> str:
    """For a failed trial's row, and its case as a document."""
    failed, expected = trial.failed_checks, case.get("expect", {})
    constraint = _CONSTRAINTS.get(trial.constraint or "", trial.constraint)
    if "status" in failed and "alive" not in failed:
        if trial.transport or trial.status == expected.get("status", 200):
            return "the reply breaks off"
        return f"the request gets status {trial.status}, not {expected.get('status', 200)}"
    if "constraint" in failed and not {"markers", "too_loose"} & set(failed):
        return f"the {constraint} is not enforced"
    if "expect.tool_calls" in failed and not {"alive", "markers", "budget"} & set(failed):
        if not trial.tool_calls:
            return "a tool call is lost"
        if not expected.get("tool_calls"):
            return f"a tool call is returned in place of the {constraint}" if constraint else "a stray call is returned"
    return next(
        (check.symptom for check in CHECKS.values() if check.name in failed and check.name != "constraint"),
        f"the {failed[0]} check fails",
    )


def circumstances(trial: Row, case: dict[str, Any]) -> list[str]:
    """What the request and the server had in play."""
    demands = ENDPOINTS[trial.endpoint].demands(case["request"])
    words = [f"tool_choice={demands.tool_choice}"] if demands.tools and demands.tool_choice.isalpha() else []
    words += ["structural_tag"] if trial.constraint == "structural_tag" else []
    return [*words, "speculative decoding"] if trial.spec else words


def modes(failures: list[tuple[bool, str]]) -> str:
    """From each trial's mode and failed checks. A stream that merely differs from a wrong plain reply may be right."""
    failing = {stream for stream, checks in failures if checks not in ("", "stream_parity")} or {True}
    if len(failing) == 2:
        return "streamed or not"
    return "only when streamed" if True in failing else "only when not streamed"


def trace_summary(trace: dict[str, Any], has_constraint: bool) -> str:
    grammar = trace["grammar"]
    overruled = [
        at for at, (wanted, got) in enumerate(zip(trace["wanted"], trace["written"], strict=True)) if wanted != got
    ]
    if not any(grammar):
        return "No grammar was on at any token" + (", though the request has a constraint." if has_constraint else ".")
    opening = f"The grammar came on at token {grammar.index(True)}"
    if not overruled:
        return f"{opening}, and allowed all that the model wanted."
    return f"{opening}, and first overruled the model at token {overruled[0]}."


def upstream_url(upstream: str) -> str:
    """Empty unless it names an issue on GitHub: a case's text must not become any other link."""
    found = re.fullmatch(
        r"(?:https://github\.com/)?(\w[\w.-]*/\w[\w.-]*)(?:#|/issues/|/pull/)(\d+)", upstream, re.ASCII
    )
    return f"https://github.com/{found[1]}/issues/{found[2]}" if found else ""


def capitalised(words: str) -> str:
    """The name of a field keeps its spelling."""
    return words if "_" in words.split()[0] else words[0].upper() + words[1:]


def server_order(row: Row) -> tuple[Any, ...]:
    return build_order(row.build), row.model, row.backend, row.spec, row.patches


def server_label(row: Row, *, model: bool = False) -> str:
    left_out = {"model": not model, "backend": row.backend == DEFAULT_BACKEND.name}
    return row.words(axis for axis in AXES if not left_out.get(axis))


def source_line_url(revision: str, file: str, line: int) -> str:
    return f"https://github.com/vllm-project/vllm/blob/{revision}/{file}#L{line}"
