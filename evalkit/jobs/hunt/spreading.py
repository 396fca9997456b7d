"""Runs the hunts of several families side by side, on this machine or on Ray."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from evalkit.core import EvalkitError
from evalkit.core.paths import GIB
from evalkit.core.scratch import scratch_folder
from evalkit.jobs.hunt.family import Bag, Order, hunt_family
from evalkit.running.sweeps.executors.parcel import PackedCell
from evalkit.running.sweeps.executors.resources import usable_cores, usable_memory
from evalkit.servers.backends import backend_of
from evalkit.servers.backends.protocol import Needs
from evalkit.servers.processes.warm import warm_pool

_MEMORY = 5 * GIB  # a family's hunt has up to three servers on each build


def hunt_families(orders: list[tuple[Order, Path]], executor: str, jobs: int | None) -> list[Bag]:
    """Each order comes with its journal's file."""
    if executor == "ray":
        return _on_ray(orders, jobs)
    jobs = min(len(orders), jobs or max(1, min(usable_cores(), usable_memory() // _needs(orders[0][0]).memory)))
    if jobs == 1:
        return [hunt_family(*each) for each in orders]
    # The checks take a third of a hunt's time, so threads would wait for each other.
    with multiprocessing.get_context("spawn").Pool(jobs) as pool:
        return pool.starmap(hunt_family, orders, chunksize=1)


def _needs(order: Order) -> Needs:
    return replace(
        backend_of(order.cell).needs(order.cell),
        memory=_MEMORY * (2 if order.baseline or order.cell.frontend == "rust" else 1),
    )


def _on_ray(orders: list[tuple[Order, Path]], jobs: int | None) -> list[Bag]:
    from evalkit.running.sweeps.executors.on_ray import ray_executor

    def remotely(order: Order, journal: Path) -> Bag:
        cells = [cell and PackedCell.of(cell) for cell in (order.cell, order.baseline)]
        written = journal.read_bytes() if journal.exists() else b""
        try:
            bag, written = executor.call(_hunt_on_node, (order, *cells, written), _needs(order))
        except EvalkitError as error:
            return Bag(order.cell.model).stopped_by(error)
        journal.parent.mkdir(exist_ok=True)
        journal.write_bytes(written)
        for sighting in bag.sightings:  # the node knew the model by its own copy's path
            controls = [control.replace(model=order.cell.model) for control in sighting.case.control_cases]
            sighting.case = sighting.case.replace(model=order.cell.model, controls=controls)
        return replace(bag, model=order.cell.model)

    with ray_executor(jobs) as executor, ThreadPoolExecutor(jobs or len(orders)) as threads:
        try:
            return list(threads.map(remotely, *zip(*orders, strict=True)))
        finally:
            executor.cancel()


def _hunt_on_node(order: Order, cell: PackedCell, baseline: PackedCell | None, written: bytes) -> tuple[Bag, bytes]:
    with scratch_folder() as scratch, warm_pool():
        (journal := scratch / "journal").write_bytes(written)
        bag = hunt_family(replace(order, cell=cell.unpack(), baseline=baseline.unpack() if baseline else None), journal)
        return bag, journal.read_bytes()
