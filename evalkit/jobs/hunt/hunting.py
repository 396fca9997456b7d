"""A hunt from start to end: search each family, group what it showed, confirm, date and store."""

import functools
import itertools
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

from evalkit.analysis.compare.change import change_of, failures_of
from evalkit.analysis.suspects import Passing
from evalkit.core import Cell, EvalkitError, Row, RunSettings, UnsupportedError, counted
from evalkit.core.paths import digest
from evalkit.core.progress import say
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats import Case, catalog_files, load_patches
from evalkit.jobs.hunt import findings as files
from evalkit.jobs.hunt.family import Bag, Order
from evalkit.jobs.hunt.findings import Aimed, Found, Summary
from evalkit.jobs.hunt.first_bad import first_bad, releases_up_to
from evalkit.jobs.hunt.known import signatures_on
from evalkit.jobs.hunt.places import Group, grouped
from evalkit.jobs.hunt.sightings import renamed
from evalkit.jobs.hunt.spreading import hunt_families
from evalkit.models.profile import load_model
from evalkit.models.sources.documents import PARSER_OPTIONS
from evalkit.running.cell_run import run_plans
from evalkit.running.plan import cells_for, make_plans
from evalkit.running.wording import sentence
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.coverage.branch_map import PARSER_FOLDERS, BranchMap, numbers_in
from evalkit.servers.coverage.changes import Change
from evalkit.servers.processes.warm import warm_pool
from evalkit.servers.worker.branches import Branch
from evalkit.sources.loading import load_cases

_WIDELY_USED = ("glm", "qwen3-coder", "hermes")  # for a change to code that the families share


def catalog_families() -> list[str]:
    """One profile for each pair of parsers: a published template before one that we wrote."""
    profiles = sorted(catalog_files("models").items(), key=lambda each: each[1].parent.name == "models")
    first: dict[tuple[str, ...], str] = {}
    for name, profile in ((name, load_model(name)) for name, _ in profiles):
        if not profile.weights or profile.stand_in:  # the others are for the cpu backend, and make no calls
            first.setdefault(_parsers(name), name)
    return sorted(name for parsers, name in first.items() if any(parsers))


def families_for(change: Change, cell: Cell) -> list[str]:
    """Those that the cell's patches are meant for, and then those whose parsers run the changed code."""
    meant = [
        case.model for patch in load_patches(cell.patches) for case in (load_cases(patch.mends) if patch.mends else [])
    ]
    first: dict[tuple[str, ...], str] = {}
    for name in [*meant, *_WIDELY_USED, *catalog_families()]:
        first.setdefault(_parsers(name), name)
    chosen = [*(first[_parsers(name)] for name in meant), *change.families(list(first.values()))]
    return list(dict.fromkeys(chosen)) or list(_WIDELY_USED)


def _parsers(model: str) -> tuple[str, ...]:
    return tuple(str(load_model(model).options.get(option, "")) for option in PARSER_OPTIONS)


def hunt(
    orders: list[Order], out: Path, *, since: str | None = None, executor: str = "local", jobs: int | None = None
) -> Summary:
    """The orders differ in their model. Leaves a case file in `out` for each finding, beside the confirming trials."""
    cell, baseline = orders[0].cell, orders[0].baseline
    releases = releases_up_to(cell, since) if since and not baseline else []
    folder = ResultsFolder.create(out)
    earlier = files.earlier_cases(folder.path)
    change = Change.from_cell(baseline, cell) if baseline else None
    further = change.further_files if change else ()
    map_ = BranchMap.of(cell, further)
    aim = change.branches(map_.branches) if change else 0
    journals = folder.path.absolute() / files.JOURNALS_FOLDER
    work = [(replace(order, changed_files=further), journals / f"{digest(order.cell.model)}.jsonl") for order in orders]
    with warm_pool():
        bags = hunt_families(work, executor, jobs)
        _refuse_if_none_ran(bags)
        sightings = [sighting for bag in bags for sighting in bag.sightings]
        signatures = [] if baseline else signatures_on(ensure_build(cell.build).version, cell.frontend)
        passing = functools.reduce(Passing.join, (bag.passing for bag in bags), Passing())
        groups = grouped(sightings, None if cell.frontend == "rust" else map_, passing, signatures, aim)
        cases = _distinct(list(map(_case_of, groups)), earlier)
        confirmed = _confirmed(cases, cell, baseline, folder)
    findings = [_finding(group, case, case in confirmed) for group, case in zip(groups, cases, strict=True)]
    summary = _summary(orders[0], bags, findings, map_.branches)
    if change:
        summary = replace(summary, aimed=_aimed(change, aim, bags, map_.branches))
    files.store(folder.path, summary, confirmed)  # dating them installs releases, and may be broken off
    if releases and confirmed:
        say(f"The findings are in {out}. Looking for their first bad releases; --no-first-bad leaves that out.")
        dates = first_bad(confirmed, releases, cell, folder.path / files.RELEASES_FOLDER)
        summary = replace(summary, findings=[replace(each, first_bad=dates.get(each.id)) for each in findings])
        files.store(folder.path, summary, confirmed)
    return summary


