"""A hunt from start to end: search each family, group what it showed, confirm, date and store."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from evalkit.api import run
from evalkit.core import Cell, EvalkitError, UnsupportedError, counted
from evalkit.core.paths import digest
from evalkit.core.progress import say
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats import Case, catalog_files
from evalkit.jobs.hunt import findings as files
from evalkit.jobs.hunt.family import Bag, Order
from evalkit.jobs.hunt.findings import Aimed, Finding, Summary
from evalkit.jobs.hunt.first_bad import first_bad, releases_up_to, verdicts_in
from evalkit.jobs.hunt.known import signatures_on
from evalkit.jobs.hunt.outcomes import TIMED_OUT
from evalkit.jobs.hunt.places import Fault, faults_of
from evalkit.jobs.hunt.sightings import renamed
from evalkit.jobs.hunt.spreading import hunt_families
from evalkit.models.profile import load_model
from evalkit.models.sources.documents import PARSER_OPTIONS
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.coverage.branch_map import PARSER_FOLDERS, BranchMap, numbers_in
from evalkit.servers.coverage.changes import Change
from evalkit.servers.processes.warm import warm_pool
from evalkit.servers.worker.branches import Branch


def catalog_families() -> list[str]:
    """One profile for each pair of parsers: a published template before one that we wrote."""
    profiles = sorted(catalog_files("models").items(), key=lambda each: each[1].parent.name == "models")
    first: dict[tuple[str, ...], str] = {}
    for name, profile in ((name, load_model(name)) for name, _ in profiles):
        if not profile.weights or profile.stand_in:  # the others are for the cpu backend, and make no calls
            first.setdefault(tuple(str(profile.options.get(option, "")) for option in PARSER_OPTIONS), name)
    return sorted(name for parsers, name in first.items() if any(parsers))


def hunt(
    orders: list[Order],
    out: Path,
    *,
    corpus: Path | None = None,
    since: str | None = None,
    executor: str = "local",
    jobs: int | None = None,
) -> Summary:
    """The orders differ in their model. Leaves a case file in `out` for each finding, beside the confirming trials."""
    cell, baseline = orders[0].cell, orders[0].baseline
    earlier = files.read_corpus(corpus) if corpus else {}
    releases = releases_up_to(cell, since) if since and not baseline else []
    folder = ResultsFolder.create(out)
    stale = files.earlier_files(folder.path)
    branches = BranchMap.of(cell).branches
    change = Change.from_cell(baseline, cell) if baseline else None
    aim = change.branches(branches) if change else 0
    journals = folder.path.absolute() / files.JOURNALS_FOLDER
    aimed = [replace(order, aim=aim, corpus=earlier.get(order.cell.model, [])) for order in orders]
    with warm_pool():
        bags = hunt_families([(o, journals / f"{digest(o.cell.model)}.jsonl") for o in aimed], executor, jobs)
        _refuse_if_none_ran(bags)
        files.store_corpus(folder.path, earlier | {bag.model: bag.corpus for bag in bags if bag.corpus})
        sightings = [sighting for bag in bags for sighting in bag.sightings]
        signatures = [] if baseline else signatures_on(ensure_build(cell.build).version)
        faults = faults_of(sightings, branches, sum((bag.passes for bag in bags), Counter()), signatures, aim)
        cases = _distinct([_case_of(fault) for fault in faults])
        confirmed = _failing_on_fresh_servers(cases, cell, folder)
        findings = [_finding(fault, case, case in confirmed) for fault, case in zip(faults, cases, strict=True)]
        summary = _summary(orders[0], bags, findings, branches)
        if change:
            summary = replace(summary, aimed=_aimed(change, aim, bags, branches))
        files.store(folder.path, summary, confirmed, stale)  # dating them installs releases, and may be broken off
        if releases and confirmed:
            say(f"The findings are in {out}. Looking for their first bad releases; --no-first-bad leaves that out.")
            dates = first_bad(confirmed, releases, verdicts_in(cell, folder.path / files.RELEASES_FOLDER))
            summary = replace(summary, findings=[replace(each, first_bad=dates.get(each.id)) for each in findings])
            files.store(folder.path, summary, confirmed, stale)
    return summary


def _refuse_if_none_ran(bags: list[Bag]) -> None:
    if all(bag.problem and not bag.reached for bag in bags):
        raise (EvalkitError if bags[0].verdicts["error"] else UnsupportedError)(bags[0].problem)


def _place(branch: Branch) -> str:
    return f"{branch.file}:{branch.line} in {branch.function}"


def _case_of(fault: Fault) -> Case:
    notes = f"The likeliest place is {_place(fault.place)}." if fault.place else ""
    return fault.sightings[0].case.replace(notes=notes)


def _distinct(cases: list[Case]) -> list[Case]:
    """Two checks can share a name, and so can two causes."""
    seen: Counter[str] = Counter()
    distinct = []
    for case in cases:
        seen[case.id] += 1
        distinct.append(renamed(case, case.id if seen[case.id] == 1 else f"{case.id}-{seen[case.id]}"))
    return distinct


def _failing_on_fresh_servers(cases: list[Case], cell: Cell, folder: ResultsFolder) -> list[Case]:
    """Runs the findings as `evalkit run` would: with their controls, on servers that measure nothing."""
    if not cases:
        return []
    say(f"Confirming {counted(len(cases), 'finding')}")
    settings = cell.model_dump(include={"patches", "options", "backend"})
    trials = run(cases, cell.build, out=folder.path, resume=True, spec=cell.spec or None, **settings).trials
    hung = trials["reason"].astype(str).str.startswith(TIMED_OUT)
    if len(errors := trials[(trials["verdict"] == "error") & ~hung]) == len(trials):
        raise EvalkitError(f"the findings could not be confirmed: {errors['reason'].iloc[0]}")
    failed = set(trials.loc[(trials["verdict"] == "fail") | hung, "case"])
    return [case for case in cases if case.id in failed]


def _finding(fault: Fault, case: Case, is_confirmed: bool) -> Finding:
    first = fault.sightings[0]
    return Finding(
        id=case.id,
        title=case.title,
        twists=first.twists,
        reason=first.reason,
        first_example=first.first_example,
        examples=sum(each.examples for each in fault.sightings),
        confirmed=is_confirmed,
        harm=fault.harm,
        contrived=fault.is_contrived,
        place=fault.place and _place(fault.place),
        families=list(dict.fromkeys(load_model(each.case.model).id for each in fault.sightings)),
        sightings=[each.case.id for each in fault.sightings],
        has_control=bool(case.controls),
        known=fault.known,
    )


def _summary(order: Order, bags: list[Bag], findings: list[Finding], branches: list[Branch]) -> Summary:
    problems = Counter(f"{load_model(bag.model).id}: {bag.problem}" for bag in bags if bag.problem)
    return Summary(
        cell=order.cell.model_dump(mode="json", include={"build", "patches", "model", "backend", "spec", "options"}),
        models=[load_model(bag.model).id for bag in bags],
        against=order.baseline.build if order.baseline else None,
        seed=order.seed,
        verdicts=dict(sum((bag.verdicts for bag in bags), Counter())),
        not_judged=dict(sum((bag.not_judged for bag in bags), problems).most_common()),
        cases_sent=sum(bag.cases_sent for bag in bags),
        findings=findings,
        coverage=coverage_of(_reached(bags), branches),
    )


def _reached(bags: list[Bag]) -> set[int]:
    return {number for bag in bags for number in numbers_in(bag.reached)}


def coverage_of(reached: set[int], branches: list[Branch]) -> dict[str, list[int]]:
    """For each file that ran: the branches taken, and all. An exception that leaves a function is not counted."""
    own = [(number, branch.file) for number, branch in enumerate(branches) if branch.kind != "raise"]
    taken, every = Counter(file for number, file in own if number in reached), Counter(file for _, file in own)
    return {file: [taken[file], every[file]] for file in sorted(taken, key=lambda f: not f.startswith(PARSER_FOLDERS))}


def _aimed(change: Change, aim: int, bags: list[Bag], branches: list[Branch]) -> Aimed:
    missed = sorted(set(numbers_in(aim)) - _reached(bags))
    return Aimed(aim.bit_count(), [_place(branches[number]) for number in missed], change.unmeasured_files)
