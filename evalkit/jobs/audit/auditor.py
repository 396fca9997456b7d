"""One audit, from the log's first line to its findings."""

import dataclasses
import functools
import itertools
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from evalkit.analysis.compare.change import change_of
from evalkit.analysis.sentences import symptom_of
from evalkit.core import Cell, InputError, counted, listed
from evalkit.core.progress import doing, say
from evalkit.core.redaction import redact
from evalkit.formats import Case
from evalkit.jobs.audit import known_bugs as catalog
from evalkit.jobs.audit.conversations import Continued, Conversations, cache_effects, reuse_in
from evalkit.jobs.audit.cpu_time import cost_effects, measuring
from evalkit.jobs.audit.effects import Effect, contradiction, effects_of
from evalkit.jobs.audit.names import names_of
from evalkit.jobs.audit.probes import Probe, Prober
from evalkit.jobs.audit.remedies import Ailment, Remedies
from evalkit.jobs.audit.result import Cause, Findings
from evalkit.jobs.audit.sampling import Sampler
from evalkit.jobs.audit.shapes import Shaper
from evalkit.jobs.audit.tally import Observed, Tally, signature
from evalkit.jobs.audit.tested import changed_defaults, tested
from evalkit.jobs.replaying import Replayed, Replayer, Side, backend_name
from evalkit.pages.disguising import Disguiser
from evalkit.servers.backends import BACKENDS
from evalkit.sources.traffic.cases import CaseMaker
from evalkit.sources.traffic.entries import Entry, LeftOut, Logged, OwnId, Place
from evalkit.sources.traffic.reading import Log
from evalkit.sources.traits import traits_of

_BATCH, _MOST_READINGS, _PROGRESS_REQUESTS = 4000, 4, 20_000
_TO_MEND, _MOST_TO_MEND = ("worse", "at_risk", "broken"), 12
_NO_REPLY = "the model writes an ordinary reply (the log has none)"
_MIXED = "the replayed requests of this shape end differently; --all replays every one"


class _Request(NamedTuple):
    case: Case
    number: int
    was_streamed: bool | None


_Work = _Request | Probe | Continued


