"""Runs jobs as tasks on a Ray cluster, and brings their results back."""

import contextlib
import dataclasses
import functools
import logging
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError

from evalkit.core import EvalkitError
from evalkit.core.progress import say
from evalkit.core.scratch import socket_folder
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats import with_controls
from evalkit.running.cell_run import CellRun
from evalkit.running.sweeps.executors.parcel import Parcel
from evalkit.running.sweeps.executors.ray_node import run_parcel
from evalkit.running.sweeps.jobs import Job
from evalkit.servers.backends.protocol import Needs

_RETRIES = 2  # of a cell whose node or worker was lost
_OBJECT_STORE_BYTES = 512 * 2**20
_PRIVATE_TOKEN = secrets.token_hex(32)  # Ray reads it once in a process, which may start several clusters in turn
_remote: Any = functools.cache(ray.remote)
Result = TypeVar("Result")


def _request(needs: Needs) -> dict[str, float]:
    """What to ask of Ray. As on one machine, a cell that needs more than any node has gets a whole node."""
    listed = ray.nodes()  # type: ignore[no-untyped-call]
    nodes = [node["Resources"] for node in listed if node["Alive"] and node["Resources"].get("CPU")]
    nodes = [node for node in nodes if node.get("GPU", 0) >= needs.gpus]
    if not nodes:
        raise EvalkitError(f"no live node of the Ray cluster has {needs}")
    if needs.alone:  # Ray books a count of GPUs, and would hand those that a profile names to another task
        largest = max(nodes, key=lambda node: (node.get("GPU", 0), node["CPU"]))
        cores = min(needs.cores, largest["CPU"]) if needs.gpus else largest["CPU"]
        memory = min(needs.memory, largest.get("memory", 0))
        return {"num_cpus": cores, "memory": memory, "num_gpus": largest.get("GPU", 0)}
    best = max(nodes, key=lambda node: (min(node.get("memory", 0), needs.memory), node["CPU"]))
    memory = min(needs.memory, best.get("memory", 0))
    return {"num_cpus": min(needs.cores, best["CPU"]), "memory": memory, "num_gpus": needs.gpus}


@functools.lru_cache(maxsize=1)
def _cluster_cores(second: int) -> float:
    """Cached by the second, since nodes come and go."""
    return float(max(ray.cluster_resources().get("CPU", 0), 1))


class RayExecutor:
    def __init__(self, most_at_once: int | None) -> None:
        self._most_at_once = most_at_once
        self._running = 0
        self._cancelled = threading.Event()

    def has_room(self, job: Job) -> bool:
        """Ray places the tasks. Keeping no more in flight than cores leaves their order to the queue."""
        return self._running < (self._most_at_once or _cluster_cores(int(time.monotonic())))

    def admit(self, job: Job) -> Callable[[ResultsFolder], None]:
        self._running += 1
        return lambda folder: self._run(job, folder)

    def release(self, job: Job) -> None:
        self._running -= 1

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self, job: Job, folder: ResultsFolder) -> None:
        plan, cell_run = job.plan, CellRun(folder, job.plan)
        done = cell_run.finished()
        unfinished = {id_ for id_, _ in plan.tries(without=done)}
        lacking = [case for case in plan.asked if any(each.id in unfinished for each in with_controls([case]))]
        rest = Job(dataclasses.replace(plan, asked=lacking or plan.asked), job.recipe)
        delivery = self.call(run_parcel, (Parcel.of(rest),), job.needs)
        with cell_run.exclusive():
            delivery.store(cell_run, done)
        if delivery.failure:
            raise EvalkitError(delivery.failure)

    def call(self, function: Callable[..., Result], arguments: tuple[Any, ...], needs: Needs) -> Result:
        task = _remote(function).options(**_request(needs), max_retries=_RETRIES).remote(*arguments)
        try:
            while not ray.wait([task], timeout=2)[0]:
                _request(needs)  # Ray would wait for ever for a node that has gone
                if self._cancelled.is_set():
                    raise EvalkitError("interrupted")
            result: Result = ray.get(task)
        except RayError as error:
            cause = getattr(error, "cause", error)
            raise EvalkitError(f"Ray: {type(cause).__name__}: {' '.join(str(cause).split())[:300]}") from None
        except EvalkitError:
            ray.cancel(task, force=True)
            raise
        return result


@contextlib.contextmanager
def ray_executor(most_at_once: int | None) -> Iterator[RayExecutor]:
    with contextlib.ExitStack() as stack:
        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            address = os.environ.get("RAY_ADDRESS")
            try:
                ray.init(address or "auto", logging_level=logging.ERROR, log_to_driver=False)
            except RayError as error:  # such as a missing token
                raise EvalkitError(f"Ray: {' '.join(str(error).split())}") from None
            except ConnectionError:
                if address:
                    raise EvalkitError(f"no Ray cluster answers at RAY_ADDRESS, which is {address}") from None
                say("No Ray cluster was found, so one is started on this machine alone. RAY_ADDRESS names another.")
                _start_private_cluster(stack.enter_context(socket_folder()))
                stack.callback(ray.shutdown)  # before its folder goes
        yield RayExecutor(most_at_once)


def _start_private_cluster(scratch: Path) -> None:
    """On loopback only, and with no word to anyone outside."""
    # Even with usage reports off, Ray asks the clouds' metadata services unless HOME describes a cluster.
    (scratch / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    private = {"HOME": str(scratch), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    private["RAY_AUTH_TOKEN"] = _PRIVATE_TOKEN  # Ray would keep one in HOME, which its workers get back
    ray._private.ray_constants.ENABLE_RAY_CLUSTER = False  # the loopback switch, which this process has read already
    home, before = str(Path.home()), dict(os.environ)
    os.environ.update(private)
    try:
        ray.init(
            "local",
            include_dashboard=False,
            _temp_dir=str(scratch),
            object_store_memory=_OBJECT_STORE_BYTES,
            runtime_env={"env_vars": {"HOME": home}},
            logging_level=logging.ERROR,
            log_to_driver=False,
        )
    except Exception as error:  # Ray raises the bare class when a node is slow to start
        raise EvalkitError(f"Ray did not start: {error}") from None
    finally:
        for name in private:
            del os.environ[name]
        os.environ.update(before)
