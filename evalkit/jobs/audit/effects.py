"""The comparison's answer for one case, with what an operator needs to see of it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from evalkit.analysis.compare.change import Change, changes_by_mode, failures_of
from evalkit.analysis.compare.replies import NULL_LEFT_OUT, prompt_differences, reply_differences
from evalkit.analysis.sentences import modes
from evalkit.core import OBSTACLES, Fault, FullRow
from evalkit.formats import Case
from evalkit.pages.disguising import Disguiser
from evalkit.protocol.endpoints import ToolCall, quoted, quoted_calls
from evalkit.running.known_faults import title_of_fault
from evalkit.running.wording import symptom
from evalkit.sources.traffic.cases import WRONG_AS_LOGGED

Kind = Literal["worse", "changed", "better", "broken", "contradicted", "unjudged", "error", "aside"]


class Effect(NamedTuple):
    kind: Kind
    what: str  # in evalkit's own words, the same for every case that has it
    modes: str = ""
    detail: str = ""
    before: str = ""
    after: str = ""
    is_of_request: bool = False  # it does not depend on the reply
    fault: Fault | None = None
    is_one_sided: bool = False  # of one that is unjudged: the other build's trial leaves room for harm

    def disguised(self, disguiser: Disguiser) -> "Effect":
        detail, before, after = map(disguiser.text, (self.detail, self.before, self.after))
        return self._replace(detail=detail, before=before, after=after)


def effects_of(case: Case, before: list[FullRow], after: list[FullRow]) -> list[Effect]:
    """From the plain and the streamed trial on each build."""
    found: dict[tuple[str, str], Effect] = {}
    for stream, change in (changes_by_mode(before, after) or dict.fromkeys((False, True), "unknown")).items():
        for effect in _in_one_mode(case, change, before, after, bool(stream)):
            key, own = (effect.kind, effect.before if effect.kind == "aside" else effect.what), modes([bool(stream)])
            is_in_both = key in found and found[key].modes != own
            found[key] = found[key]._replace(modes="") if is_in_both else effect._replace(modes=own)
    return list(found.values())


def contradiction(case: Case, before: list[FullRow], was_streamed: bool) -> Effect | None:
    """Whether today's server fails to give back a reply that the log holds, and that was right."""
    row = before[was_streamed]
    is_right = not (case.improvise or WRONG_AS_LOGGED in case.tags) and case.expect.model_fields_set
    faults = [Fault.parse(fault) for fault in row.faults if fault.startswith(("expect.", "status", "alive"))]
    if not is_right or not (faults or row.obstacle == "lacking"):
        return None
    what = symptom(faults[0]) if faults else OBSTACLES["lacking"].words
    return Effect(
        "contradicted",
        what,
        detail=row.failures[faults[0].check] if faults else row.reason,
        before=shown(row),
        after=shown(row),
    )


def _in_one_mode(
    case: Case, change: Change, before: list[FullRow], after: list[FullRow], stream: bool
) -> Iterator[Effect]:
    old, new = before[stream], after[stream]
    was, now = ([fault for fault, mode in failures_of(rows) if mode == stream] for rows in (before, after))

    def effect(kind: Kind, telling: FullRow, faults: list[Fault]) -> Effect:
        fault, wrong = next(iter(faults), None), case.tags.get(WRONG_AS_LOGGED)
        if fault:
            what = symptom(fault) + (f" (the logged reply {wrong})" if wrong else "")
        else:
            what = (
                telling.reason[:200]
                if telling.obstacle == "unavailable"
                else OBSTACLES[telling.obstacle or "undecided"].words
            )
        is_of_request = telling.obstacle == "lacking" or any(f.check == "prompt" or f.kind == "refused" for f in faults)
        detail = telling.failures[fault.check] if fault else telling.reason
        return Effect(kind, what, "", detail, shown(old), shown(new), is_of_request, fault)

    if "error" in (old.verdict, new.verdict):
        yield effect("error", old if old.verdict == "error" else new, [])
    elif change == "unknown":
        unjudged = effect("unjudged", new if new.obstacle else old, [])
        yield unjudged._replace(is_one_sided=old.verdict == "pass" or bool(now))
    elif change == "worse":
        yield effect("worse", new, [fault for fault in now if fault not in was] or now)
    elif change == "better" and not now:
        yield effect("better", old, was)
    elif change == "changed" and not now:
        how = "no longer allows" if new.obstacle else "now allows"
        yield effect("changed", new, [])._replace(what=f"the grammar {how} the reply", is_of_request=not new.obstacle)
    if now and (was or old.obstacle == "lacking"):
        yield effect("broken", new, [fault for fault in now if fault in was] or now)
    differences = (
        list(prompt_differences(old.exchanges[0], new.exchanges[0])) if old.exchanges and new.exchanges else []
    )
    if not (old.obstacle or new.obstacle) and bool(was) == bool(now):
        differences += reply_differences(case.endpoint, old.exchanges[0], new.exchanges[0]) if change != "worse" else []
        yield from _further_faults("worse", new, old)
        yield from _further_faults("better", old, new)
    for each in differences:
        yield Effect(
            "aside" if each.what == NULL_LEFT_OUT else "changed", each.what, "", "", each.before, each.after, True
        )


def _further_faults(kind: Kind, row: FullRow, other: FullRow) -> Iterator[Effect]:
    for fault in sorted(set(row.known_faults) - set(other.known_faults)):
        yield Effect(kind, f"the build has the known fault {fault}", detail=title_of_fault(fault), is_of_request=True)


def shown(row: FullRow) -> str:
    if not row.exchanges:
        return ""
    if row.status != 200:
        return f"status {row.status}"
    calls = [quoted_calls([ToolCall(**call) for call in row.tool_calls])] if row.tool_calls else []
    return ", ".join([f"content {quoted(row.content)}", *calls, f"finish_reason {row.finish_reason}"])