class Auditor:
    def __init__(
        self,
        log: Log,
        cell: Cell,
        sides: list[Side],
        replayer: Replayer,
        maker: CaseMaker,
        every_one: bool,
        show_text: bool,
    ) -> None:
        """The first of `sides` is today's build, and `cell` is its server."""
        self._log, self._cell, self._replayer, self._maker, self._show_text = log, cell, replayer, maker, show_text
        self._baseline, self._candidates = sides[0], sides[1:]
        self._shaper, self._sampler, self._prober = Shaper(maker.profile), Sampler(every_one), Prober(maker, cell.spec)
        self._known_as: list[tuple[OwnId, Place]] = []
        self._streamed: list[bool | None] = []
        self._shape_of: dict[int, str] = {}
        self._lacking: dict[str, list[int]] = defaultdict(list)  # the requests, by what the log lacks of them
        self._other, self._models, self._without_reply = Counter[str](), set[str](), 0
        self._of_request: dict[int, list[Observed]] = {}  # for each that was replayed
        self._of_probe: list[tuple[str, list[Observed]]] = []
        self._left_out: dict[int, LeftOut] = {}
        self._traits: dict[str, tuple[str, frozenset[str]]] = {}  # by shape of request
        self._backends, self._not_judged = set[str](), Counter[str]()
        self._nulls_left_out, self._with_media, self._glimpsed = set[str](), 0, set[str]()
        self._cases_seen: dict[str, Case] = {}  # those that remedies are tried on
        self._conversations, self._is_first_reading = Conversations(maker, every_one), True
        self._of_cost: list[tuple[Observed, list[int]]] = []  # each with its requests
        self._measured, self._turns_unjudged = 0, list[list[int]]()
        self._seen = Replayed(replayer.folder, defaultdict(list))

    def run(self, with_known_bugs: bool, with_remedies: bool, served_model: str | None) -> Findings:
        bug_cases = catalog.cases_for(self._cell, [self._baseline, *self._candidates]) if with_known_bugs else []
        sides, of_bugs = list(dict.fromkeys([self._baseline, *self._candidates])), None
        for reading in range(1, _MOST_READINGS + 1):
            work = self._read(served_model)
            while batch := list(itertools.islice(work, _BATCH)):
                measured = {} if of_bugs else measuring([each.case for each in batch if isinstance(each, _Request)])
                batch = [each._replace(case=measured.get(each.case.id, each.case)) for each in batch]
                cases = [*(each.case for each in batch), *([] if of_bugs else bug_cases)]
                replayed = self._replayer.run(
                    ((side, cases) for side in sides), functools.partial(self._glimpse, batch)
                )
                of_bugs = of_bugs or replayed
                for each in batch:
                    if isinstance(each, Continued):
                        self._note_reuse(each, replayed)
                    else:
                        self._note(each, replayed)
            self._is_first_reading = False
            if not of_bugs:
                raise self._log.without_requests(list(self._left_out.values()))
            if reading == _MOST_READINGS or not self._sampler.refine(self._signatures()):
                break
            say("Requests of one shape ended differently, so the log is read again to tell them apart")
            self._sampler.start_again()
        assert of_bugs
        tally, known = self._tally(), catalog.KnownBugs(bug_cases, sides, of_bugs, self._traits)
        candidates = tally.candidates()
        best = next(side for side in self._candidates if side.label == candidates[0].build)
        causes = tally.causes(lambda found, member: known.link(found, self._shape_of.get(member)), best)
        if with_remedies:
            self._add_remedies(causes, best)
        old, new = (tested(side, of_bugs.provenance(side)) for side in (self._baseline, best))
        return Findings(
            **dict(tally.lists(self._candidates)),
            model=self._maker.profile.id,
            baseline=self._baseline.label,
            tested={"from": old, "to": new},
            changed_defaults=changed_defaults(old, new),
            candidates=candidates,
            backends={name: BACKENDS[name].evidence for name in sorted(self._backends, reverse=True)},
            requests=len(self._known_as),
            other=dict(self._other.most_common()),
            formats=[redact(each.name) for each, _ in self._log.formats.most_common(20)],
            shows_text=self._show_text,
            unread=len(self._left_out),
            replayed=len(self._of_request),
            groups=len(self._sampler.groups),
            without_reply=self._without_reply,
            probes=len(self._of_probe),
            probes_unjudged=sum(any(f.effect.kind == "unjudged" for f in found) for _, found in self._of_probe),
            causes=causes,
            known_bugs=known.described(causes) if with_known_bugs else None,
            known_bugs_unjudged=known.unjudged,
            not_judged=dict(self._not_judged.most_common()),
            notes=self._notes(),
            outcomes=list(tally.rows(best)),
        )

    def _glimpse(self, batch: list[_Work], so_far: Replayed) -> None:
        for each, side in itertools.product((e for e in batch if not isinstance(e, Continued)), self._candidates):
            before, after = (so_far.rows.get((own, each.case.id), []) for own in (self._baseline, side))
            if len(before) == len(after) == 2 and change_of(before, after) == "worse" and (what := symptom_of(after)):
                line = f"So far, on {side.label}: {what}" + (
                    f", if {each.condition}" if isinstance(each, Probe) else ""
                )
                if what not in self._glimpsed:
                    self._glimpsed.add(what)
                    say(line)

    def _add_remedies(self, causes: list[Cause], best: Side) -> None:
        cases = self._cases_seen
        ailing = [c for c in causes if c.section in _TO_MEND and c.fault and c.trials and c.trials[0][0] in cases]
        ailments = [Ailment([t for t in c.trials if t[0] in cases], c.known_bug) for c in ailing[:_MOST_TO_MEND]]
        in_log = {mode for each in set(self._streamed) for mode in ((False, True) if each is None else (each,))}
        others = [side for side in self._candidates if side != best]
        if ailments:
            found = Remedies(best, others, cases, self._seen, self._replayer).of(ailments, in_log)
            for cause, remedies in zip(ailing, found, strict=False):
                cause.remedies = remedies

    def _entries(self, served_model: str | None) -> Iterator[Entry]:
        for entry in self._log:
            if isinstance(entry, LeftOut) and entry.kind == "other":
                self._other[entry.why] += 1
            elif isinstance(entry, Logged) and served_model and entry.served_model not in ("", served_model):
                self._other["for another model"] += 1
            else:
                yield entry

    def _read(self, served_model: str | None) -> Iterator[_Work]:
        """The cases that have yet to be replayed."""
        self._known_as, self._lacking, self._other, self._without_reply = [], defaultdict(list), Counter(), 0
        self._streamed, self._with_media = [], 0
        for number, entry in enumerate(self._entries(served_model)):
            self._streamed.append(entry.was_streamed if isinstance(entry, Logged) else None)
            self._known_as.append((entry.own_id, entry.place))
            if number and not number % _PROGRESS_REQUESTS:
                doing(f"Read {number:,} requests, in {counted(len(self._sampler.groups), 'group')}")
            if isinstance(entry, LeftOut):
                self._left_out[number] = entry
                continue
            if entry.api.has_media(entry.request):
                entry = dataclasses.replace(entry, request=entry.api.without_media(entry.request))
                self._with_media += 1
            self._models.add(entry.served_model)
            self._without_reply += not entry.has_reply
            for what in entry.lacks:
                self._lacking[what].append(number)
            try:
                yield from self._cases(number, entry)
                yield from self._conversations.note(number, entry) if self._is_first_reading else ()
            except (InputError, RecursionError) as error:
                why = str(error).removeprefix(f"{entry.place}: ")
                why = why if self._show_text else Disguiser({"model": self._cell.model, "all": repr(entry)}).text(why)
                self._left_out[number] = LeftOut(entry.place, entry.own_id, why)

    def _cases(self, number: int, logged: Logged) -> Iterator[_Work]:
        shape = self._shaper.shape(logged)
        self._shape_of[number] = sys.intern(shape.request)
        if shape.request not in self._traits:
            self._traits[shape.request] = logged.endpoint, traits_of(logged.api, logged.request)
        if self._sampler.takes(number, shape) and number not in self._of_request:
            for case in self._maker.cases(logged):
                yield _Request(self._maker.scripted(case), number, logged.was_streamed)
                yield from self._prober.probes(case, shape)

    def _note(self, each: _Request | Probe, replayed: Replayed) -> None:
        case, findings = each.case, list[Observed]()
        before = replayed.pair(self._baseline, case)
        if len(self._cases_seen) < _BATCH:
            self._cases_seen[case.id] = case
            self._seen.rows.update({(side, case.id): replayed.rows[side, case.id] for side in self._candidates})
        not_judged = {name for row in before for name in row.not_judged}
        for side in self._candidates:
            after = replayed.pair(side, case)
            not_judged |= {name for row in after for name in row.not_judged}
            if isinstance(each, _Request):
                own_mode = (e for e in cost_effects(before, after) if each.was_streamed in (None, e.stream))
                self._of_cost += [(Observed(side, case.id, e, each.number), [each.number]) for e in own_mode]
            for effect in effects_of(case, before, after):
                if effect.kind == "aside":
                    self._nulls_left_out.add(effect.before)
                elif isinstance(each, _Request):
                    is_made_up = case.improvise and not effect.is_of_request and effect.kind in ("worse", "broken")
                    effect = effect._replace(condition=_NO_REPLY) if is_made_up else effect
                    findings.append(Observed(side, case.id, effect, each.number))
                elif effect.kind != "better" and not (effect.kind == "changed" and effect.is_of_request):
                    findings.append(Observed(side, case.id, effect._replace(condition=each.condition)))
            if isinstance(each, _Request) and (found := contradiction(case, before, bool(each.was_streamed))):
                findings.append(Observed(side, case.id, found, each.number))
                if {row.obstacle for row in (*before, *after)} == {"lacking"}:  # it was served once, so that is a fault
                    findings = [own for own in findings if own.side != side or own.effect.kind != "unjudged"]
                    findings.append(Observed(side, case.id, found._replace(kind="broken"), each.number))
        if findings and not self._show_text:
            rows = [*before, *(row for side in self._candidates for row in replayed.pair(side, case))]
            disguiser = Disguiser(case.as_document()).holding(*rows)
            findings = [dataclasses.replace(each, effect=each.effect.disguised(disguiser)) for each in findings]
        self._backends.add(backend_name(case))
        if isinstance(each, Probe):
            self._of_probe.append((each.reach, findings))
        else:
            self._of_request.setdefault(each.number, []).extend(findings)
            self._not_judged.update(not_judged)
            self._measured += any(row.cpu_seconds for row in before)

    def _note_reuse(self, each: Continued, replayed: Replayed) -> None:
        old = reuse_in(replayed.pair(self._baseline, each.case))
        for side in self._candidates:
            if new := reuse_in(replayed.pair(side, each.case)):
                found = (Observed(side, each.case.id, effect, each.members[0]) for effect in cache_effects(old, new))
                self._of_cost += [(own, each.members) for own in found]
            elif each.members not in self._turns_unjudged[-1:]:
                self._turns_unjudged.append(each.members)

    def _signatures(self) -> dict[int, Hashable]:
        left_out = dict.fromkeys(self._left_out, "left out")
        return {number: signature(findings) for number, findings in self._of_request.items()} | left_out

    def _tally(self) -> Tally:
        tally = Tally(self._candidates, names_of(self._known_as, self._log.paths), self._streamed)
        signatures = self._signatures()

        def not_judged(what: str, detail: str, members: list[int]) -> None:
            for side in self._candidates:
                found = Observed(side, "", Effect("unjudged", what, detail=redact(detail)), next(iter(members), None))
                tally.add(found if detail else dataclasses.replace(found, number=None), members, in_any_mode=True)

        for number, left in self._left_out.items():
            not_judged("the record could not be read", f"{left.place}: {left.why}", [number])
        for what, members in self._lacking.items():
            not_judged(f"replayed, but not fully judged: the log lacks {what}", "", members)
        for number, findings in self._of_request.items():
            for finding in findings:
                tally.add(finding, [number])
        by_shape: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        for (request, reply, _), group in self._sampler.groups.items():
            by_shape[request, None] += group.members
            by_shape[request, reply] += group.members
            others = [member for member in group.members if member not in signatures]
            sample = next((member for member in group.members if member in self._of_request), None)
            if sample is None:
                not_judged("the record could not be read", "", others)
            elif len(group.outcomes(signatures)) > 1:
                not_judged(_MIXED, "", others)
            else:
                for finding in self._of_request[sample]:
                    tally.add(finding, others)
        for reach, findings in self._of_probe:
            for finding in findings:
                # A made-up reply that neither build could judge costs no request its verdict.
                if finding.effect.kind != "unjudged" or finding.effect.is_one_sided:
                    tally.add(finding, (member for key in self._prober.reaches[reach] for member in by_shape[key]))
        for finding, members in self._of_cost:
            tally.add(finding, members, in_any_mode=True)
        tally.settle()
        return tally

    def _notes(self) -> list[str]:
        notes = self._log.notes()
        notes.append(f"CPU time was compared for {counted(self._measured, 'request')}, the largest first.")
        if turns := self._conversations.count:
            unknown = sum(map(len, self._turns_unjudged))
            but = f", but not for {unknown:,} of them, which got no reply" if unknown else ""
            notes.append(f"The prefix cache was judged for {counted(turns, 'later turn')} of conversations{but}.")
        if self._with_media:
            requests = counted(self._with_media, "request")
            notes.append(f"Images and other media were left out of {requests}, whose text and tools were judged.")
        if len(models := sorted(self._models - {""})) > 1:
            notes.append(f"The log names the models {listed(models)}. All were replayed; --served-model takes one.")
        if nulls := sorted(self._nulls_left_out):
            notes.append(f"Fields that were null and are now left out, which counts as no change: {listed(nulls, 12)}.")
        return list(map(redact, notes))
