"""Findings in words, and which of a trial's faults tells the most. No code reads these words."""

import string
from collections.abc import Iterable
from typing import Any

from evalkit.checks import CHECKS
from evalkit.checks.check import Harm
from evalkit.core import Fault, Finding
from evalkit.protocol.endpoints import ToolCall, quoted, quoted_calls

# One cause fails several checks. The first of these that failed names it, and then the others by rank.
_TELLING = (
    "alive", "status", "choices", "budget", "too_tight", "too_loose", "expect.tool_calls", "expect.accepted_calls",
    "tool_choice", "arguments", "markers", "constraint", "thinking_budget", "penalties", "expect.content",
    "expect.reasoning", "lost", "finish_reason", "stop", "stream_parity", "prompt", "call_ids", "sdk", "protocol",
)  # fmt: skip
_ORDER = {name: place for place, name in enumerate(dict.fromkeys([*_TELLING, *CHECKS]))}


class _Quoted(str):
    def __format__(self, limit: str) -> str:
        return self if len(self) <= int(limit or 160) else f"{self[: int(limit or 160)]}…"


class _Formatter(string.Formatter):
    """`!q` quotes a value, and `!c` a list of calls."""

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        if conversion == "c":
            return quoted_calls([ToolCall(**call) for call in value])
        return _Quoted(quoted(value, 10**9)) if conversion == "q" else super().convert_field(value, conversion)


def sentence(finding: Finding) -> str:
    """It may quote the model's output. A scenario's finding, and one of an older format, has only its `detail`."""
    kind = CHECKS[finding.check].kinds.get(finding.kind) if finding.check in CHECKS else None
    where = [f"{name} {at}: " for name in ("step", "turn", "choice") if (at := getattr(finding, name)) is not None]
    words = _Formatter().format(kind.sentence, **finding._asdict()) if kind else str(finding.detail)
    return "".join(where) + words.removesuffix(": ")


def sentences(findings: Iterable[Finding]) -> dict[str, str]:
    """The first of each check's."""
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.check, finding)
    return {check: sentence(finding) for check, finding in first.items()}


def symptom(fault: Fault) -> str:
    """It holds no model output, so it can go in a title."""
    if not (check := CHECKS.get(fault.check)):
        return f"the {fault.check} check fails"
    kind = check.kinds.get(fault.kind)
    return kind.symptom.format(**vars(fault)) if kind and kind.symptom else check.symptom


def harm_of(fault: Fault) -> Harm:
    return CHECKS[fault.check].harm if fault.check in CHECKS else "wrong value"


def telling_first(fault: Fault | Finding) -> int:
    """A key to sort by."""
    return _ORDER.get(fault.check, len(_ORDER))
