"""The comparison's answer for one case, with what an operator needs to see of it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from evalkit.analysis.bugs.contrast import FIELDS, contrast, text_of
from evalkit.analysis.compare.change import Change, changes_by_mode, failures_of
from evalkit.analysis.compare.replies import NULL_LEFT_OUT, prompt_differences, reply_differences
from evalkit.analysis.sentences import modes
from evalkit.core import OBSTACLES, Fault, FullRow
from evalkit.formats import Case
from evalkit.pages.disguising import Disguiser
from evalkit.pages.marks import NOTHING, marked_against
from evalkit.pages.model import words
from evalkit.running.known_faults import title_of_fault
from evalkit.running.wording import symptom
from evalkit.servers.serving.logs import without_log
from evalkit.sources.traffic.cases import WRONG_AS_LOGGED

Kind = Literal[
    "worse", "changed", "better", "broken", "contradicted", "costlier", "uncached", "unjudged", "error", "aside"
]
_OF_THE_MODEL = ("calls", "content", "reasoning")
_FORBIDDEN = "the model writes a reply that today's grammar forbids"
_COPES = "a client copes with today's fault"
_ANOTHER_PROMPT = "the model answers that prompt otherwise"


class Effect(NamedTuple):
    kind: Kind
    what: str  # in evalkit's own words, the same for every case that has it
    stream: bool = False
    detail: str = ""
    field: str = ""  # of the reply, which the next three show
    wanted: str = ""
    before: str = ""
    after: str = ""
    is_of_request: bool = False  # it does not depend on the reply
    fault: Fault | None = None
    is_one_sided: bool = False  # of one that is unjudged: the other build's trial leaves room for harm
    condition: str = ""  # it completes "if …", where the log does not show the harm itself
    modes: str = ""  # in words, if the case has it in one mode only
    tokens: int = 0  # of a prompt, that are computed again

    def disguised(self, disguiser: Disguiser) -> "Effect":
        other_words = disguiser.excerpt if self.field in _OF_THE_MODEL else disguiser.text
        texts = {name: getattr(self, name) for name in ("wanted", "before", "after")}
        texts = {name: text if text == NOTHING else other_words(text) for name, text in texts.items()}
        return self._replace(detail=disguiser.text(self.detail), **texts)


def effects_of(case: Case, before: list[FullRow], after: list[FullRow]) -> list[Effect]:
    """From the plain and the streamed trial on each build."""
    changes = changes_by_mode(before, after) or dict.fromkeys((False, True), "unknown")
    found = [
        effect._replace(stream=bool(stream))
        for stream, change in changes.items()
        for effect in _in_one_mode(case, change, before, after, bool(stream))
    ]
    seen = {(each.kind, each.what, each.stream) for each in found}
    return [e if (e.kind, e.what, not e.stream) in seen else e._replace(modes=modes([e.stream])) for e in found]


def contradiction(case: Case, before: list[FullRow], was_streamed: bool) -> Effect | None:
    """Whether today's server fails to give back a reply that the log holds, and that was right."""
    row = before[was_streamed]
    is_right = not (case.improvise or WRONG_AS_LOGGED in case.tags) and case.expect.model_fields_set
    faults = [Fault.parse(fault) for fault in row.faults if fault.startswith(("expect.", "status", "alive"))]
    if not is_right or not (faults or row.obstacle == "lacking"):
        return None
    what = symptom(faults[0]) if faults else OBSTACLES["lacking"].words
    detail = row.failures[faults[0].check] if faults else row.reason
    return Effect("contradicted", what, was_streamed, detail, *_shown(case, row, row, row))


def _shown(case: Case, telling: FullRow, old: FullRow, new: FullRow) -> tuple[str, str, str, str]:
    """The field that is at fault, or else one that differs; with what was wanted, and its text on each build."""
    lines = contrast(telling, case.as_document(), None) if telling.verdict == "fail" else []
    line = next((each for each in lines[:1] if each.is_of_a_field), None)
    differing = (
        name for name in FIELDS if old.exchanges and new.exchanges and text_of(old, name) != text_of(new, name)
    )
    if not (field := line.field if line else next(differing, "")):
        return "", "", "", ""
    wanted = "".join(line.expected).replace("(ends)", "") if line and line.expected else ""
    first, second = (text_of(row, field) for row in (old, new))
    got = words(line.got).replace("(ends)", "") if line else ""  # cut down around the same place as `wanted`
    texts = [got, got] if first == second else [words(marked_against(*p)) for p in ((first, second), (second, first))]
    return field, wanted, texts[0].replace("(ends)", ""), texts[1].replace("(ends)", "")


