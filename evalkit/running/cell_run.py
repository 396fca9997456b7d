"""Runs one cell from start to end: server, trials, store."""

import contextlib
import dataclasses
import time
from collections.abc import Iterable
from typing import Any

from evalkit.backends.cells import cell_fingerprint
from evalkit.backends.protocol import Server, server_for
from evalkit.core.cell import Cell
from evalkit.core.errors import EvalkitError
from evalkit.formats.case import Case
from evalkit.paths import digest
from evalkit.progress import say
from evalkit.running.loading import with_controls
from evalkit.running.runner import Pair, Runner, RunSettings, verdict_of
from evalkit.store.folder import LOG_FILE, ResultsFolder
from evalkit.store.provenance import full_provenance
from evalkit.store.writer import CellWriter

_PROGRESS_SECONDS = 15


def run_fingerprint(cell: Cell, settings: RunSettings) -> str:
    return digest([cell_fingerprint(cell), settings.seed, settings.allow_crashes])


def open_writer(folder: ResultsFolder, cell: Cell, settings: RunSettings) -> CellWriter:
    return CellWriter(folder, cell, run_fingerprint(cell, settings))


def finished_pairs(writer: CellWriter, cases: list[Case], settings: RunSettings) -> set[tuple[str, int]]:
    """The case ids and repeats that need not run again. An `error` is always tried anew."""
    stored = writer.stored(with_controls(cases), settings.repeat)
    return {pair for pair, trials in stored.items() if all(each.verdict != "error" for each in trials)}


def is_complete(done: set[tuple[str, int]], cases: list[Case], settings: RunSettings) -> bool:
    return len(done) == len(with_controls(cases)) * settings.repeat


def run_cell(folder: ResultsFolder, cell: Cell, cases: list[Case], settings: RunSettings, resume: bool = False) -> None:
    """Every trial ends up in the folder, also when no server could be started."""
    writer = open_writer(folder, cell, settings)
    with writer.exclusive(), contextlib.ExitStack() as stack:
        done = finished_pairs(writer, cases, settings) if resume else set()
        if is_complete(done, cases, settings):
            return
        try:
            server = server_for(cell, writer.path / LOG_FILE)
            say(f"{'Starting' if server.is_ours else 'Reaching'} {cell.label}")
            stack.enter_context(server)
        except EvalkitError as error:
            record_unrun(writer, cases, settings, done, error)
        else:
            run_on_server(writer, server, cell, cases, settings, done)


def record_unrun(
    writer: CellWriter, cases: list[Case], settings: RunSettings, done: set[tuple[str, int]], error: EvalkitError
) -> None:
    """Gives every trial that is not `done` the verdict that `error` means."""
    everything = with_controls(cases)
    writer.begin(everything, done, full_provenance({"not_run": str(error)}, settings.seed))
    pairs = (
        Pair.new(case, repeat).set_aside(verdict_of(error), str(error))
        for case in everything
        for repeat in range(settings.repeat)
        if (case.id, repeat) not in done
    )
    _store(writer, pairs, cases, 0)


def run_on_server(
    writer: CellWriter,
    server: Server,
    cell: Cell,
    cases: list[Case],
    settings: RunSettings,
    done: set[tuple[str, int]],
    leave_running: bool = False,
) -> None:
    everything = with_controls(cases)
    with contextlib.closing(Runner(server, cell, settings)) as runner:
        writer.begin(everything, done, full_provenance(server.provenance(), settings.seed))
        _store(writer, runner.run(cases, done), cases, len(everything) * settings.repeat - len(done))
        provenance: dict[str, Any] = full_provenance(server.provenance(), settings.seed)
        if runner.acceptance.drafts:
            provenance["acceptance"] = dataclasses.asdict(runner.acceptance)
        writer.record(provenance)
        if leave_running:
            runner.revive()
    for path, proof in provenance.get("patched_files", {}).items():
        if path.endswith(".py") and not proof["imported"]:
            say(f"Note: the server never imported the patched {path}")


def _store(writer: CellWriter, pairs: Iterable[Pair], cases: list[Case], total: int) -> None:
    asked_for = {case.id for case in cases}
    start = last_said = time.monotonic()
    for count, pair in enumerate(pairs, start=1):
        writer.add(pair, control=pair.whole.case.id not in asked_for)
        if (now := time.monotonic()) - last_said > _PROGRESS_SECONDS and count < total:
            last_said = now
            say(f"  {2 * count:,} of {2 * total:,} trials, about {(now - start) / count * (total - count):.0f} s left")
