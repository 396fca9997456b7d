"""A log as a suite, for `run` and sweeps. A run has no place to count a line that it lacks, so one is an error."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from evalkit.core import InputError
from evalkit.core.progress import say
from evalkit.core.redaction import redact
from evalkit.formats import Case
from evalkit.sources.suites.selection import Selection, safe_id
from evalkit.sources.traffic.cases import CaseMaker
from evalkit.sources.traffic.entries import LeftOut
from evalkit.sources.traffic.files import LINES_SUFFIXES
from evalkit.sources.traffic.reading import Log


def is_log(name: str) -> bool:
    return Path(name.lower().removesuffix(".gz")).suffix in (*LINES_SUFFIXES, ".har", ".flow", ".log", ".csv")


def log_cases(path: Path, selection: Selection) -> list[Case]:
    log = Log(path, selection.model)
    with contextlib.closing(CaseMaker(selection.model)) as maker:
        sampled = [each for _, each in selection.sample(_cases(log, path, maker))]
    # A request that waited for a reply in a later record was read last.
    found = [case for _, case in sorted(sampled, key=lambda each: each[0])]
    if not found:
        raise log.without_requests([])
    return [case.model_copy(update={"tags": case.tags | {"suite": selection.suite}}) for case in found]


def _cases(log: Log, path: Path, maker: CaseMaker) -> Iterator[tuple[str, tuple[int, Case]]]:
    seen, skipped = set[str](), Counter[str]()
    for entry in log:
        if isinstance(entry, LeftOut):
            if entry.kind == "unreadable":
                raise InputError(f"{entry.place}: {entry.why}; `evalkit import` takes the rest")
            skipped[f"that are {entry.why}"] += 1
            continue
        cases = maker.cases(entry)
        if entry.own_id is not None and cases[0].id != safe_id(str(entry.own_id)) and not entry.has_reply:
            raise InputError(f"{entry.place}: custom_id: another request already has {entry.own_id!r}")
        for case in cases:
            if case.id in seen:
                skipped["that repeat an earlier one"] += 1
            else:
                seen.add(case.id)
                title = f"{path.name}, {entry.place.unit} {entry.place.number}"
                yield case.id, (entry.place.number, case.model_copy(update={"title": title}))
    for why, count in skipped.items():
        say(f"{path}: left out {count:,} of the records, those {why}")
    for note in log.notes():
        say(redact(f"{path}: {note}"))