def _in_one_mode(
    case: Case, change: Change, before: list[FullRow], after: list[FullRow], stream: bool
) -> Iterator[Effect]:
    old, new = before[stream], after[stream]
    was, now = ([fault for fault, mode in failures_of(rows) if mode == stream] for rows in (before, after))

    def effect(kind: Kind, telling: FullRow, faults: list[Fault]) -> Effect:
        fault, wrong = next(iter(faults), None), case.tags.get(WRONG_AS_LOGGED)
        if fault:
            what = symptom(fault) + (f" (the logged reply {wrong})" if wrong else "")
        elif telling.obstacle == "unavailable":
            what = telling.reason[:200]
        elif telling.obstacle == "lacking" and not telling.exchanges:
            what = "the server does not start"
        else:
            what = OBSTACLES[telling.obstacle or "undecided"].words
        is_of_request = telling.obstacle == "lacking" or any(f.check == "prompt" or f.kind == "refused" for f in faults)
        detail = telling.failures[fault.check] if fault else without_log(telling.reason)
        return Effect(kind, what, stream, detail, *_shown(case, telling, old, new), is_of_request, fault)

    if "error" in (old.verdict, new.verdict):
        yield effect("error", old if old.verdict == "error" else new, [])
    elif change == "unknown":
        unjudged = effect("unjudged", new if new.obstacle else old, [])
        yield unjudged._replace(is_one_sided=old.verdict == "pass" or bool(now))
    elif change == "worse" and old.obstacle:  # there is no reply of today's to be worse than
        yield effect("unjudged", old, [])
        yield effect("worse", new, now)._replace(condition=_FORBIDDEN)
    elif change == "worse":
        yield effect("worse", new, [fault for fault in now if fault not in was] or now)
    elif change == "better" and not now:
        yield effect("better", old, was)
    elif change == "changed" and not now:
        how = "no longer allows" if new.obstacle else "now allows"
        yield effect("changed", new, [])._replace(what=f"the grammar {how} the reply", is_of_request=not new.obstacle)
    elif change == "changed" and was:
        yield effect("changed", new, now)._replace(what="the reply is broken in another way", condition=_COPES)
    if now and (was or old.obstacle == "lacking"):
        yield effect("broken", new, [fault for fault in now if fault in was] or now)
    if not (old.obstacle or new.obstacle) and bool(was) == bool(now):
        yield from _further_faults("worse", new, old)
        yield from _further_faults("better", old, new)
    if old.exchanges and new.exchanges:
        yield from _differences(case, old, new, was, now)


def _differences(case: Case, old: FullRow, new: FullRow, was: list[Fault], now: list[Fault]) -> Iterator[Effect]:
    """A reply that is broken or repaired does not also change, but another prompt is a risk to it."""
    first, second = old.exchanges[0], new.exchanges[0]
    if not any(fault.check == "prompt" for fault in was + now):
        for each in prompt_differences(first, second):
            changed = Effect("changed", each.what, field="prompt", before=each.before, after=each.after)
            yield changed._replace(is_of_request=True, condition=_ANOTHER_PROMPT if was or now else "")
    for each in (
        reply_differences(case.endpoint, first, second) if not (old.obstacle or new.obstacle or was or now) else ()
    ):
        kind: Kind = "aside" if each.what == NULL_LEFT_OUT else "changed"
        yield Effect(kind, each.what, before=each.before, after=each.after, is_of_request=True)


def _further_faults(kind: Kind, row: FullRow, other: FullRow) -> Iterator[Effect]:
    for fault in sorted(set(row.known_faults) - set(other.known_faults)):
        yield Effect(kind, f"the build has the known fault {fault}", detail=title_of_fault(fault), is_of_request=True)
