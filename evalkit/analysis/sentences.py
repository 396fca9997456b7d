"""What a failure is, in words of evalkit's own: they hold no model output, so they can go in a title."""

import re
from collections.abc import Iterable
from typing import Any

from evalkit.analysis.compare.change import Judged, failures_of
from evalkit.analysis.frames import build_order
from evalkit.core import AXES, Row
from evalkit.protocol.endpoints import ENDPOINTS
from evalkit.running.wording import symptom
from evalkit.servers.backends import DEFAULT_BACKEND


def circumstances(trial: Row, case: dict[str, Any]) -> list[str]:
    """What the request and the server had in play."""
    demands = ENDPOINTS[trial.endpoint].demands(case["request"])
    words = [f"tool_choice={demands.tool_choice}"] if demands.tools and demands.tool_choice.isalpha() else []
    words += ["structural_tag"] if trial.constraint == "structural_tag" else []
    return [*words, "speculative decoding"] if trial.spec else words


def symptom_of(trials: Iterable[Judged]) -> str:
    """Of one case on one server. Empty if it does not fail."""
    return next((symptom(failure.fault) for failure in failures_of(trials)), "")


def modes(streamed: Iterable[bool]) -> str:
    """From the mode of each failure."""
    failing = set(streamed)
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
    bent = ", where only white space gave way" * (overruled[0] in trace.get("bent", ()))
    return f"{opening}, and first overruled the model at token {overruled[0]}{bent}."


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
