"""Runs a board's cases, and makes each recipe's row from their trials."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from packaging.version import InvalidVersion, Version

from evalkit.analysis.compare.change import change_of, failures_of
from evalkit.analysis.sentences import modes
from evalkit.core import BY_WEIGHT, OBSTACLES, Row, overall
from evalkit.formats import Case, catalog_files, load_patch
from evalkit.jobs.board.columns import COLUMNS, COST, KNOWN_BUGS, LINE, ROUND_TRIP, Asked, asked_of, line_case
from evalkit.jobs.board.entries import Entry
from evalkit.jobs.board.growth import differ_by_noise, growth_of, is_near_the_limit
from evalkit.jobs.board.result import News, RecipeRow, Remark, Square
from evalkit.jobs.replaying import Replayer, Side
from evalkit.models.profile import load_model
from evalkit.pages.text import clipped
from evalkit.running.wording import symptom
from evalkit.servers.serving.logs import without_log
from evalkit.sources.catalog_bugs import conformance_cases
from evalkit.sources.traits import traits_of

_MOST_OF_A_CONTEXT = 0.8  # the rest is for the prompt
_profile = functools.cache(load_model)


class Boarder:
    def __init__(self, build: str, since: str | None, frontends: Sequence[str], replayer: Replayer) -> None:
        self._build, self._since, self._frontends, self._replayer = build, since, frontends, replayer
        self.trials: dict[tuple[Side, str], list[Row]] = defaultdict(list)
        self._not_started: dict[Side, str] = {}
        self._places: dict[str, int] = {}
        self.remarks: list[Remark] = []

    def run(self, entries: list[Entry]) -> list[RecipeRow]:
        """Lines go first, so that no more is asked of a server that does not start."""
        judged = [entry for entry in entries if not entry.not_judged]
        servers = [(e, b, f) for b in filter(None, [self._build, self._since]) for e in judged for f in self._frontends]
        lines = {_line_side(*each): [line_case(each[0].line).case] for each in servers}
        replayed = self._replayer.run(lines.items())
        self._not_started = {side: why for side in lines if (why := replayed.provenance(side).get("not_run"))}
        work: dict[Side, dict[str, Case]] = defaultdict(dict)
        for entry, build, frontend in (each for each in servers if _line_side(*each) not in self._not_started):
            for asked, side in _work(entry, build, frontend):
                work[side] |= {asked.case.id: asked.case} if not _misfit(asked, entry.server) else {}
        self.trials |= replayed.rows | self._replayer.run((s, list(own.values())) for s, own in work.items()).rows
        return [self._row(entry) for entry in entries]

    def _row(self, entry: Entry) -> RecipeRow:
        if entry.not_judged:
            return RecipeRow(recipe=entry.recipe.name, not_judged=entry.not_judged)
        squares = {}
        for frontend in self._frontends:
            remarks: dict[str, list[Remark]] = {name: [] for name in COLUMNS} | {LINE: [self._line(entry, frontend)]}
            if _line_side(entry, self._build, frontend) not in self._not_started:
                for asked, side in _work(entry, self._build, frontend):
                    remarks[asked.column].append(self._case(entry, asked, side))
            squares[frontend] = {column: self._square(own) for column, own in remarks.items() if own}
        recipe = entry.recipe
        return RecipeRow(
            recipe=recipe.name,
            frontend=recipe.frontend,
            draft_tokens=recipe.draft_tokens,
            stand_in=entry.stand_in,
            squares=squares,
        )

    def _square(self, remarks: list[Remark]) -> Square:
        told = [each for each in remarks if each.verdict != "pass" or each.news]
        for remark in told:
            if self._places.setdefault(remark.model_dump_json(), len(self.remarks)) == len(self.remarks):
                self.remarks.append(remark)
        return Square(
            verdict=overall(each.verdict for each in remarks),
            passed=sum(each.verdict == "pass" for each in remarks),
            remarks=[self._places[each.model_dump_json()] for each in told],
        )

    def _line(self, entry: Entry, frontend: str) -> Remark:
        """A line that vLLM refuses is a fault on the front end that the recipe recommends, and else only a gap."""
        asked, side = line_case(entry.line), _line_side(entry, self._build, frontend)
        is_old_refused = self._since and side._replace(build=self._since) in self._not_started
        remark = _remark(asked, side, verdict="pass", what="vLLM refused the recipe's line")
        if not (why := self._not_started.get(side)):
            is_promised = frontend == entry.recipe.frontend and not _is_too_old(self._since or "", entry.recipe.needs)
            return remark.model_copy(update={"news": "mended" if is_old_refused and is_promised else ""})
        verdict = overall(row.verdict for row in self.trials[side, asked.case.id])
        is_promised = frontend == entry.recipe.frontend and not _is_too_old(self._build, entry.recipe.needs)
        has_regressed = bool(self._since) and not is_old_refused
        changes = {"what": "vLLM did not start", "detail": _short(why.removeprefix("vLLM did not start: "))}
        is_ours = entry.stand_in and "tokenizer" in why  # in vLLM's words: a parser misses a token
        if verdict == "unsupported" and (is_promised or has_regressed) and not is_ours:
            changes |= {"verdict": "fail", "news": "" if is_old_refused else "new", "what": "vLLM refuses the line"}
            changes |= {"remedies": [f"stay on {self._since}"] * has_regressed}  # type: ignore[dict-item]
        return remark.model_copy(update={"verdict": verdict} | changes)

    def _case(self, entry: Entry, asked: Asked, side: Side) -> Remark:
        case = asked.case
        if misfit := _misfit(asked, entry.server):
            return _remark(asked, side, verdict="unsupported", what=misfit)
        now, before = self.trials[side, case.id], self._elsewhere(entry, side._replace(build=self._since or ""), case)
        verdict = overall(row.verdict for row in now)
        news = news_of(before, now) if self._since else "new" if verdict == "fail" else ""
        if asked.column == COST and is_near_the_limit(now):
            what = "the cost is near its limit, and a longer reply may be over it"
            detail = f"ten times the output costs {growth_of(now):.0f} times the CPU time"
            return _remark(asked, side, verdict="inconclusive", what=what, detail=detail)
        if asked.column == COST and differ_by_noise(before, now):
            news = ""
        if verdict == "pass" and news != "mended":
            return _remark(asked, side, verdict=verdict, what="")
        if not (told := before if verdict == "pass" else now):
            return _remark(asked, side, verdict="error", what="the results hold no trial of it")
        telling = min(told, key=lambda row: BY_WEIGHT.index(row.verdict))
        if telling.obstacle == "lacking" and asked.column == ROUND_TRIP and side.frontend == entry.recipe.frontend:
            is_old = overall(row.verdict for row in before) == "unsupported"
            keys = {"what": "vLLM refuses the request", "detail": _short(telling.reason)}
            return _remark(asked, side, verdict="fail", news="" if is_old else "new", **keys)
        if verdict == "error" or not (failures := failures_of(told)):
            what = OBSTACLES[telling.obstacle or "undecided"].words
            return _remark(asked, side, verdict=verdict, news=news, what=what, detail=_short(telling.reason))
        streams = {failure.stream for failure in failures}
        bug = case if asked.column == KNOWN_BUGS else self._known_bug(entry, side, case)
        return _remark(
            asked,
            side,
            verdict=verdict,
            news=news,
            what=f"{symptom(failures[0].fault)}, {modes(streams)}",
            detail=_short(telling.reason),
            known_bug=bug.id if bug else "",
            upstream=bug.upstream if bug else "",
            remedies=list(self._remedies(entry, side, case, bug, streams)) if verdict == "fail" else [],
        )

    def _elsewhere(self, entry: Entry, side: Side, case: Case) -> list[Row]:
        """Another recipe may have run it on that server, though this one's line does not start there."""
        has_started = _line_side(entry, side.build, side.frontend) not in self._not_started
        return self.trials[side, case.id] if has_started else []

    def _known_bug(self, entry: Entry, side: Side, case: Case) -> Case | None:
        """One that has the very same fault on this server, and whose shape the case has."""
        failure, traits = failures_of(self.trials[side, case.id])[:1], traits_of(case.api, case.request)
        if "bug" in case.tags and {"constraint", "tool_choice"} & {*self.trials[side, case.id][0].failed_checks}:
            return next(each for each in conformance_cases() if each.id == case.tags["bug"])
        bugs = (each.case for each in asked_of(entry.server) if each.column == KNOWN_BUGS)
        alike = [
            (len(own), bug)
            for bug in bugs
            if bug.endpoint == case.endpoint
            and (own := traits_of(bug.api, bug.request)) <= traits
            and failure
            and failure[0] in failures_of(self.trials[side, bug.id])
        ]
        return max(alike, key=lambda each: each[0], default=(0, None))[1]

    def _remedies(self, entry: Entry, side: Side, case: Case, bug: Case | None, streams: set[bool]) -> Iterator[str]:
        """But for a patch, each was seen to work on this board."""

        def passes(other: Side) -> bool:
            rows = self._elsewhere(entry, other, case)
            return overall(row.verdict for row in rows) == "pass" and not is_near_the_limit(rows)

        if len(streams) == 1 and len(self.trials[side, case.id]) > 1:
            yield "do not stream" if True in streams else "stream the reply"
        for frontend in self._frontends:
            yield from [f"use the {frontend.capitalize()} front end"] * passes(side._replace(frontend=frontend))
        yield from [f"stay on {self._since}"] * passes(side._replace(build=self._since or ""))
        if bug and side.frontend == "python":
            yield from (f"try the patch {patch}" for patch in _patches_for(bug.id))


