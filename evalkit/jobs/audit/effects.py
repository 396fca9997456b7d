"""What a change of build does to one case."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from evalkit.analysis.sentences import reason_kind, symptom
from evalkit.core import FullRow
from evalkit.formats import Case
from evalkit.jobs.audit.differences import NULL_LEFT_OUT, prompt_differences, reply_differences, value_change
from evalkit.protocol.endpoints import ToolCall, parsed_or_text, quoted, quoted_calls
from evalkit.running.known_faults import title_of_fault
from evalkit.servers.backends import backend_of
from evalkit.sources.traffic.cases import WRONG_AS_LOGGED

Kind = Literal["worse", "changed", "better", "broken", "unjudged", "error", "aside"]
_OF_THE_REQUEST = {"status", "prompt"}  # these fail whatever the model writes
_FORBIDDEN = "the grammar no longer allows the reply"


class Effect(NamedTuple):
    kind: Kind
    what: str  # in evalkit's own words, the same for every case that has it
    modes: str = ""
    detail: str = ""
    before: str = ""
    after: str = ""
    is_of_request: bool = False  # it does not depend on the reply


def effects_of(case: Case, before: list[FullRow], after: list[FullRow]) -> list[Effect]:
    """From the plain and the streamed trial on each build."""
    found: dict[tuple[str, str], Effect] = {}
    for old, new in zip(_own_failures(before), _own_failures(after), strict=True):
        for effect in _in_one_mode(case, old, new):
            key = (effect.kind, effect.before if effect.kind == "aside" else effect.what)
            is_in_both = key in found and found[key].modes != _mode(new)
            found[key] = found[key]._replace(modes="") if is_in_both else effect._replace(modes=_mode(new))
    return list(found.values())


def _mode(row: FullRow) -> str:
    return "only when streamed" if row.stream else "only when not streamed"


def _own_failures(pair: list[FullRow]) -> list[FullRow]:
    """A stream that only differs from a wrong plain reply may be right."""
    plain, streamed = pair
    if plain.verdict == "fail" and streamed.failed_checks == ["stream_parity"]:
        return [plain, streamed.model_copy(update={"verdict": "pass", "failed_checks": []})]
    return pair


def _in_one_mode(case: Case, old: FullRow, new: FullRow) -> Iterator[Effect]:
    def effect(kind: Kind, what: str, telling: FullRow) -> Effect:
        is_of_request = bool(_OF_THE_REQUEST & set(telling.failed_checks)) or telling.verdict == "unsupported"
        return Effect(kind, what, "", telling.reason, shown(old), shown(new), is_of_request)

    both = (old.exchanges[0], new.exchanges[0]) if old.exchanges and new.exchanges else None
    changes = list(prompt_differences(*both)) if both else []
    match _standing(old), _standing(new):
        case ("error", _) | (_, "error"):
            telling = old if old.verdict == "error" else new
            yield effect("error", reason_kind(telling.reason)[:200], telling)
        case "pass", "fail":
            yield effect("worse", what_fails(case, new), new)
        case "pass" | "fail", "lacking":
            yield effect("worse", "the build cannot serve the request", new)
        case "fail", "pass":
            yield effect("better", what_fails(case, old), old)
        case "lacking", "pass":
            yield effect("better", "the build cannot serve the request", old)
        case "pass", "blocked":
            yield effect("changed", _FORBIDDEN, new)
        case "fail", "blocked" if {"constraint", "tool_choice", "arguments"} & set(old.failed_checks):
            yield effect("better", what_fails(case, old), old)
        case ("pass", "pass") | ("fail", "fail"):
            if new.verdict == "fail":
                yield effect("broken", what_fails(case, new), new)
            changes += reply_differences(case.endpoint, *both) if both else []
            yield from _further_faults("worse", new, old)
            yield from _further_faults("better", old, new)
        case _, "fail":  # whether it is new is not known, and it must not pass
            yield effect("worse", what_fails(case, new), new)
        case _:
            telling = old if new.verdict == "pass" else new
            is_blocked = _standing(telling) == "blocked"
            why = "a grammar forbids the reply, as evalkit spells it" if is_blocked else telling.reason[:200]
            yield effect("unjudged", why if is_blocked or not telling.status else reason_kind(why), telling)
    for change in changes:
        kind: Kind = "aside" if change.what == NULL_LEFT_OUT else "changed"
        yield Effect(kind, change.what, "", "", change.before, change.after, True)


def _further_faults(kind: Kind, row: FullRow, other: FullRow) -> Iterator[Effect]:
    for fault in sorted(set(row.known_faults) - set(other.known_faults)):
        yield Effect(kind, f"the build has the known fault {fault}", detail=title_of_fault(fault), is_of_request=True)


def _standing(row: FullRow) -> str:
    """The verdict, with the two ways set apart in which one that is neither pass nor fail is the build's own doing."""
    trace = row.exchanges[-1]["trace"] if row.exchanges else None
    if row.verdict == "inconclusive" and trace and trace["stuck"]:
        return "blocked"
    has_not_started = row.reason.startswith("vLLM did not start") and not backend_of(row).has_vllms_sampler
    return "lacking" if row.verdict == "unsupported" and ((row.status or 0) >= 400 or has_not_started) else row.verdict


def what_fails(case: Case, row: FullRow) -> str:
    expected = case.expect.tool_calls or []
    if wrong := case.tags.get(WRONG_AS_LOGGED):
        return f"{symptom(row, case.as_document())} (the logged reply {wrong})"
    is_plain = set(row.failed_checks) <= {"arguments", "expect.tool_calls", "stream_parity"}
    if is_plain and [call.name for call in expected] == [call["name"] for call in row.tool_calls]:
        for wanted, call in zip(expected, row.tool_calls, strict=True):
            if change := wanted.states("arguments") and value_change(
                wanted.arguments, parsed_or_text(call["arguments"])
            ):
                return change
    if not row.tool_calls and not (row.content or "").strip() and case.expect.content and row.status == 200:
        return "the content is lost"
    return symptom(row, case.as_document())


def shown(row: FullRow) -> str:
    if not row.exchanges:
        return ""
    if row.status != 200:
        return f"status {row.status}"
    calls = [quoted_calls([ToolCall(**call) for call in row.tool_calls])] if row.tool_calls else []
    return ", ".join([f"content {quoted(row.content)}", *calls, f"finish_reason {row.finish_reason}"])
