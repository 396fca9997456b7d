"""A failing trial beside what was expected and beside its twin, with the first difference marked."""

import json
from typing import Any, NamedTuple

from evalkit.core import FullRow, Row
from evalkit.pages.marks import NOTHING, Marked, marked, marked_against
from evalkit.protocol.endpoints import as_list, parsed_or_text, same_json

FIELDS = ("status", "calls", "content", "reasoning", "finish_reason")
_EXPECT_KEYS = {"calls": "tool_calls"}
_CLAUSES = {"contains": "contains", "excludes": "does not contain", "matches": "matches", "json": "is the JSON"}


class Line(NamedTuple):
    field: str
    expected: Marked | None  # None where the case states nothing
    got: Marked
    twin: Marked | None

    @property
    def is_of_a_field(self) -> bool:
        return self.expected != _HOLDS


_HOLDS = Marked("this check holds")


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _respelled(text: str, wanted: Any = ()) -> str:
    """JSON in one spelling, so that only what the checks count can differ. Broken JSON stays as it is."""
    value = parsed_or_text(text)
    return text if isinstance(value, tuple) else _json(wanted if same_json(value, wanted) else value)


def text_of(row: Row, field: str, wanted: Any = None) -> str:
    if field == "calls":
        stated = dict(enumerate(call.get("arguments", ()) for call in wanted or []))
        calls = enumerate(row.tool_calls)
        return "\n".join(f"{call['name']}({_respelled(call['arguments'], stated.get(at, ()))})" for at, call in calls)
    text = str(getattr(row, field) or "").strip()  # as the checks do
    return _respelled(text, wanted["json"]) if isinstance(wanted, dict) and set(wanted) == {"json"} else text


def _exactly(field: str, wanted: Any, got: Row) -> str | None:
    """The one text that would do, if there is only one."""
    if field == "calls":
        own = dict(enumerate(_respelled(call["arguments"]) for call in got.tool_calls))  # where any will do
        return "\n".join(
            f"{call['name']}({_json(call['arguments']) if 'arguments' in call else own.get(at, '…')})"
            for at, call in enumerate(wanted or [])
        )
    if isinstance(wanted, dict):
        return _json(wanted["json"]) if set(wanted) == {"json"} else None
    return str(wanted or "").strip()


def _expectations(trial: FullRow, document: dict[str, Any]) -> dict[str, Any] | None:
    """Of the last request, whose reply the row holds. None if an earlier one failed."""
    if document.get("steps"):
        parts = [document, *document["steps"]]
        if {finding.step for finding in trial.findings} - {None, trial.turns} or not 0 < trial.turns <= len(parts):
            return None
        document = parts[trial.turns - 1]
    return {"status": 200} | dict(document.get("expect", {}))


def _line(field: str, trial: FullRow, expect: dict[str, Any], twin: Row | None, is_control: bool) -> Line:
    key = _EXPECT_KEYS.get(field, field)
    wanted = expect.get(key)
    got, other = text_of(trial, field, wanted), text_of(twin, field, wanted) if twin else None
    exact = _exactly(field, wanted, trial) if key in expect else None
    in_words = None
    if exact is None and isinstance(wanted, dict):
        in_words = marked("; ".join(f"{_CLAUSES[name]} {_json(value)}" for name, value in wanted.items()))
    expected, beside = in_words if exact is None else marked(exact), None if other is None else marked(other)
    if exact is not None and exact != got:
        beside = marked_against(exact, got) if other == exact else beside
        return Line(field, marked_against(exact, got), marked_against(got, exact), beside)
    is_unmet = f"expect.{key}" in trial.failures
    here = [each for each in trial.findings if each.place in (field, *(["arguments"] * (field == "calls")))]
    unwanted = [each.wanted for each in here if each.kind == "leaked"]
    unwanted += as_list(wanted.get("excludes")) if is_unmet and isinstance(wanted, dict) else []
    for text in filter(got.__contains__, unwanted):
        return Line(field, expected, marked(got, got.index(text), got.index(text) + len(text)), beside)
    # A control is another request, and real weights write another reply each time: neither differs by fault.
    is_same_reply = twin and not is_control and (trial.scripted or "stream_parity" in trial.failures)
    if is_same_reply and other is not None and other != got and exact is None:
        return Line(field, expected, marked_against(got, other), marked_against(other, got))
    is_at_fault = exact is None and (is_unmet or bool(here))
    return Line(field, expected, marked(got, 0 if is_at_fault else None), beside)


def contrast(trial: FullRow, document: dict[str, Any], twin: Row | None, is_control: bool = False) -> list[Line]:
    """The lines with a mark come first. A fault that shows in no field has its check's own words marked."""
    expect, lines = _expectations(trial, document), []
    for field in FIELDS if expect is not None else ():
        line = _line(field, trial, expect or {}, twin, is_control)
        if line.got.mark or {line.got, line.expected, line.twin} - {None, Marked(NOTHING), Marked("200")}:
            lines.append(line)
    lines.sort(key=lambda line: (not line.got.mark, line.expected is None))
    if not lines or not lines[0].got.mark:
        for check, why in list(trial.failures.items())[:1]:
            found = Marked("", marked(why).before)
            lines.insert(0, Line(check, _HOLDS, found, Marked(twin.verdict) if twin else None))
    return lines
