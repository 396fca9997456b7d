"""Which cells run side by side, and in what order."""

import random

from sweep_support import greeting

from evalkit.core.paths import GIB
from evalkit.running.sweeps.executors.resources import Machine
from evalkit.running.sweeps.scheduler import Queue
from evalkit.running.sweeps.sweep import plan_sweep
from evalkit.servers.backends.protocol import Needs


def admitted(machine, needs):
    """The GPUs of each copy of `needs` that fits."""
    given = []
    while machine.fits(needs):
        given.append(machine.take(len(given), needs))
    return given


def test_cores_memory_and_jobs_each_set_a_bound():
    needs = Needs(cores=2, memory=2 * GIB)
    assert len(admitted(Machine(None, 6, 64 * GIB, []), needs)) == 3
    assert len(admitted(Machine(None, 64, 9 * GIB, []), needs)) == 4
    assert len(admitted(Machine(5, 2, 64 * GIB, []), needs)) == 5
    assert len(admitted(Machine(5, 64, 4 * GIB, []), needs)) == 2


def test_a_cell_too_big_for_the_machine_runs_alone():
    assert admitted(Machine(4, 1, GIB, []), Needs(cores=9, memory=8 * GIB, gpus=8)) == [[]]


def test_no_gpu_goes_to_two_cells():
    machine = Machine(None, 64, 512 * GIB, ["4", "5", "6", "7", "8"])
    assert admitted(machine, Needs(3, GIB, gpus=2)) == [["4", "5"], ["6", "7"]]
    machine.release(0)
    assert machine.take("next", Needs(4, GIB, gpus=3)) == ["4", "5", "8"]


def test_a_cell_that_picks_its_own_devices_shares_none():
    machine = Machine(None, 64, 512 * GIB, ["0", "1", "2", "3"])
    assert admitted(machine, Needs(2, GIB, gpus=1, alone=True)) == [[]]
    assert not machine.fits(Needs(2, GIB, gpus=1))
    assert machine.fits(Needs(1, GIB))


def test_no_more_imports_are_held_than_cells_run():
    patches = [[], ["schema-only-on-auto"], ["completions-skip-gate"]]
    jobs = plan_sweep({"builds": ["0.31.0", "0.32.0"], "patches": patches, "spec": [0, 1, 2], "cases": [greeting("a")]})
    chance = random.Random(0)
    for slots in (1, 2, 3, 8) * 20:
        queue, running, ended = Queue(jobs), [], []
        while queue or running:
            while job := queue.take(running, lambda _, running=running, slots=slots: len(running) < slots):
                running.append(job)
            held = {job.imports for job in running + ended} & {job.imports for job in jobs if job not in ended}
            assert len(held) <= slots
            ended.append(running.pop(chance.randrange(len(running))))
        assert sorted(map(id, ended)) == sorted(map(id, jobs))


def test_one_deployment_gets_one_cell_at_a_time():
    urls = ["http://127.0.0.1:9", "http://127.0.0.1:10"]
    queue, running = Queue(plan_sweep({"url": urls, "models": ["glm", "hermes"], "cases": [greeting("a")]})), []
    while job := queue.take(running, lambda _: True):
        running.append(job)
    assert [job.cell.url for job in running] == urls
