"""Shows that an audit finds the catalog's bugs in a log, with known bugs off. Exits 1 if it names under 95% of them.

Each case that passes on one release of the published matrix and fails on another is run on the good one. Its requests,
plain and streamed and with their replies, are hidden among ordinary ones. The log is audited from good to bad.
A bug is named if a cause of its request is one that no ordinary request has, or if its request gets worse.
Each log is also audited from the good release to a second install of itself, which must name nothing.
"""

import argparse
import itertools
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from audit_logs import Traffic, line, write_log

import evalkit
from evalkit.core.paths import digest
from evalkit.core.store.folder import ResultsFolder
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.worker.settings import without_instructions
from evalkit.sources.catalog_bugs import conformance_cases, published_verdicts

TARGET, ORDINARY = 0.95, 24
HARMS = ("worse", "changed", "at_risk", "costlier")


def few_releases(histories: list[dict[str, str]]) -> list[str]:
    """Enough of them to hold a good and a bad one for each bug, since each takes minutes to install and warm."""
    wanted, chosen = {(n, verdict) for n in range(len(histories)) for verdict in ("pass", "fail")}, []
    while wanted:
        chosen.append(max(reversed(histories[0]), key=lambda r: sum(histories[n][r] == v for n, v in wanted)))
        wanted = {(n, verdict) for n, verdict in wanted if histories[n][chosen[-1]] != verdict}
    return [release for release in histories[0] if release in chosen]


def nearest_pair(history: dict[str, str], releases: list[str]) -> tuple[str, str]:
    good, bad = ([each for each in releases if history[each] == verdict] for verdict in ("pass", "fail"))
    return min(itertools.product(good, bad), key=lambda pair: abs(releases.index(pair[0]) - releases.index(pair[1])))


def logged(cases: list[evalkit.Case], good: str, out: Path) -> list[dict[str, Any]]:
    """As a gateway in front of the good release would have logged them: nothing of the script is left."""
    evalkit.run(cases, good, out=out, resume=True)
    folder, lines = ResultsFolder(out), []
    for case in cases:
        for row in (row for row in folder.rows() if row.case == case.id):
            exchanges = row.with_detail(folder.detail(row)).exchanges[: None if case.steps or case.loop else 1]
            for step, sent in enumerate(exchanges):
                request, name = without_instructions(sent["request"])[0], f"{case.id} {step} {row.stream}"
                reply = sent["deltas"] or sent["body"]
                lines.append(line(name, case.api.path.lstrip("/"), request, reply, sent["status"]))
    return lines


def how_named(name: str, findings: dict[str, Any]) -> tuple[bool, str]:
    causes = [
        each
        for each in findings["causes"]
        if each["section"] in HARMS and any(request.startswith(f"{name} ") for request in each["requests"])
    ]
    for cause in causes:
        if cause["section"] == "worse" or not any(each.startswith("ordinary-") for each in cause["requests"]):
            return True, f"{cause['section']}: {cause['what']}"
    return False, "; ".join(f"{cause['section']}: {cause['what']}" for cause in causes[:3])


def prove(names: list[str], out: Path, against_itself: bool) -> bool:
    histories = {case: each for case, each in published_verdicts().items() if {"pass", "fail"} <= set(each.values())}
    releases, groups = few_releases(list(histories.values())), defaultdict(list)
    for case in conformance_cases():
        if case.id in histories and case.id in (names or histories):
            groups[*nearest_pair(histories[case.id], releases), case.model, case.spec].append(case)
    print("Releases:", *releases, flush=True)
    strict = loose = false_alarms = 0
    for (good, bad, model, spec), cases in sorted(groups.items()):
        folder = out / f"{model}-{good}-{bad}-{spec}"
        lines = [*logged(cases, good, folder / f"good-{digest([c.id for c in cases])}"), *Traffic().ordinary(ORDINARY)]
        random.Random(0).shuffle(lines)
        log, keys = (
            write_log(folder / "log.jsonl", lines),
            {"spec": spec, "known_bugs": False, "remedies": False, "out": folder / "audit"},
        )
        again = f"python:{ensure_build(good).python}"
        itself = evalkit.audit(log, model, good, again, **keys).findings["causes"] if against_itself else []
        findings = evalkit.audit(log, model, good, bad, **keys).findings
        for cause in itself:
            if cause["section"] in (*HARMS, "better", "error"):
                false_alarms += 1
                print(f"{model} on {good} against itself: {cause['section']}: {cause['what']}")
        for case in cases:
            is_own, how = how_named(case.id, findings)
            strict, loose = strict + is_own, loose + bool(how)
            word = "named" if is_own else "shared" if how else "MISSED"
            print(f"{case.id:<38}{good:>7} to {bad:<8}{word:<7}{how}", flush=True)
    total = sum(map(len, groups.values()))
    print(f"Of {total} bugs, {loose} have their request listed ({loose / total:.0%}; target: {TARGET:.0%}).")
    print(f"{strict} get worse or have a cause of their own; the rest share theirs with ordinary requests.")
    print(f"Causes named in {len(groups) * against_itself} audits of a build against itself: {false_alarms}")
    return loose >= TARGET * total and not false_alarms


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help="only these")
    parser.add_argument("--out", type=Path, help="keeps each log and audit, and resumes")
    parser.add_argument("--against-itself", action=argparse.BooleanOptionalAction, default=True)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, evalkit.warm_pool():
        sys.exit(0 if prove(given.cases, given.out or Path(scratch), given.against_itself) else 1)