def news_of(before: list[Row], now: list[Row]) -> News:
    """A fault that was not seen before is new, also where the build before could not be judged."""
    change, (was, is_) = change_of(before, now), (overall(row.verdict for row in rows) for rows in (before, now))
    if is_ == "fail":
        return "" if was == "fail" and change in ("same", "better") else "new"
    if is_ == "pass":
        return "mended" if was == "fail" else ""
    return "new" if change == "worse" else "lost" if was == "pass" else ""


def _remark(asked: Asked, side: Side, **keys: object) -> Remark:
    place = {"column": asked.column, "frontend": side.frontend, "spec": side.spec}
    return Remark.model_validate(
        place
        | {"case": asked.case.id, "source": asked.source, "should": asked.case.title * (asked.column != LINE)}
        | keys
    )


def _line_side(entry: Entry, build: str, frontend: str) -> Side:
    return Side(build, model=entry.line, frontend=frontend, spec=_profile(entry.line).spec)


def _work(entry: Entry, build: str, frontend: str) -> Iterator[tuple[Asked, Side]]:
    """Only the cases that are about drafts get them, so that recipes of other depths share the rest."""
    depth = entry.recipe.draft_tokens
    for model in dict.fromkeys([entry.server, entry.parsers]):
        for asked in asked_of(model):
            if asked.case.spec <= depth and model == (entry.parsers if asked.column == COST else entry.server):
                yield asked, Side(build, model=model, frontend=frontend, spec=depth if asked.case.spec else 0)


def _misfit(asked: Asked, model: str) -> str:
    """Why this model cannot be given the case."""
    case, context = asked.case, _profile(model).context
    limits = (part.request.get(key) or 0 for part in case.parts for key in part.api.limit_keys)
    if context and max(limits) > context * _MOST_OF_A_CONTEXT:
        return f"it does not fit the context of {context:,}"
    return ""


def _is_too_old(build: str, needs: str) -> bool:
    """A build that is no release may be a nightly."""
    try:
        release = Version(build)
    except InvalidVersion:
        return False
    return needs == "nightly" or (bool(re.fullmatch(r"[\d.]*\d", needs)) and release < Version(needs))


@functools.cache
def _patches_for(case: str) -> list[str]:
    return [patch.id for patch in map(load_patch, catalog_files("patches")) if case in patch.mends]


def _short(reason: str) -> str:
    return clipped(without_log(reason), 300)