def _refuse_if_none_ran(bags: list[Bag]) -> None:
    if all(bag.problem and not bag.reached for bag in bags):
        raise (EvalkitError if bags[0].verdicts["error"] else UnsupportedError)(bags[0].problem)


def _place(branch: Branch) -> str:
    return f"{branch.file}:{branch.line} in {branch.function}"


def _case_of(group: Group) -> Case:
    notes = f"The likeliest place is {_place(group.place)}." if group.place else ""
    return group.sightings[0].case.replace(notes=notes)


def _distinct(cases: list[Case], earlier: dict[str, Path]) -> list[Case]:
    """Two causes can share a name. So can a case of an earlier hunt, which must not be overwritten."""
    distinct: dict[str, Case] = {}
    for case in cases:
        named = (renamed(case, case.id if number == 1 else f"{case.id}-{number}") for number in itertools.count(1))
        own = next(c for c in named if c.id not in distinct and (c.id not in earlier or files.holds(earlier[c.id], c)))
        distinct[own.id] = own
    return list(distinct.values())


def _confirmed(cases: list[Case], cell: Cell, baseline: Cell | None, folder: ResultsFolder) -> list[Case]:
    """Runs the findings as `evalkit run` would: with their controls, on fresh servers that measure nothing."""
    if not cases:
        return []
    say(f"Confirming {counted(len(cases), 'finding')}")

    def rows_on(server: Cell) -> dict[str, list[Row]]:
        axes = server.model_dump(include={"build", "patches", "options", "backend", "frontend"}) | {
            "spec": server.spec or None
        }
        run_plans(plans := make_plans(cells_for(cases, axes), RunSettings()), folder, resume=True)
        rows = [row for plan in plans for row in folder.rows([plan.cell.key]) if plan.made(row)]
        return {case.id: [row for row in rows if row.case == case.id] for case in cases}

    after, before = rows_on(cell), rows_on(baseline) if baseline else None
    if all(row.verdict == "error" and row.obstacle != "timeout" for rows in after.values() for row in rows):
        raise EvalkitError(f"the findings could not be confirmed: {after[cases[0].id][0].reason}")

    def stands(rows: list[Row]) -> bool:
        is_hung = any(row.obstacle == "timeout" for row in rows)
        return is_hung or (change_of(before[rows[0].case], rows) == "worse" if before else bool(failures_of(rows)))

    return [case for case in cases if stands(after[case.id])]


def _finding(group: Group, case: Case, is_confirmed: bool) -> Found:
    first = group.sightings[0]
    return Found(
        id=case.id,
        title=case.title,
        twists=first.twists,
        reason=sentence(first.finding),
        first_example=first.first_example,
        examples=sum(each.examples for each in group.sightings),
        confirmed=is_confirmed,
        harm=group.harm,
        contrived=group.is_contrived,
        place=group.place and _place(group.place),
        families=list(dict.fromkeys(load_model(each.case.model).id for each in group.sightings)),
        sightings=[each.case.id for each in group.sightings],
        has_control=bool(case.controls),
        known=group.known,
        on_python=first.on_python,
    )


def _summary(order: Order, bags: list[Bag], findings: list[Found], branches: list[Branch]) -> Summary:
    problems = Counter(f"{load_model(bag.model).id}: {bag.problem}" for bag in bags if bag.problem)
    return Summary(
        cell=order.cell.model_dump(
            mode="json", include={"build", "patches", "model", "backend", "frontend", "spec", "options"}
        ),
        models=[load_model(bag.model).id for bag in bags],
        against=order.baseline.build if order.baseline else None,
        seed=order.seed,
        verdicts=dict(sum((bag.verdicts for bag in bags), Counter())),
        not_judged=dict(sum((bag.not_judged for bag in bags), problems).most_common()),
        cases_sent=sum(bag.cases_sent for bag in bags),
        findings=findings,
        compared=sum(bag.compared for bag in bags),
        no_longer_served=sum(bag.no_longer_served for bag in bags),
        differences=[
            asdict(each) | {"model": load_model(bag.model).id, "examples": count}
            for bag in bags
            for each, count in bag.differences.most_common()
        ],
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
    return Aimed(
        aim.bit_count(), [_place(branches[number]) for number in missed], change.unmeasured_files, len(change.lines)
    )
