"""A hunt from start to end: generate, send, explain, confirm, store."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from evalkit.api import run
from evalkit.core import Cell, EvalkitError, UnsupportedError
from evalkit.formats import Case
from evalkit.hunt.abilities import Abilities
from evalkit.hunt.findings import Finding, Summary, earlier_files, finding_case, store
from evalkit.hunt.generation import generate
from evalkit.hunt.search import Search
from evalkit.hunt.sending import Outcome, Servers, Target
from evalkit.hunt.twists import Example, Repertoire, kinds_of
from evalkit.models.profile import load_model
from evalkit.processes.warm import warm_pool
from evalkit.progress import say
from evalkit.store.folder import ResultsFolder

_BATCH = 50


def hunt(
    cell: Cell, out: Path, *, seed: int, examples: int, baseline: Cell | None = None, stop_after: int | None = None
) -> Summary:
    """Leaves a case file in `out` for each finding, beside the trials that confirmed it."""
    repertoire = Repertoire(Abilities.of(load_model(cell.model)))
    folder = ResultsFolder.create(out)
    stale = earlier_files(folder.path)
    with warm_pool():
        with contextlib.ExitStack() as resources:
            target = Target(Servers(cell, resources), Servers(baseline, resources) if baseline else None)
            search = Search(repertoire, cell.model, target.send)
            outcomes = _search(search, itertools.islice(generate(repertoire, seed), examples), stop_after)
            cases = _distinct(
                [finding_case(each, search.control_for(each.example), repertoire, cell.model) for each in search.causes]
            )
        confirmed = _failing_on_fresh_servers(cases, cell, folder)
    findings = [
        Finding(
            id=case.id,
            title=case.title,
            twists=repertoire.in_order(kinds_of(cause.example)),
            reason=cause.outcome.reason,
            first_example=cause.first_example,
            examples=cause.examples,
            confirmed=case.id in confirmed,
        )
        for cause, case in zip(search.causes, cases, strict=True)
    ]
    unjudged = Counter(_gist(each.reason) for each in outcomes if each.verdict not in ("pass", "fail"))
    summary = Summary(
        cell=cell.model_dump(mode="json", include={"build", "patches", "model", "backend", "spec", "options"}),
        against=baseline.build if baseline else None,
        seed=seed,
        verdicts=dict(Counter(outcome.verdict for outcome in outcomes)),
        not_judged=dict(unjudged.most_common()),
        cases_sent=target.servers.sent,
        findings=findings,
    )
    store(folder.path, summary, [case for case in cases if case.id in confirmed], stale)
    return summary


def _search(search: Search, examples: Iterator[Example], stop_after: int | None) -> list[Outcome]:
    plain = search.outcomes([()])[0]
    if plain.verdict in ("error", "unsupported"):
        kind = EvalkitError if plain.verdict == "error" else UnsupportedError
        raise kind(f"a plain answer could not be judged: {plain.reason}")
    outcomes: list[Outcome] = []
    while batch := list(itertools.islice(examples, _BATCH)):
        for example, outcome in zip(batch, search.outcomes(batch), strict=True):
            outcomes.append(outcome)
            for cause in search.explain(example, len(outcomes)):
                say(f"  example {len(outcomes):,} fails: {', '.join(t.kind for t in cause.example) or 'plain answer'}")
                if len(search.causes) == stop_after:
                    return outcomes
        say(f"{len(outcomes):,} examples, {len(search.causes)} causes")
    return outcomes


def _gist(reason: str) -> str:
    return re.sub(r"\d+$", "N", reason.split(":")[0])


def _distinct(cases: list[Case]) -> list[Case]:
    """Two checks can share a name, and so can two causes."""
    seen: Counter[str] = Counter()
    renamed = []
    for case in cases:
        seen[case.id] += 1
        name = case.id if seen[case.id] == 1 else f"{case.id}-{seen[case.id]}"
        controls = [control.replace(id=f"{name}-control") for control in case.control_cases]
        renamed.append(case.replace(id=name, controls=controls))
    return renamed


def _failing_on_fresh_servers(cases: list[Case], cell: Cell, folder: ResultsFolder) -> set[str]:
    """Runs the findings as `evalkit run` would: one request at a time, with their controls."""
    if not cases:
        return set()
    results = run(cases, cell.build, patches=cell.patches, options=cell.options, out=folder.path)
    if results.verdict == "error":
        reason = results.where(verdict="error").trials["reason"].iloc[0]
        raise EvalkitError(f"the findings could not be confirmed: {reason}")
    return {case.id for case in cases if results.where(case=case.id).verdict == "fail"}
