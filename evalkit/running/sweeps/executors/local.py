"""Runs jobs on this machine."""

import contextlib
import threading
from collections import Counter
from collections.abc import Callable

from evalkit.core.store.folder import ResultsFolder
from evalkit.running.sweeps.executors.resources import Machine
from evalkit.running.sweeps.jobs import Job
from evalkit.running.sweeps.notebooks import KernelSettings
from evalkit.servers.processes.warm import POOL_VARIABLE, own_pool, shared_pool
from evalkit.servers.serving.launch import only_gpus


class LocalExecutor:
    """Each build and set of patches has its own pool of warm imports, which ends with its last job."""

    def __init__(self, jobs: list[Job], most_at_once: int | None) -> None:
        self._machine, self._lasting = Machine.here(most_at_once), contextlib.ExitStack()
        self._kernels = self._lasting.enter_context(own_pool())
        self._unfinished = Counter(job.imports for job in jobs)
        self._pools: dict[object, tuple[str, contextlib.ExitStack]] = {}
        self._cancelled = threading.Event()
        self._endpoints = frozenset(case.endpoint for job in jobs for case in job.plan.asked)

    def has_room(self, job: Job) -> bool:
        return self._machine.fits(job.needs)

    def admit(self, job: Job) -> Callable[[ResultsFolder], None]:
        if job.imports not in self._pools:
            stack = self._lasting.enter_context(contextlib.ExitStack())
            self._pools[job.imports] = str(shared_pool() or stack.enter_context(own_pool())), stack
        environment = {POOL_VARIABLE: self._pools[job.imports][0]}
        if gpus := self._machine.take(job, job.needs):
            environment |= only_gpus(gpus)
        kernel = KernelSettings(environment, job.recipe.timeout, self._cancelled, self._kernels, self._endpoints)
        return lambda folder: job.execute(folder, kernel)

    def release(self, job: Job) -> None:
        self._machine.release(job)
        self._unfinished[job.imports] -= 1
        if not self._unfinished[job.imports]:
            self._pools.pop(job.imports)[1].close()

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        self._lasting.close()
